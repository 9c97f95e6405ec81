"""Chooses the least that lasts against one threat."""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.behaviours.stale.case import Case
from bot.behaviours.stale.holds import Remedy, Rescue
from bot.behaviours.stale.policies.advice import holding_label
from bot.behaviours.stale.policies.policy import common
from bot.behaviours.stale.threats import Threat
from bot.behaviours.stale.traces import closing_time, last_event
from index.threads.labels import label_means


@dataclass(frozen=True, slots=True)
class Step:
    """One intervention. It may take more than one write: a reopened issue must lose its stale label too."""

    remedy: Remedy
    cycle: datetime
    add: str | None = None
    remove: tuple[str, ...] = ()
    reopens: bool = False
    comments: bool = False
    is_futile: bool = False
    """It stops nothing, and only tells maintainers what would."""

    def __str__(self) -> str:
        parts = [f"add {self.add!r}"] if self.add else []
        parts += [f"remove {label!r}" for label in self.remove]
        parts += [name for name, is_done in (("reopen", self.reopens), ("comment", self.comments)) if is_done]
        return ", ".join(parts)


def choose_step(case: Case, threat: Threat) -> Step | None:
    """None where it is too early, or nothing is left to try."""
    policy = threat.policy
    marks = tuple(common([policy.stale_label or ""], case.thread.labels))
    if threat.stage == "closed":
        marks = marks or tuple(label for label in case.thread.labels if label_means("stale", label))
    lasting = _lasting_step(case, threat, marks, is_due=case.kept_open_at is not None or threat.stage != "distant")
    if threat.stage == "closed":
        step = lasting or Step("reopen", threat.cycle, remove=marks)
        return replace(step, remedy="reopen", cycle=closing_time(case.thread), reopens=True, comments=True)
    if lasting or holding_label(policy, case.settings):
        return lasting
    if policy.ignores_updates:
        # Without its label the issue would be marked again at the next run, so all that is left is to say so, once.
        has_said_so = any(rescue.remedy == "comment" for rescue in case.rescues)
        notice = Step("comment", case.thread.created_at, comments=True, is_futile=True)
        return notice if threat.stage == "marked" and not has_said_so else None
    if threat.stage == "marked" and marks:
        return Step("unmark", threat.cycle, remove=marks)
    if threat.stage == "marked" or (threat.stage == "near" and policy.grace_days == 0):
        return Step("comment", threat.cycle, comments=True)
    return None


def _lasting_step(case: Case, threat: Threat, marks: tuple[str, ...], *, is_due: bool) -> Step | None:
    if answered := _answered_waiting_labels(case, threat):
        rest = tuple(label for label in case.thread.labels if label not in answered)
        if not threat.policy.applies_to(replace(case.thread, labels=rest)):
            return Step("clear-waiting", max(answered.values()), remove=(*answered, *marks))
    label = holding_label(threat.policy, case.settings)
    return Step("exempt", threat.cycle, add=label, remove=marks) if label and is_due else None


def _answered_waiting_labels(case: Case, threat: Threat) -> dict[str, datetime]:
    """The labels that wait for the reporter and set the bot off, if the wait is over; each with when it began."""
    triggers = common(threat.policy.trigger_labels, case.thread.labels)
    answered = {}
    for label in filter(case.settings.means_waiting, triggers):
        added = last_event(case.thread, "labeled", label)
        added_at = added.created_at if added else case.thread.created_at
        if _is_wait_over(case, threat, added_at):
            answered[label] = added_at
    return answered


def _is_wait_over(case: Case, threat: Threat, since: datetime) -> bool:
    """Where only maintainers have spoken since, they may well mean the label to stay: it goes when it does harm."""
    speakers = {c.author.login for c in case.thread.comments if c.created_at > since and not c.author.is_bot}
    if not speakers:
        return False
    has_struck = threat.stage in ("marked", "closed")
    return has_struck or case.thread.author.login in speakers or case.turn.ground == "joined"


def labels_to_restore(case: Case) -> list[Rescue]:
    """Return the guard's removals of waiting labels, where the turn has gone back to the reporter since."""
    removals = {rescue.label: rescue for rescue in case.rescues if rescue.remedy == "clear-waiting"}
    return [
        rescue
        for label, rescue in removals.items()
        if label not in case.thread.labels
        and (removed := last_event(case.thread, "unlabeled", label))
        and removed.created_at == rescue.created_at
        and case.thread.state == "open"
        and case.turn.waiting_on == "reporter"
        and case.turn.since > rescue.created_at
    ]
