"""A real server through a full disk, a stop and a crash."""

import json
import resource
import sqlite3
from contextlib import closing

import pytest
import requests

from bot.jobs import tasks
from bot.server.queue.jobs import JobQueue
from tests.support import sample_project
from tests.support.fake_github.fixtures import github
from tests.support.live_bot import sample_tracker, unstamped
from tests.support.sample_project import report
from tests.support.server_process import ServerProcess
from tests.support.waiting import wait_until

__all__ = ["github"]
QUICK = {"FIXTRAIL_RETRY_SECONDS": "0.1", "FIXTRAIL_DOUBT_SECONDS": "0.3", "FIXTRAIL_HEARTBEAT_SECONDS": "0.2"}


@pytest.fixture
def tracker(github, tmp_path):
    return sample_tracker(github, sample_project.build_history(tmp_path / "origin"))


def answer_on(issue):
    return unstamped(wait_until(lambda: issue.comments_by("fixtrail[bot]"), what="the bot's comment")[0].body)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux can limit another process's files")
def test_a_full_disk_gives_503_and_loses_nothing_and_a_stop_is_clean(github, tracker, workspace, tmp_path):
    def limit_files(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with ServerProcess(github.environment() | QUICK, tmp_path / "server.log") as server:
        github.webhooks.url = f"{server.url}/webhook"
        tracker.install()
        interrupted = tracker.open_issue("No start", report())
        limit_files(0)
        refused = tracker.open_issue("No start either", report())
        assert [attempt.status for attempt in github.webhooks.attempts if attempt.delivery.event == "issues"] == [
            202,
            503,
        ]
        wait_until(lambda: requests.get(f"{server.url}/readyz").json()["worker"] == "failing")
        limit_files(resource.RLIM_INFINITY)
        JobQueue(workspace.database).add(tasks.RECOVER)
        assert answer_on(interrupted).startswith("**Fixed in") and answer_on(refused).startswith("**Fixed in")
        wait_until(server.is_ready)

    assert len(interrupted.comments) == len(refused.comments) == 1
    with closing(sqlite3.connect(workspace.settings.home / "fixtrail.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert server.process.returncode == 0 and not JobQueue(workspace.database).in_state("running")
    assert json.loads(server.log.read_text().splitlines()[-1])["message"] == "stopped"
