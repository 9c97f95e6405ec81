"""Runs one attempt at a job, and decides what follows: nothing, a wait, another attempt, or setting it aside."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from bot.github.errors import RateLimited
from bot.jobs.job import Job, Later, current_job, describe_error
from bot.server.metrics import Metrics
from signatures.errors import FixtrailError

MAX_ATTEMPTS = 10
logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Attempts:
    run: Callable[[Job], None]
    retry_seconds: float
    metrics: Metrics = field(default_factory=Metrics)

    def make(self, job: Job) -> Job | None:
        """Run a job whose `attempts` count this one. Return it as it must be put back, or None if it is done."""
        previous, started = current_job.set(job), time.monotonic()
        try:
            outcome, unfinished = self._try(job)
        finally:
            current_job.reset(previous)
        self.metrics.attempts.labels(job.task, outcome).inc()
        self.metrics.run_time.labels(job.task).observe(time.monotonic() - started)
        if unfinished is None:
            self.metrics.latency.labels(job.task).observe((datetime.now(UTC) - job.created_at).total_seconds())
        return unfinished

    def _try(self, job: Job) -> tuple[str, Job | None]:
        try:
            if job.attempts > MAX_ATTEMPTS:
                raise FixtrailError("its worker stopped while running it, time after time")
            self.run(job)
        except (Later, RateLimited) as wait:
            seconds = wait.seconds if isinstance(wait, Later) else wait.wait_seconds
            logger.info("%s waits %.0f s: %s", job.task, seconds, wait)
            return "later", _delayed(replace(job, attempts=job.attempts - 1), seconds, str(wait))
        except Exception as error:
            why, is_surprise = describe_error(error), not isinstance(error, FixtrailError | sa.exc.OperationalError)
            if job.attempts >= MAX_ATTEMPTS:
                logger.error("%s is set aside: %s", job.task, why, exc_info=is_surprise)
                return "set-aside", replace(job, state="set-aside", error=why)
            logger.warning("%s failed and will be retried: %s", job.task, why, exc_info=is_surprise)
            return "failed", _delayed(job, self.retry_seconds * 2 ** (job.attempts - 1), why)
        return "done", None


def _delayed(job: Job, seconds: float, why: str) -> Job:
    return replace(job, state="waiting", error=why, due_at=datetime.now(UTC) + timedelta(seconds=seconds))
