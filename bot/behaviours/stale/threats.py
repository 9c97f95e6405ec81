"""Whether a stale bot runs, and when it is about to close an issue or just has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from bot.behaviours.stale.policies.policy import USUAL_GRACE_DAYS, Policy, common
from bot.behaviours.stale.traces import (
    SAME_RUN,
    closed_by_stale_bot,
    closing_event,
    closing_time,
    is_ours,
    is_stale_notice,
    last_event,
)
from index.knowledge import Knowledge
from index.store.activity import Activity
from index.threads.labels import label_means
from index.threads.model import Thread

# With one sweep a day, this gets ahead of the bot even if two sweeps are missed.
_LEAD = timedelta(days=3)
_LONGEST_GRACE = timedelta(days=30)
_USUAL_IDLE = timedelta(days=14)
_RECENT = timedelta(days=90)
_LONG_OVERDUE = timedelta(days=30)
_OLDEST_SAMPLED = 200


@dataclass(frozen=True, slots=True)
class Threat:
    policy: Policy
    stage: Literal["distant", "near", "marked", "closed"]
    cycle: datetime
    """When the bot struck, or will. It names the stale cycle."""
    by_person: bool = False
    """Somebody put the stale label on by hand."""
    by_own_comment: bool = False
    """The bot will take fixtrail's last comment for its warning."""

    @property
    def shortest_cycle(self) -> timedelta:
        """A bot that strikes again sooner than this was not put off by what the guard did."""
        idle = _USUAL_IDLE if self.policy.idle_days is None else timedelta(days=self.policy.idle_days)
        return max(idle / 2, timedelta(days=1))


def threat_to(thread: Thread, policies: Sequence[Policy], moment: datetime) -> Threat | None:
    """The most pressing one. With no policy to go by, the bot's own traces in the thread stand in."""
    if thread.state == "closed":
        # A comment's delivery can show the issue closed before another says by whom. That may have been a person.
        is_certain = closing_event(thread) is not None and closed_by_stale_bot(thread)
        return _closure(thread, policies) if is_certain and not thread.locked else None
    if not policies and _observed(thread).stale_label is None and not _may_be_warned(thread, moment):
        return None
    applying = [policy for policy in policies or [_observed(thread)] if policy.applies_to(thread)]
    threats = [threat for policy in applying if (threat := _mark(thread, policy) or _approach(thread, policy, moment))]
    return min(threats, key=lambda threat: (threat.stage != "marked", threat.cycle), default=None)


def _may_be_warned(thread: Thread, moment: datetime) -> bool:
    """Whether the last comment could be an unknown bot's only mark. Most add a label later in the same run."""
    uses_label = any(event.kind == "labeled" and label_means("stale", event.name or "") for event in thread.events)
    if uses_label or not thread.comments:
        return False
    return SAME_RUN <= moment - thread.comments[-1].created_at <= _LONGEST_GRACE


def _closure(thread: Thread, policies: Sequence[Policy]) -> Threat:
    """A bot that closed what its policy exempts was misread, so its exemptions are not relied on again."""
    policy = next((policy for policy in policies if policy.applies_to(thread)), None) or _observed(thread)
    closed_at = closing_time(thread)
    earlier = tuple(comment for comment in thread.comments if comment.created_at < closed_at - timedelta(minutes=1))
    mark = _mark(replace(thread, comments=earlier), policy) if policy.grace_days else None
    reopened = last_event(thread, "reopened")
    is_new_mark = mark and (reopened is None or reopened.created_at < mark.cycle)
    return replace(mark, stage="closed") if mark and is_new_mark else Threat(policy, "closed", closed_at)


def _mark(thread: Thread, policy: Policy) -> Threat | None:
    last = thread.comments[-1] if thread.comments else None
    if last and policy.closes_on(last.author.login) and is_ours(last.author, last.body):
        return Threat(policy, "marked", last.created_at, by_own_comment=True)
    if policy.stale_label is None:
        is_warned = last and policy.grace_days and is_stale_notice(last)
        return Threat(policy, "marked", last.created_at) if last and is_warned else None
    if not common([policy.stale_label], thread.labels):
        return None
    if added := last_event(thread, "labeled", policy.stale_label):
        return Threat(policy, "marked", added.created_at, by_person=bool(added.actor.login) and not added.actor.is_bot)
    notices = [comment.created_at for comment in thread.comments if is_stale_notice(comment)]
    return Threat(policy, "marked", max(notices, default=thread.created_at))


def _approach(thread: Thread, policy: Policy, moment: datetime) -> Threat | None:
    """None where a setting that cannot be read may spare the issue: the bot's own mark will tell."""
    if policy.idle_days is None or (policy.unread and policy.grace_days):
        return None
    idle = timedelta(days=policy.idle_days)
    due = (thread.created_at if policy.ignores_updates else thread.updated_at or thread.created_at) + idle
    return Threat(policy, "near" if moment >= due - min(_LEAD, idle / 2) else "distant", due)


def _observed(thread: Thread) -> Policy:
    label = next((label for label in thread.labels if label_means("stale", label)), None)
    return Policy(bot="unknown", source="", idle_days=None, grace_days=USUAL_GRACE_DAYS, stale_label=label)


def is_running(knowledge: Knowledge, policy: Policy, moment: datetime) -> bool:
    """A file is no proof: GitHub switches an idle repository's schedules off, and so can a person."""
    activity = Activity(knowledge.database, knowledge.repository.id)
    if policy.bot == "unknown" or activity.has_bot_trace(policy.stale_label, moment - _RECENT):
        return True
    history = knowledge.codebase.history
    edits = history.touching(policy.source) if history else ()
    if history and edits and moment - history.trunk[edits[-1]].date < _LONG_OVERDUE:
        return True
    overdue = activity.idle_since(moment - timedelta(days=policy.idle_days or 0) - _LONG_OVERDUE, _OLDEST_SAMPLED)
    idle = knowledge.threads.each(overdue)
    return not any(policy.applies_to(thread) and policy.stale_label not in thread.labels for thread in idle)
