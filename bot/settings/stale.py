"""The `stale` section of a repository's settings."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from bot.settings.section import Section
from index.threads.labels import label_means

IssueKind = Literal["bug", "feature", "question"]
Label = Annotated[str, Field(min_length=1, max_length=50)]
Days = Annotated[float, Field(ge=0, le=3650)]


def _check_hold_label(label: str) -> str:
    if label_means("invitation", label):
        raise ValueError("this label invites contributors, so it cannot stand for a hold")
    return label


class PolicySettings(Section):
    """What the stale bot does. Each value that is given replaces the one read from the repository."""

    idle_days: Days | None = None
    grace_days: Days | None = None
    """From the warning to the closing; 0 for a bot that closes unwarned."""
    stale_label: Label | None = None
    exempt_labels: tuple[Label, ...] | None = None
    any_of_labels: tuple[Label, ...] | None = None
    closes_after: tuple[str, ...] | None = None
    """Accounts whose comment, if it is the last, makes the stale bot close the issue."""


class StaleSettings(Section):
    enabled: bool = True
    kinds: tuple[IssueKind, ...] = ("bug",)
    hold_label: Annotated[Label, AfterValidator(_check_hold_label)] | None = None
    """A label that the stale bot exempts, and that the guard may add."""
    waiting_labels: tuple[Label, ...] = ()
    """Labels that mean "waiting for the reporter", beyond those whose names say so."""
    lapse_days: int = Field(default=180, ge=1, le=3650)
    accounts: tuple[str, ...] = ()
    """Ordinary accounts that a stale bot acts through."""
    policy: PolicySettings = PolicySettings()

    def means_keep_open(self, label: str) -> bool:
        return label.lower() == (self.hold_label or "").lower() or label_means("keep_open", label)

    def means_waiting(self, label: str) -> bool:
        return label.lower() in map(str.lower, self.waiting_labels) or label_means("waiting", label)
