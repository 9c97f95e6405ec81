"""The worker, with DBOS running."""

import threading
import time
from contextlib import contextmanager
from datetime import timedelta

import pytest

from bot.jobs.deliveries import Delivery
from bot.server.queue.attempts import Attempts
from bot.server.queue.heartbeats import Heartbeat
from bot.server.queue.jobs import JobQueue
from bot.server.queue.worker import Worker
from tests.support.waiting import wait_until


@pytest.fixture
def jobs(workspace):
    return JobQueue(workspace.database)


@contextmanager
def working(workspace, jobs, run, schedule=None, *, workers=3, retry_seconds=0.01):
    settings = workspace.settings.model_copy(update={"heartbeat_seconds": 0.2, "workers": workers})
    worker = Worker(workspace.database, settings, jobs, Attempts(run, retry_seconds).make, schedule or {}, lambda: None)
    try:
        yield
    finally:
        worker.stop()


def execute(workspace, statement):
    with workspace.database.write() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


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
    jobs.add_deliveries(*(Delivery(guid, "issues", b"{}", 1, 1 + count % 2) for count, guid in enumerate(guids)))
    with working(workspace, jobs, run):
        wait_until(lambda: len(steps) == 24)
        backfill_may_end.set()
        wait_until(lambda: not execute(workspace, "SELECT 1 FROM workflow_status"), what="finished jobs to be deleted")
    assert [guid for number, guid in steps if number == 1] == sorted(guids[::2] * 2)


def test_a_job_that_backs_off_holds_up_neither_its_worker_nor_its_issue(workspace, jobs):
    ran = []

    def run(job):
        ran.append((job.task, job.attempts))
        if ran == [("flaky", 1)]:
            raise ValueError

    for task in ("flaky", "next"):
        jobs.add(task, 1, 1)
    with working(workspace, jobs, run, workers=1, retry_seconds=3600):
        wait_until(lambda: jobs.counts() == {"waiting": 1})
        jobs.hurry(1)
        wait_until(lambda: not jobs.counts())
    assert ran == [("flaky", 1), ("next", 1), ("flaky", 2)]


def test_a_restart_fires_no_schedule_again(workspace, jobs):
    ran = []
    schedule = {"digest": timedelta(days=3650)}
    with working(workspace, jobs, ran.append, schedule):
        wait_until(lambda: ran)
    with working(workspace, jobs, ran.append, schedule | {"new": timedelta(days=3650)}):
        wait_until(lambda: len(ran) > 1 and not jobs.counts())
    assert [(job.task, job.argument) for job in ran] == [("schedule", "digest"), ("schedule", "new")]


@pytest.mark.parametrize(
    "refused", ["UPDATE ON workflow_status WHEN new.status IN ('SUCCESS', 'ERROR')", "INSERT ON workflow_status"]
)
def test_a_job_whose_end_or_next_attempt_could_not_be_stored_runs_again(workspace, jobs, refused):
    ran = []

    def run(job):
        ran.append(job.task)
        if ran == ["first"]:
            raise ValueError
        execute(workspace, "DROP TRIGGER IF EXISTS full")

    jobs.add("first", 1, 1)
    execute(workspace, f"CREATE TRIGGER full BEFORE {refused} BEGIN SELECT raise(FAIL, 'disk is full'); END")
    with working(workspace, jobs, run):
        wait_until(lambda: not jobs.counts())
    assert len(ran) > 1


def test_stopping_waits_for_a_running_job_and_leaves_the_others_queued(workspace, jobs):
    may_end = threading.Event()
    for task in ("slow", "next"):
        jobs.add(task)
    with working(workspace, jobs, lambda job: may_end.wait(60)):
        wait_until(lambda: jobs.in_state("running"))
        threading.Timer(1.5, may_end.set).start()
    assert jobs.counts() == {"queued": 1}


def test_a_worker_is_dead_once_it_is_silent_or_has_stopped(workspace, tmp_path):
    patient = Heartbeat(workspace.database, tmp_path / "here", 600)
    beside, remote = (Heartbeat(workspace.database, tmp_path / name, 600) for name in ("here", "there"))
    everybody = {patient.worker_id, beside.worker_id, remote.worker_id}
    assert patient.dead_among(everybody) == set()
    beside.stop()
    assert patient.dead_among(everybody) == {beside.worker_id}
    assert Heartbeat(workspace.database, tmp_path / "hasty", 1e-6).dead_among(everybody) == everybody
