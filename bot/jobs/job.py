"""A unit of work. It carries ids only, reads the current state when it runs, and may safely run twice."""

from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

JobState = Literal["waiting", "queued", "running", "done", "set-aside"]
Lane = Literal["threads", "repositories"]
SCHEDULE_TASK = "schedule"


class Jobs(Protocol):
    """Where work is asked for: the server's queue, or the `LocalQueue` of a process that soon ends."""

    def add(self, task: str, github_repository: int | None = None, number: int = 0, *, delay: float = 0) -> None:
        """Add a job, unless the same job is already waiting to start."""

    def hurry(self, github_repository: int | None) -> None:
        """Make all of a repository's waiting jobs due now."""

    def drop(self, github_repository: int | None) -> None: ...

    def is_busy(self) -> bool:
        """Whether work on some issue is due, and has not started."""


class Later(Exception):
    """Raised by a job that cannot go on yet. It does not count as a failure."""

    def __init__(self, seconds: float, why: str) -> None:
        super().__init__(why)
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    task: str
    github_repository: int | None
    number: int
    argument: str
    """A schedule's name, or else the id of the delivery that led to this job, if one did."""
    state: JobState
    round: int
    attempts: int
    error: str | None
    """Why it last failed, or why it waits."""
    created_at: datetime
    due_at: datetime

    @property
    def delivery(self) -> str:
        return "" if self.task == SCHEDULE_TASK else self.argument

    @property
    def lane(self) -> Lane:
        """The job's queue. Repository-wide work has its own, so that a backfill never delays a new issue."""
        return "threads" if self.number else "repositories"

    @property
    def partition(self) -> str:
        """Jobs with the same partition run one at a time, across all machines."""
        return f"{self.github_repository or 0}#{self.number}"


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)
"""The job that this thread is running. Log lines and follow-up jobs refer to it."""
