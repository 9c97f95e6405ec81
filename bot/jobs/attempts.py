"""Runs one job once, and decides what becomes of it: done, later, again, or set aside."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

import sqlalchemy as sa

from bot.github.errors import RateLimited
from bot.jobs.job import Job, Later
from bot.jobs.store import JobStore
from signatures.errors import FixtrailError

MAX_ATTEMPTS = 10
MAX_ERROR_CHARACTERS = 500
current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)
"""For log lines. A delivery's job has the delivery's id as its argument."""
logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Attempts:
    jobs: JobStore
    run: Callable[[Job], None]
    retry_seconds: float

    def make(self, job_id: int, round_: int) -> None:
        job = self.jobs.start(job_id, round_)
        if job is None:
            return
        if job.attempts > MAX_ATTEMPTS:
            self.jobs.set_aside(job, "its worker stopped while running it, time after time")
            return
        previous = current_job.set(job)
        try:
            self.run(job)
        except Later as later:
            self.jobs.put_back(job, later.seconds, str(later), attempts=job.attempts - 1)
        except RateLimited as limit:
            self.jobs.put_back(job, limit.wait_seconds, str(limit), attempts=job.attempts - 1)
        except Exception as error:
            self._fail(job, error)
        else:
            self.jobs.finish(job)
        finally:
            current_job.reset(previous)

    def _fail(self, job: Job, error: Exception) -> None:
        why = _describe(error)
        is_surprise = not isinstance(error, FixtrailError | sa.exc.OperationalError)
        if job.attempts >= MAX_ATTEMPTS:
            logger.error("job %d (%s) is set aside: %s", job.id, job.task, why, exc_info=is_surprise)
            self.jobs.set_aside(job, why)
        else:
            logger.warning("job %d (%s) failed and will be retried: %s", job.id, job.task, why, exc_info=is_surprise)
            self.jobs.put_back(job, self.retry_seconds * 2 ** (job.attempts - 1), why, attempts=job.attempts)


def _describe(error: Exception) -> str:
    """One line. A database error's further lines would hold the statement's values."""
    message = str(error) if isinstance(error, FixtrailError) else f"{type(error).__name__}: {error}"
    return message.partition("\n")[0][:MAX_ERROR_CHARACTERS]
