"""Lets DBOS run this machine's share of the jobs, and adds what DBOS lacks: take-over, and a way out of a full disk."""

import contextvars
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from functools import partial

from dbos import DBOS, DBOSConfig, WorkflowStatus

from bot.jobs.deliveries import STORAGE_ERRORS
from bot.jobs.job import Job
from bot.server.queue.heartbeats import Heartbeat
from bot.server.queue.jobs import APPLICATION, APPLICATION_VERSION, REPOSITORIES, THREADS, WORKFLOW, JobQueue, queue_of
from bot.settings.operator import OperatorSettings
from bot.store.owed_jobs import POSTGRES_SCHEMA
from index.store.database import Database

REPOSITORY_WORKERS = 2
POLL_SECONDS = 0.5
DELETED_AT_ONCE = 500
_WAKE_PAUSES = (0.005, 0.015, 0.05)
_LONGEST_JOB_SECONDS = 3600
logger = logging.getLogger(__name__)


class Worker:
    """DBOS is global, so a process has one worker at a time."""

    def __init__(
        self,
        database: Database,
        settings: OperatorSettings,
        jobs: JobQueue,
        attempt: Callable[[Job], Job | None],
        schedule: Mapping[str, timedelta],
        tidy: Callable[[], None],
    ) -> None:
        """`attempt` runs a job, and returns it if it must be put back.

        At the start of each period in `schedule`, one machine adds a `schedule` job with that name as argument.
        `tidy` is for what each machine must do for itself. It is called with every heartbeat.
        """
        self._settings, self._jobs, self._attempt, self._schedule, self._tidy = settings, jobs, attempt, schedule, tidy
        self._fired: dict[str, int] = {}
        self._running: set[str] = set()
        self._suspects: set[str] = set()
        self._stopping = threading.Event()
        self._heartbeat = Heartbeat(database, settings.home / "workers", settings.heartbeat_seconds)
        self._launch(is_sqlite=database.is_sqlite)
        steps = (self._beat, self._keep_house, partial(self._wake, THREADS), partial(self._wake, REPOSITORIES))
        self._threads = [threading.Thread(target=self._repeat, args=[step], daemon=True) for step in steps]
        for thread in self._threads:
            thread.start()

    @property
    def is_healthy(self) -> bool:
        return self._heartbeat.is_fresh

    def stop(self) -> None:
        """Start no more jobs, and wait for the running ones to end."""
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=_LONGEST_JOB_SECONDS)
        # If the heartbeat cannot be deleted, it expires.
        with suppress(*STORAGE_ERRORS):
            self._heartbeat.stop()

    def _launch(self, *, is_sqlite: bool) -> None:
        config: DBOSConfig = {
            "name": APPLICATION,
            "system_database_url": self._jobs.url,
            "dbos_system_schema": POSTGRES_SCHEMA,
            "application_version": APPLICATION_VERSION,
            "executor_id": self._heartbeat.worker_id,
            "log_level": "WARNING",
            "run_migrations": False,
            "use_listen_notify": False,
            "sys_db_pool_size": self._settings.workers + REPOSITORY_WORKERS + 4,
        }
        if is_sqlite:
            config["db_engine_kwargs"] = {"pool_events": [(_commit_without_syncing, "connect")]}
        DBOS(config=config)

        # Crashes count among a job's attempts, so DBOS needs no limit of its own.
        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)
        def run_job() -> None:
            # A job may safely run twice. Outside the workflow's context, DBOS writes no checkpoints for it.
            contextvars.Context().run(self._run, str(DBOS.workflow_id))

        DBOS.launch()
        for name, count in ((THREADS, self._settings.workers), (REPOSITORIES, REPOSITORY_WORKERS)):
            DBOS.register_queue(
                name, worker_concurrency=count, partition_concurrency=1, polling_interval_sec=POLL_SECONDS
            )

    def _run(self, workflow_id: str) -> None:
        self._running.add(workflow_id)
        try:
            if job := self._jobs.job_of(workflow_id):
                if unfinished := self._attempt(job):
                    self._jobs.put_back(workflow_id, unfinished)
                self._jobs.changed[queue_of(job)].set()
        finally:
            self._running.discard(workflow_id)

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            try:
                step()
            except Exception as error:
                cause, is_surprise = str(error).partition("\n")[0], not isinstance(error, STORAGE_ERRORS)
                logger.error(
                    "the worker could not reach its queue, and will try again: %s", cause, exc_info=is_surprise
                )
                self._stopping.wait(self._settings.heartbeat_seconds)

    def _wake(self, queue: str) -> None:
        """Poll a few times just after a job is added or ends, since its commit or its free slot comes later."""
        changed = self._jobs.changed[queue]
        if changed.wait(POLL_SECONDS):
            changed.clear()
            for pause in _WAKE_PAUSES:
                time.sleep(pause)
                DBOS.wake_queue(queue)
                if changed.is_set():
                    break

    def _beat(self) -> None:
        """Send heartbeats from their own thread, so that slow housekeeping cannot delay them."""
        self._stopping.wait(self._settings.heartbeat_seconds)
        self._heartbeat.beat()

    def _keep_house(self) -> None:
        claimed = {each.workflow_id: each.executor_id or "" for each in _workflows("PENDING")}
        if dead := self._heartbeat.dead_among(claimed.values()):
            logger.warning("taking over the jobs of %d stopped worker(s)", len(dead))
            DBOS.recover_workflows(list(dead))
        self._restart_interrupted({key for key, worker in claimed.items() if worker == self._heartbeat.worker_id})
        while done := _workflows("SUCCESS", limit=DELETED_AT_ONCE):
            DBOS.delete_workflows([each.workflow_id for each in done])
            if len(done) < DELETED_AT_ONCE:
                break
        for name, period in self._schedule.items():
            now = time.time()
            period_start = int(now - now % period.total_seconds())
            if self._fired.get(name) != period_start:
                self._jobs.add_scheduled(name, period_start)
                self._fired[name] = period_start
        self._tidy()
        self._stopping.wait(self._settings.heartbeat_seconds)

    def _restart_interrupted(self, claimed: set[str]) -> None:
        """Queue again the jobs whose end could not be stored, as on a full disk. DBOS would leave them for ever."""
        idle = claimed - self._running
        # One seen only once may be just starting or ending.
        stuck, self._suspects = idle & self._suspects, idle
        if stuck:
            DBOS.resume_workflows(list(stuck))
        for failed in _workflows("ERROR"):
            DBOS.rewind_workflow(failed.workflow_id)


def _commit_without_syncing(connection: sqlite3.Connection, _: object) -> None:
    """Deliveries wait for the write lock that DBOS holds. If a power cut undoes a claim or an end, a job runs again."""
    connection.execute("PRAGMA synchronous = NORMAL")


def _workflows(status: str, limit: int | None = None) -> list[WorkflowStatus]:
    return DBOS.list_workflows(status=status, limit=limit, load_input=False, load_output=False)
