"""The threads that keep jobs moving: the heartbeat, handing due jobs to the queue, and housekeeping."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta

from bot.jobs.attempts import Attempts
from bot.jobs.deliveries import STORAGE_ERRORS
from bot.jobs.heartbeats import Heartbeat
from bot.jobs.job import SCHEDULE_TASK
from bot.server.queue import Queue
from bot.settings.operator import OperatorSettings
from index.store.database import Database

BATCH_SIZE = 100
QUEUED_PER_WORKER = 10
"""DBOS scans all that it holds at each poll, so a long backlog waits in the table of jobs instead."""
IDLE_SECONDS = 0.25
BUSY_SECONDS = 0.01
logger = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        database: Database,
        settings: OperatorSettings,
        attempts: Attempts,
        schedule: Mapping[str, timedelta],
        tidy: Callable[[], None],
    ) -> None:
        """At the start of each period in `schedule`, one machine adds a `schedule` job with that name as argument.

        `tidy` is for what each machine must do for itself. It is called with every heartbeat.
        """
        self._tidy = tidy
        self._settings = settings
        self._attempts = attempts
        self._jobs = attempts.jobs
        self._schedule = schedule
        self._fired: dict[str, int] = {}
        self._stopping = threading.Event()
        self._lively_until = 0.0
        self._heartbeat = Heartbeat(database, settings.home / "workers", settings.heartbeat_seconds)
        self._queue = Queue(database, self._heartbeat.worker_id, settings.workers, self._attempt)
        self._threads = [
            threading.Thread(target=self._repeat, args=[step], name=step.__name__.strip("_"), daemon=True)
            for step in (self._beat, self._hand_over, self._keep_house)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def is_healthy(self) -> bool:
        return self._heartbeat.is_fresh

    def stop(self) -> None:
        """Start no more jobs, and wait for the running ones to end."""
        self._stopping.set()
        self._jobs.changed.set()
        for thread in self._threads:
            thread.join()
        while not self._queue.is_idle:
            time.sleep(BUSY_SECONDS)
        self._queue.close()
        # If the heartbeat cannot be deleted, it expires.
        with suppress(*STORAGE_ERRORS):
            self._heartbeat.stop()

    def _attempt(self, job_id: int, round_: int) -> None:
        # A job skipped here is requeued by the next worker.
        if not self._stopping.is_set():
            self._attempts.make(job_id, round_)
            self._stay_lively()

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

    def _hand_over(self) -> None:
        self._jobs.changed.clear()
        room = max(QUEUED_PER_WORKER * self._settings.workers - self._jobs.count_queued("threads"), 0)
        if due := self._jobs.due(room, "threads") + self._jobs.due(BATCH_SIZE, "repositories"):
            for job in due:
                self._queue.add(job)
            self._jobs.mark_queued(due)
            self._stay_lively()
        # DBOS frees a slot some moments after its job ends, and would not fill it before its next poll.
        if time.monotonic() < self._lively_until:
            self._queue.wake()
            self._stopping.wait(BUSY_SECONDS)
        else:
            self._jobs.changed.wait(IDLE_SECONDS)

    def _stay_lively(self) -> None:
        """Wake the queue often for a moment, because a job has just been queued or has ended."""
        self._lively_until = time.monotonic() + 5 * BUSY_SECONDS
        self._jobs.changed.set()

    def _beat(self) -> None:
        """Send heartbeats from their own thread, so that slow housekeeping cannot delay them."""
        self._stopping.wait(self._settings.heartbeat_seconds)
        self._heartbeat.beat()

    def _keep_house(self) -> None:
        if dead := self._heartbeat.dead_among(self._queue.busy_workers()):
            logger.warning("taking over the jobs of %d stopped worker(s)", len(dead))
            self._queue.recover(dead)
        self._queue.release_stuck()
        for job in self._queue.lost(self._jobs.in_state("queued", "running", limit=5 * BATCH_SIZE)):
            self._jobs.put_back(job, 0, job.error, attempts=job.attempts)
        self._queue.prune()
        self._fire_schedules()
        self._tidy()
        self._stopping.wait(self._settings.heartbeat_seconds)

    def _fire_schedules(self) -> None:
        for name, period in self._schedule.items():
            slot = int(time.time() // period.total_seconds())
            if self._fired.get(name) != slot:
                self._jobs.add_once(f"{name} {slot}", SCHEDULE_TASK, name)
                self._fired[name] = slot
