"""Chooses open issues by label and assignee."""

from collections.abc import Collection
from dataclasses import dataclass

from index.threads.model import Thread

NOBODY = "none"


@dataclass(frozen=True, slots=True)
class Selection:
    labels: Collection[str] = ()
    """An issue needs all of them."""
    assignee: str | None = None

    def admits(self, thread: Thread) -> bool:
        assignees = [login.lower() for login in thread.assignees] or [NOBODY]
        has_labels = {label.lower() for label in self.labels} <= {label.lower() for label in thread.labels}
        return has_labels and (not self.assignee or self.assignee.lower().removeprefix("@") in assignees)
