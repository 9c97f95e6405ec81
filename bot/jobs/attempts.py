"""Runs one attempt at a job, and records the result: done, postponed, retried or set aside."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

import sqlalchemy as sa

from bot.github.errors import RateLimited
from bot.jobs.job import Job, Later, current_job
from bot.jobs.metrics import Metrics
from bot.jobs.store import JobStore
from signatures.errors import FixtrailError

MAX_ATTEMPTS = 10
MAX_ERROR_CHARACTERS = 500
JobResult = Literal["done", "later", "failed", "set-aside"]
logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Attempts:
    jobs: JobStore
    run: Callable[[Job], None]
    retry_seconds: float
    metrics: Metrics = field(default_factory=Metrics)

    def make(self, job_id: int, round_: int) -> None:
        job = self.jobs.start(job_id, round_)
        if job is None:
            return
        previous, started = current_job.set(job), time.monotonic()
        try:
            outcome = self._outcome_of(job)
        finally:
            current_job.reset(previous)
        self.metrics.attempts.labels(job.task, outcome).inc()
        self.metrics.run_time.labels(job.task).observe(time.monotonic() - started)
        if outcome == "done":
            self.metrics.latency.labels(job.task).observe((datetime.now(UTC) - job.created_at).total_seconds())

    def _outcome_of(self, job: Job) -> JobResult:
        if job.attempts > MAX_ATTEMPTS:
            return self._fail(job, FixtrailError("its worker stopped while running it, time after time"))
        try:
            self.run(job)
        except (Later, RateLimited) as wait:
            seconds = wait.seconds if isinstance(wait, Later) else wait.wait_seconds
            logger.info("%s waits %.0f s: %s", job.task, seconds, wait)
            self.jobs.put_back(job, seconds, str(wait), attempts=job.attempts - 1)
            return "later"
        except Exception as error:
            return self._fail(job, error)
        self.jobs.finish(job)
        return "done"

    def _fail(self, job: Job, error: Exception) -> JobResult:
        why = describe_error(error)
        is_surprise = not isinstance(error, FixtrailError | sa.exc.OperationalError)
        if job.attempts >= MAX_ATTEMPTS:
            logger.error("%s is set aside: %s", job.task, why, exc_info=is_surprise)
            self.jobs.set_aside(job, why)
            return "set-aside"
        logger.warning("%s failed and will be retried: %s", job.task, why, exc_info=is_surprise)
        self.jobs.put_back(job, self.retry_seconds * 2 ** (job.attempts - 1), why, attempts=job.attempts)
        return "failed"


def describe_error(error: Exception) -> str:
    """Describe an error in one line. A database error's further lines would hold the statement's values."""
    message = str(error) if isinstance(error, FixtrailError) else f"{type(error).__name__}: {error}"
    return message.partition("\n")[0][:MAX_ERROR_CHARACTERS]
