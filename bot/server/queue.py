"""DBOS, which shares jobs between workers and keeps two of one partition from running at once."""

import sqlite3
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import get_args

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, EnqueueOptions

from bot.jobs.job import Job, Lane
from index.store.database import Database

# DBOS runs only what its own version enqueued. Jobs are just ids, so every release can run every other's.
APPLICATION_VERSION = "1"
WORKFLOW = "job"
REPOSITORY_WORKERS = 2
POLL_SECONDS = 0.5
LARGEST_PRIORITY = 2**31 - 1
_ACTIVE = ["ENQUEUED", "PENDING"]
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class Queue:
    """Runs jobs through DBOS. DBOS is global, so a process has one `Queue` at a time."""

    def __init__(self, database: Database, worker_id: str, workers: int, attempt: Callable[[int, int], None]) -> None:
        config: DBOSConfig = {
            "name": "fixtrail",
            "system_database_url": _system_database_url(database),
            "application_version": APPLICATION_VERSION,
            "executor_id": worker_id,
            "log_level": "WARNING",
            "use_listen_notify": False,
            "sys_db_pool_size": workers + REPOSITORY_WORKERS + 4,
        }
        self._worker_id = worker_id
        self._running: set[str] = set()
        self._suspects: set[str] = set()
        DBOS(config=config)

        @DBOS.workflow(name=WORKFLOW)
        def run_job(job_id: int, round_: int) -> None:
            self._running.add(_workflow_id(job_id, round_))
            try:
                attempt(job_id, round_)
            finally:
                self._running.discard(_workflow_id(job_id, round_))

        DBOS.launch()
        concurrency: dict[Lane, int] = {"threads": workers, "repositories": REPOSITORY_WORKERS}
        for lane, count in concurrency.items():
            DBOS.register_queue(
                lane, worker_concurrency=count, partition_concurrency=1, polling_interval_sec=POLL_SECONDS
            )

    def add(self, job: Job) -> None:
        """Enqueue a job. Enqueuing the same round again has no effect."""
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "workflow_id": _workflow_id(job.id, job.round),
            "app_version": APPLICATION_VERSION,
            "queue_name": job.lane,
            "queue_partition_key": job.partition,
            # Without a rising priority, jobs of one second run in any order.
            "priority": job.id % LARGEST_PRIORITY + 1,
        }
        DBOS.enqueue_workflow_with_options(options, job.id, job.round)

    @property
    def is_idle(self) -> bool:
        return not self._running

    def wake(self) -> None:
        for lane in get_args(Lane):
            DBOS.wake_queue(lane)

    def lost(self, jobs: Sequence[Job]) -> list[Job]:
        """Return the jobs that DBOS does not hold, as after a restore or a full disk."""
        if not jobs:
            return []
        ids = [_workflow_id(job.id, job.round) for job in jobs]
        active = DBOS.list_workflows(workflow_ids=ids, status=_ACTIVE, load_input=False, load_output=False)
        active_ids = {workflow.workflow_id for workflow in active}
        return [job for job in jobs if _workflow_id(job.id, job.round) not in active_ids]

    def busy_workers(self) -> set[str]:
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        return {workflow.executor_id for workflow in running if workflow.executor_id}

    def recover(self, worker_ids: Collection[str]) -> None:
        DBOS.recover_workflows(list(worker_ids))

    def release_stuck(self) -> None:
        """Delete workflows whose end DBOS failed to record, as on a full disk. They would block their issue forever."""
        own = DBOS.list_workflows(status="PENDING", executor_id=self._worker_id, load_input=False, load_output=False)
        idle = {workflow.workflow_id for workflow in own} - self._running
        # One seen only once may be just starting or ending.
        stuck, self._suspects = idle & self._suspects, idle
        if stuck:
            DBOS.delete_workflows(list(stuck))

    def prune(self) -> None:
        ended = DBOS.list_workflows(status=_ENDED, limit=2000, load_input=False, load_output=False)
        if ended:
            DBOS.delete_workflows([workflow.workflow_id for workflow in ended])

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)


def _workflow_id(job_id: int, round_: int) -> str:
    return f"job-{job_id}-{round_}"


def _system_database_url(database: Database) -> str:
    if not database.is_sqlite:
        return database.url.render_as_string(hide_password=False)
    # A file of its own, so that its writes never make a webhook wait. It can be deleted while no server runs.
    path = Path(str(database.url.database)).with_name("queue.db")
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=30)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
    return sa.URL.create("sqlite", database=str(path)).render_as_string()
