"""What becomes of a job that succeeds, waits, fails or kills its worker, and of the jobs in a backup."""

import json
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from typer.testing import CliRunner

from bot.cli.main import app
from bot.github.errors import RateLimited
from bot.jobs.deliveries import Delivery, DeliveryStore
from bot.jobs.job import Job, Later
from bot.server.queue.attempts import MAX_ATTEMPTS, Attempts
from bot.server.queue.jobs import PARTITIONS, UNFINISHED, JobQueue
from bot.store.backup import restore_backup, write_backup
from bot.store.migrate import open_database, open_in_folder
from tests.support.postgres import scratch_database
from tests.support.queued_jobs import run_next


@pytest.fixture
def database(workspace_on_each_database):
    return workspace_on_each_database.database


@pytest.fixture
def jobs(database):
    return JobQueue(database)


def failing_with(error):
    def run(job):
        raise error

    return Attempts(run, retry_seconds=10).make


def set_aside(job):
    return replace(job, state="set-aside", error="broken")


def wait_of(job):
    return round((job.due_at - datetime.now(UTC)).total_seconds(), -1)


def test_a_failing_job_backs_off_is_set_aside_and_can_be_retried(database, jobs):
    jobs.add("send", 2**40, 3)
    waits = []
    while run_next(database, jobs, failing_with(ValueError("boom\0\nwith the report's text"))):
        waits += [wait_of(job) for job in jobs.in_state("waiting")]
        jobs.hurry(2**40)
    assert waits[:3] == [10, 20, 40] and len(waits) == MAX_ATTEMPTS - 1

    runner = CliRunner(env={"FIXTRAIL_DATABASE_URL": jobs.url})
    shown = json.loads(runner.invoke(app, ["jobs", "--json"]).stdout)
    assert (shown["id"], shown["state"], shown["attempts"]) == (1, "set-aside", MAX_ATTEMPTS)
    assert shown["error"].startswith("ValueError: boom") and "report" not in shown["error"]
    assert "not among those set aside" in str(runner.invoke(app, ["jobs", "--retry", "999"]).exception)
    assert runner.invoke(app, ["jobs", "--retry", "1"]).exit_code == 0
    assert [(job.id, job.state, job.attempts) for job in jobs.in_state(*UNFINISHED, "set-aside")] == [(1, "queued", 0)]


@pytest.mark.parametrize("error", [Later(500, "not yet"), RateLimited(500)])
def test_waiting_is_not_failing(error):
    job = failing_with(error)(replace(Job.new("send"), attempts=MAX_ATTEMPTS))
    assert (job.state, job.attempts, wait_of(job)) == ("waiting", MAX_ATTEMPTS - 1, 500)


def test_a_job_that_keeps_killing_its_worker_is_set_aside_without_running():
    ran = []
    job = Attempts(ran.append, 10).make(replace(Job.new("send"), attempts=MAX_ATTEMPTS + 1))
    assert (job.state, ran) == ("set-aside", [])


def test_asking_twice_makes_one_job_unless_the_first_has_started(database, jobs):
    def ask_again(job):
        for _ in range(2):
            jobs.add("send", 7, 1)
        assert jobs.counts() == {"running": 1, "queued": 1}

    jobs.add("send", 7, 1, delay=600)
    assert not jobs.is_busy()
    jobs.add("send", 7, 1)
    assert jobs.counts() == {"waiting": 1} and jobs.is_busy()
    assert run_next(database, jobs, ask_again)
    for other in (("changed", 7, 1), ("send", 7 + PARTITIONS, 1), ("send", 7, 1 + PARTITIONS), ("send", 7)):
        jobs.add(*other)
    assert jobs.counts() == {"queued": 5}
    jobs.drop(7)
    assert jobs.counts() == {"queued": 1}


def test_asking_again_does_not_cut_a_back_off_short(database, jobs):
    jobs.add("send", 7, 1)
    run_next(database, jobs, failing_with(ValueError()))
    jobs.add("send", 7, 1)
    assert [wait_of(job) for job in jobs.in_state(*UNFINISHED)] == [10]


def test_an_attempt_that_is_repeated_after_a_crash_puts_its_job_back_once(jobs):
    for _ in range(2):
        jobs.put_back("a workflow", Job.new("send", delay=60))
    assert jobs.counts() == {"waiting": 1}


def test_finished_and_abandoned_work_is_pruned_and_what_is_owed_stays(database, jobs):
    guids = ["done", "abandoned", "owed"]
    jobs.add_deliveries(*(Delivery(guid, "issues", b"{}") for guid in guids))
    run_next(database, jobs, lambda job: None)
    run_next(database, jobs, set_aside)
    kept = {}
    for days in (7, 9, 29, 31):
        with time_machine.travel(datetime.now(UTC) + timedelta(days=days)):
            jobs.prune()
        kept[days] = [guid for guid in guids if DeliveryStore(database).has(guid)]
    assert kept == {7: guids, 9: guids[1:], 29: guids[1:], 31: ["owed"]}
    assert jobs.counts() == {"queued": 1}


def test_a_backup_holds_the_jobs_still_owed_and_restores_them_into_either_database(database, jobs, tmp_path):
    def owed(queue):
        found = queue.in_state(*UNFINISHED, "set-aside")
        return [(job.id, job.task, job.state, job.attempts, job.error, max(wait_of(job), 0)) for job in found]

    for task in ("done", "abandoned", "delayed", "running", "queued"):
        jobs.add(task, 7, 1)
    file = tmp_path / "backup.db"
    for attempt in (lambda job: None, set_aside, failing_with(Later(10_000, "not yet"))):
        run_next(database, jobs, attempt)
    run_next(database, jobs, lambda job: write_backup(database.url, file) and None)
    with (
        scratch_database() as url,
        closing(open_database(url)) as postgres,
        closing(open_in_folder(tmp_path / "new")) as sqlite,
    ):
        for target in (postgres, sqlite):
            with file.open("rb") as stream:
                restore_backup(stream, target, tmp_path)
            JobQueue(target).add("new")
            assert owed(JobQueue(target)) == [
                (2, "abandoned", "set-aside", 1, "broken", 0),
                (3, "delayed", "waiting", 0, "not yet", pytest.approx(10_000, abs=100)),
                (4, "running", "queued", 1, None, 0),
                (5, "queued", "queued", 0, None, 0),
                (6, "new", "queued", 0, None, 0),
            ]
