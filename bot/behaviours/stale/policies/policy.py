"""One stale bot's rules, whichever kind of bot it is."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from index.threads.model import Thread

StaleBot = Literal["actions/stale", "script", "unknown"]
ANYONE = ("*",)
USUAL_GRACE_DAYS = 7


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    bot: StaleBot
    source: str
    """The file that it was read from."""
    idle_days: float | None
    """None if it marks nothing by itself, or if that cannot be read."""
    grace_days: float | None
    """From the mark to the closing: 0 if it closes unwarned, None if it never closes."""
    stale_label: str | None = None
    """Its mark. Without one, it warns by comment."""
    exempt_labels: tuple[str, ...] = ()
    unhonoured_labels: tuple[str, ...] = ()
    """Meant as exempt, and written in a way that the bot does not understand."""
    only_labels: tuple[str, ...] = ()
    any_of_labels: tuple[str, ...] = ()
    only_types: tuple[str, ...] = ()
    exempt_assignees: tuple[str, ...] = ()
    """Names, or `ANYONE`; likewise for milestones."""
    exempt_milestones: tuple[str, ...] = ()
    only_assigned: bool = False
    start_date: datetime | None = None
    ignores_updates: bool = False
    """It counts from the day an issue was opened, so no activity restarts its clock."""
    closes_after: tuple[str, ...] = ()
    """It takes any last comment by one of these accounts for its own warning."""
    exempt_key: str | None = None
    """The setting or variable that lists its exempt labels."""
    unread: tuple[str, ...] = ()
    """Settings whose values only a run of the workflow knows."""

    @property
    def trigger_labels(self) -> tuple[str, ...]:
        return (*self.only_labels, *self.any_of_labels)

    def closes_on(self, login: str) -> bool:
        return self.grace_days is not None and bool(common(self.closes_after, [login]))

    def applies_to(self, thread: Thread) -> bool:
        """Whether it would close this issue, left alone for long enough."""
        if self.grace_days is None or thread.locked or (self.start_date and thread.created_at < self.start_date):
            return False
        is_exempt = (
            common(self.exempt_labels, thread.labels)
            or _names_any(self.exempt_assignees, thread.assignees)
            or _names_any(self.exempt_milestones, [thread.milestone] if thread.milestone else [])
        )
        is_selected = (
            all(common([label], thread.labels) for label in self.only_labels)
            and (not self.any_of_labels or common(self.any_of_labels, thread.labels))
            and (not self.only_types or common(self.only_types, [thread.issue_type or ""]))
            and (not self.only_assigned or thread.assignees)
        )
        return bool(is_selected) and not is_exempt

    def line_to_exempt(self, label: str) -> str:
        """The change that would let a label hold issues open, as a maintainer should type it."""
        labels = list(dict.fromkeys([*self.exempt_labels, *self.unhonoured_labels, label]))
        if self.bot == "actions/stale":
            return f"{self.exempt_key}: {_quoted(','.join(labels))}"
        return f"{self.exempt_key} = {labels!r}" if self.exempt_key else ""

    def summary(self) -> str:
        if self.grace_days is None:
            return "never closes an issue"
        idle = "after an unknown time" if self.idle_days is None else f"after {self.idle_days:g} idle days"
        if self.ignores_updates and self.idle_days is not None:
            idle = f"{self.idle_days:g} days after opening"
        warning = f"labels {self.stale_label!r}" if self.stale_label else "warns by comment"
        timing = f"{warning} {idle}, closes {self.grace_days:g} days later"
        lists = {"only with": self.only_labels, "only with any of": self.any_of_labels}
        lists |= {"only of type": self.only_types, "exempts": self.exempt_labels}
        filters = [f"{name} {', '.join(map(repr, labels))}" for name, labels in lists.items() if labels]
        return "; ".join([timing if self.grace_days else f"closes unwarned {idle}", *filters])


def common(wanted: Iterable[str], present: Iterable[str]) -> list[str]:
    """Those of `present` that are wanted, whatever their case."""
    lowered = {name.lower() for name in wanted}
    return [name for name in present if name.lower() in lowered]


def _names_any(names: tuple[str, ...], present: Iterable[str]) -> bool:
    return any(present) if names == ANYONE else bool(common(names, present))


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
