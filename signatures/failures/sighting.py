"""A failure as one reader saw it, before the root cause is chosen."""

from dataclasses import dataclass, field
from enum import IntEnum

from signatures.facts import Frame


class FailureForm(IntEnum):
    """The form in which a failure appears, the most informative first."""

    TRACEBACK = 0
    CRASH = 1
    ERROR_LINE = 2
    MENTION = 3
    MESSAGE = 4
    STACK_ONLY = 5
    LOGGED = 6
    SIGNAL = 7


@dataclass(slots=True)
class Sighting:
    evidence: FailureForm
    first: int
    last: int
    """The numbers of its first and last line."""
    type: str | None = None
    message: str = ""
    frames: list[Frame] = field(default_factory=list)
    stack_lines: list[int] = field(default_factory=list)
    """The lines that hold frames, source text and their decoration."""
    error_lines: list[int] = field(default_factory=list)
    has_header: bool = False
    aside: str | None = None
    """Why the context shows that it is not the root cause, if it does."""
    survived: str | None = None
    """What shows that the program went on, if anything does."""

    @property
    def has_python_frames(self) -> bool:
        return any(frame.language == "python" for frame in self.frames)
