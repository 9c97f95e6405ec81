"""A unit of work. It carries ids only, reads the current state when it runs, and may safely run twice."""

from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, Protocol, Self

from signatures.errors import FixtrailError

JobState = Literal["waiting", "queued", "running", "set-aside"]
SCHEDULE_TASK = "schedule"
MAX_ERROR_CHARACTERS = 500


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
    """0 for a job that is not about one thread."""
    argument: str
    """A schedule's name, or else the id of the delivery that led to this job, if one did."""
    state: JobState
    attempts: int
    error: str | None
    """Why it last failed, or why it waits."""
    created_at: datetime
    due_at: datetime

    @classmethod
    def new(
        cls, task: str, github_repository: int | None = None, number: int = 0, argument: str = "", *, delay: float = 0
    ) -> Self:
        """Make a job that no queue has numbered yet."""
        now = datetime.now(UTC)
        return cls(
            0, task, github_repository, number, argument, "waiting", 0, None, now, now + timedelta(seconds=delay)
        )

    @property
    def delivery(self) -> str:
        return "" if self.task == SCHEDULE_TASK else self.argument


current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)
"""The job that this thread is running. Log lines and follow-up jobs refer to it."""


def describe_error(error: Exception) -> str:
    """Describe an error in one line. A database error's further lines would hold the statement's values."""
    message = str(error) if isinstance(error, FixtrailError) else f"{type(error).__name__}: {error}"
    return message.partition("\n")[0][:MAX_ERROR_CHARACTERS]
