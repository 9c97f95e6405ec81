"""Two workers, each a process with its own data folder, on one PostgreSQL."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

from bot.server.queue.jobs import JobQueue
from bot.store.migrate import open_database
from tests.support.postgres import scratch_database
from tests.support.waiting import wait_until


def test_an_issue_has_one_worker_at_a_time_a_schedule_fires_once_and_the_living_finish(tmp_path):
    notes = tmp_path / "notes"
    command = [sys.executable, Path(__file__).with_name("noting_worker.py"), notes]
    tasks = [f"task-{count}" for count in range(10)]
    with scratch_database() as url, closing(open_database(url)) as database, ExitStack() as stack:
        shared = os.environ | {"FIXTRAIL_DATABASE_URL": url, "FIXTRAIL_HEARTBEAT_SECONDS": "1", "FIXTRAIL_WORKERS": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        homes = [{"FIXTRAIL_HOME": str(tmp_path / name)} for name in ("one", "two")]
        workers = [stack.enter_context(subprocess.Popen(command, env=shared | home, **pipes)) for home in homes]
        assert [worker.stdout.readline() for worker in workers] == [b"working\n"] * 2
        jobs = JobQueue(database)
        for task in tasks:
            for number in (1, 2):
                jobs.add(task, 1, number)
        wait_until(lambda: not jobs.counts())
        jobs.add("fatal", 1, 3)
        jobs.add("after", 1, 3)
        wait_until(lambda: not jobs.counts())
    assert sorted(worker.returncode for worker in workers) == [0, 1]

    lines = [line.split() for line in notes.read_text().splitlines()]
    by_issue = {number: [f"{line[0]} {line[3]}" for line in lines if line[2] == number] for number in "0123"}
    assert by_issue["0"] == ["start schedule", "end schedule"]
    assert by_issue["1"] == by_issue["2"] == [f"{what} {task}" for task in tasks for what in ("start", "end")]
    assert by_issue["3"] == ["start fatal", "start fatal", "end fatal", "start after", "end after"]
    assert len({line[1] for line in lines if line[3] == "fatal"}) == 2
