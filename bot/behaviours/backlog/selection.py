"""Chooses open issues by label and assignee."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from index.threads.model import Thread

NOBODY = "none"


@dataclass(frozen=True, slots=True)
class Selection:
    labels: Collection[str] = ()
    """An issue needs all of them. Each may be a list with commas."""
    assignee: str | None = None

    def admits(self, thread: Thread) -> bool:
        assignees = [login.lower() for login in thread.assignees] or [NOBODY]
        return not any(self._lacking(thread.labels)) and (not self._login or self._login in assignees)

    def in_words(self) -> list[str]:
        labels = [f"labelled {given.strip(', ')}" for given in self.labels if given.strip(", ")]
        return labels + ([f"assigned to {'nobody' if self._login == NOBODY else self._login}"] if self._login else [])

    def why_none(self, threads: Collection[Thread]) -> str | None:
        """Name the label or the assignee that none of these issues has."""
        known = {label.lower() for thread in threads for label in thread.labels}
        for label in self._lacking(known):
            near = get_close_matches(label, known, 1)
            return f"No open issue is labelled “{label}”." + (f" Did you mean “{near[0]}”?" if near else "")
        if self._login and not any(map(Selection((), self.assignee).admits, threads)):
            return f"No open issue is assigned to {'nobody' if self._login == NOBODY else self._login}."
        return None

    @property
    def _login(self) -> str:
        return (self.assignee or "").strip().lower().removeprefix("@")

    def _lacking(self, labels: Iterable[str]) -> Iterator[str]:
        """A label may have a comma in its own name."""
        had = {label.lower() for label in labels}
        for given in (each.strip().lower() for each in self.labels):
            if given not in had:
                yield from (name for part in given.split(",") if (name := part.strip()) and name not in had)
