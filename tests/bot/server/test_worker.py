"""The worker, on the real queue."""

import sqlite3
import threading
import time
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest

from bot.jobs.attempts import Attempts
from bot.jobs.deliveries import Delivery, DeliveryStore
from bot.jobs.heartbeats import Heartbeat
from bot.jobs.store import JobStore
from bot.server.worker import Worker
from tests.support.waiting import wait_until


@pytest.fixture
def jobs(workspace):
    return JobStore(workspace.database)


@contextmanager
def working(workspace, jobs, run, schedule=None):
    settings = workspace.settings.model_copy(update={"heartbeat_seconds": 0.2, "workers": 3})
    worker = Worker(workspace.database, settings, Attempts(jobs, run, 0.01), schedule or {}, lambda: None)
    try:
        yield
    finally:
        worker.stop()


def test_one_issues_jobs_run_one_at_a_time_in_order_while_a_backfill_blocks(workspace, jobs):
    backfill_may_end = threading.Event()
    steps = []

    def run(job):
        if job.task == "sync":
            backfill_may_end.wait(60)
        else:
            steps.append((job.number, job.argument))
            time.sleep(0.01)
            steps.append((job.number, job.argument))

    for repository in range(1, 6):
        jobs.add("sync", repository)
    guids = [f"guid-{count:02}" for count in range(12)]
    for count, guid in enumerate(guids):
        DeliveryStore(workspace.database, jobs).add(Delivery(guid, "issues", b"{}", 1, 1 + count % 2))
    with working(workspace, jobs, run):
        wait_until(lambda: jobs.counts().get("done") == 12)
        backfill_may_end.set()
        wait_until(lambda: jobs.counts() == {"done": 17})
    assert [guid for number, guid in steps if number == 1] == sorted(guids[::2] * 2)


def test_a_restart_fires_no_schedule_again_and_finds_jobs_that_the_queue_lost(workspace, jobs):
    ran = []
    schedule = {"digest": timedelta(days=3650)}
    with working(workspace, jobs, ran.append, schedule):
        wait_until(lambda: ran)
    jobs.add("lost")
    jobs.mark_queued(jobs.due(1))
    with working(workspace, jobs, ran.append, schedule):
        wait_until(lambda: jobs.counts() == {"done": 2})
    assert [(job.task, job.argument) for job in ran] == [("schedule", "digest"), ("lost", "")]


def test_a_job_whose_end_the_queue_could_not_record_does_not_block_its_issue(workspace, jobs):
    ran = []
    with working(workspace, jobs, ran.append), closing(sqlite3.connect(workspace.settings.home / "queue.db")) as queue:
        queue.execute("""CREATE TRIGGER full BEFORE UPDATE ON workflow_status WHEN new.status IN ('SUCCESS', 'ERROR')
                         BEGIN SELECT raise(FAIL, 'database or disk is full'); END""")
        jobs.add("first", 1, 1)
        jobs.add("second", 1, 1)
        wait_until(lambda: jobs.counts() == {"done": 2})
    assert [job.task for job in ran] == ["first", "second"]


def test_stopping_waits_for_a_running_job(workspace, jobs):
    may_end = threading.Event()
    jobs.add("slow")
    with working(workspace, jobs, lambda job: may_end.wait(60)):
        wait_until(lambda: jobs.in_state("running"))
        threading.Timer(0.5, may_end.set).start()
    assert jobs.counts() == {"done": 1}


def test_a_worker_is_dead_once_it_is_silent_or_has_stopped(workspace, tmp_path):
    patient = Heartbeat(workspace.database, tmp_path / "here", 600)
    beside, remote = (Heartbeat(workspace.database, tmp_path / name, 600) for name in ("here", "there"))
    everybody = {patient.worker_id, beside.worker_id, remote.worker_id}
    assert patient.dead_among(everybody) == set()
    beside.stop()
    assert patient.dead_among(everybody) == {beside.worker_id}
    assert Heartbeat(workspace.database, tmp_path / "hasty", 1e-6).dead_among(everybody) == everybody
