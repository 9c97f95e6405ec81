"""The jobs of a process that soon ends: a workflow's run, or a command. What is left undone is found again later."""

import logging
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from bot.github.errors import RateLimited
from bot.jobs.job import Job, Later, current_job, describe_error
from bot.jobs.tasks import SEND
from signatures.errors import FixtrailError

MAX_ATTEMPTS = 5
logger = logging.getLogger(__name__)


class LocalQueue:
    def __init__(self, retry_seconds: float = 10) -> None:
        self.waiting: dict[tuple[str, int | None, int], Job] = {}
        self.failed: list[Job] = []
        """Those that were given up."""
        self._retry_seconds = retry_seconds

    def add(self, task: str, github_repository: int | None = None, number: int = 0, *, delay: float = 0) -> None:
        job = Job.new(task, github_repository, number, delay=delay)
        known = self.waiting.get((task, github_repository, number))
        if known is None or (known.error is None and job.due_at < known.due_at):
            self._put(job)

    def hurry(self, github_repository: int | None) -> None:
        for job in [each for each in self.waiting.values() if each.github_repository == github_repository]:
            self._put(replace(job, due_at=datetime.now(UTC)))

    def drop(self, github_repository: int | None) -> None:
        self.waiting = {key: job for key, job in self.waiting.items() if job.github_repository != github_repository}

    def is_busy(self) -> bool:
        return any(job.number and job.due_at <= datetime.now(UTC) for job in self.waiting.values())

    def work(self, run: Callable[[Job], None], until: datetime, only: Collection[str] | None = None) -> None:
        """Run the jobs that are due, of the tasks in `only` if given, and wait for those that will soon be tried again.

        An issue's writes go before the next issue is looked at. A rate limit ends the work, and is raised.
        """
        patience = timedelta(seconds=self._retry_seconds * 2 ** (MAX_ATTEMPTS - 2))
        while (now := datetime.now(UTC)) < until:
            jobs = [job for job in self.waiting.values() if only is None or job.task in only]
            if due := [job for job in jobs if job.due_at <= now]:
                self._attempt(min(due, key=lambda job: (job.task != SEND, not job.number)), run)
            elif retries := [job.due_at for job in jobs if job.error and job.due_at - now <= patience]:
                time.sleep((min(retries) - now).total_seconds())
            else:
                return

    def _attempt(self, job: Job, run: Callable[[Job], None]) -> None:
        del self.waiting[job.task, job.github_repository, job.number]
        tried = replace(job, attempts=job.attempts + 1)
        previous = current_job.set(tried)
        try:
            run(tried)
        except RateLimited:
            self._put(job)
            raise
        except Later as later:
            self._put(replace(job, error=str(later), due_at=datetime.now(UTC) + timedelta(seconds=later.seconds)))
        except Exception as error:
            tried = replace(tried, error=describe_error(error))
            logger.warning("%s failed: %s", job.task, tried.error, exc_info=not isinstance(error, FixtrailError))
            if tried.attempts >= MAX_ATTEMPTS:
                self.failed.append(tried)
            else:
                wait = timedelta(seconds=self._retry_seconds * 2**job.attempts)
                self._put(replace(tried, due_at=datetime.now(UTC) + wait))
        finally:
            current_job.reset(previous)

    def _put(self, job: Job) -> None:
        self.waiting[job.task, job.github_repository, job.number] = job
