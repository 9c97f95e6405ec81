"""The outcome of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Result:
    check: str
    status: Literal["ok", "warning", "problem"]
    """With a warning fixtrail works, though less well than it could."""
    detail: str
    mend: str | None = None


def sentence(error: Exception | str) -> str:
    text = " ".join(str(error).split()).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
