"""What a diagnosis may ask of a tracker. The database's stores answer it; the defaults answer for a bare checkout."""

from collections.abc import Iterable
from datetime import datetime
from typing import Protocol

from index.threads.model import Correction, Thread


class Threads(Protocol):
    def get(self, number: int, moment: datetime | None = None) -> Thread | None:
        return None

    def get_many(self, numbers: Iterable[int], moment: datetime | None = None) -> dict[int, Thread]:
        return {}

    def open_pulls_naming(self, word: str, moment: datetime | None = None) -> list[Thread]:
        return []

    def pulls_closing(self, issue: int) -> list[int]:
        return []


class Corrections(Protocol):
    def about(self, number: int, moment: datetime | None = None) -> list[Correction]:
        return []

    def all(self, moment: datetime | None = None) -> list[Correction]:
        return []


class NoTracker(Threads, Corrections):
    """Has no threads and no corrections."""
