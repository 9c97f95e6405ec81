"""Decides what to do about one issue: end a hold, step in, or leave it be. It reads and writes nothing."""

from dataclasses import dataclass, replace
from datetime import timedelta

from bot.outbox.actions import Action
from bot.stale.case import Case
from bot.stale.holds import Hold, HoldEnding, Owner, Rescue, last_human_activity
from bot.stale.policies.policy import common
from bot.stale.remedies import LASTING, Step, choose_step
from bot.stale.threats import Threat
from bot.stale.traces import closing_time
from bot.stale.writes import writes_for, writes_to_lift

# A closure that has stood this long has been accepted.
REOPEN_WITHIN = timedelta(days=14)
_KEPT_OPEN = "a maintainer asked to keep it open"


@dataclass(frozen=True, slots=True)
class Plan:
    summary: str
    """What is done, or why nothing is."""
    actions: tuple[Action, ...] = ()
    holds: tuple[Hold, ...] = ()
    """Those that begin, change or end."""
    rescue: Rescue | None = None

    @property
    def is_idle(self) -> bool:
        return not (self.actions or self.holds)


def plan_for(case: Case) -> Plan:
    if case.hold is None or (ending := _ending_of(case, case.hold)) is None:
        return _guard(case)
    ended = replace(case.hold, ended_at=case.moment, ending=ending)
    if ending in ("taken-over", "overruled"):
        # A maintainer's own hold may begin where this one ends.
        rest = _guard(replace(case, holds=[ended if hold == case.hold else hold for hold in case.holds]))
        return replace(rest, holds=(ended, *rest.holds))
    why = {"lapsed": f"nothing happened for {case.settings.lapse_days} days", "closed": "the issue was closed"}
    labels = common([ended.label or ""], case.thread.labels) if ended.owner == "fixtrail" else []
    actions = writes_to_lift(ended, labels, why.get(ending) or _why_unguarded(case) or case.turn.reason)
    summary = "let the hold lapse" if ending == "lapsed" else "lift the hold"
    return Plan(", ".join([summary, *(f"remove {label!r}" for label in labels)]), actions, (ended,))


def _ending_of(case: Case, hold: Hold) -> HoldEnding | None:
    if case.thread.state == "closed" and (case.threat is None or _why_closure_stands(case, case.threat)):
        return "closed"
    if hold.owner == "maintainer":
        return None if _maintainers_hold(case) else "overruled"
    if case.released_at and case.released_at >= hold.placed_at:
        return "overruled"
    if _maintainers_hold(case):
        return "taken-over"
    if _why_unguarded(case):
        return "lifted"
    lapses_at = hold.lapses_at(case.thread, case.settings.lapse_days)
    return "lapsed" if lapses_at and lapses_at <= case.moment and hold.standing_notice(case.thread) else None


def _maintainers_hold(case: Case) -> Hold | None:
    if case.kept_open_at:
        return Hold(case.thread.number, case.kept_open_at, "maintainer", _KEPT_OPEN)
    for label in case.keep_open_labels:
        if placed_at := case.labelled_by_person_at(label):
            return Hold(case.thread.number, placed_at, "maintainer", "a maintainer labelled it to stay open", label)
    return None


def _guard(case: Case) -> Plan:
    theirs = _maintainers_hold(case) if case.thread.state == "open" or case.kept_open_at else None
    begun = (theirs,) if theirs and case.hold is None and (case.thread.state == "open") else ()
    threat = case.threat
    if threat is None:
        return Plan(_why_unthreatened(case, theirs), holds=begun)
    step = choose_step(case, threat, at_once=case.kept_open_at is not None)
    if step is None:
        return Plan(_why_no_step(threat), holds=begun)
    if objection := _objection(case, threat, step):
        return Plan(objection, holds=begun)
    if case.is_digest:
        return Plan(str(step), writes_for(case, threat, step, "it is the digest's standing issue"))
    reason = theirs.reason if theirs else case.turn.reason
    owner: Owner = "maintainer" if theirs else "fixtrail"
    hold = case.hold or theirs or Hold(case.thread.number, case.moment, owner, reason)
    rescue = Rescue(case.thread.number, step.cycle, step.remedy, reason, case.moment)
    held = replace(hold, label=step.add or hold.label)
    return Plan(str(step), writes_for(case, threat, step, reason), (held,), rescue)


def _objection(case: Case, threat: Threat, step: Step) -> str | None:
    """Why the guard keeps still, though it has something that it could do. The cheap reasons come first."""
    if not case.settings.enabled:
        return "the guard is turned off"
    if threat.stage == "closed" and (reason := _why_closure_stands(case, threat)):
        return reason
    if reason := _why_not_again(case, threat, step):
        return reason
    if case.kept_open_at and (not threat.by_person or case.kept_open_at > threat.cycle):
        return "it is muted" if case.is_muted and step.comments and not step.reopens else None
    if threat.by_person:
        return "a person marked it as stale"
    if case.released_at:
        return "a person removed the hold"
    if case.is_digest:
        return "the digest is not worth a comment" if step.comments else None
    if case.is_muted:
        return "it is muted"
    lapses = [hold.ended_at for hold in case.holds if hold.ending == "lapsed" and hold.ended_at]
    if lapses and max(lapses) >= last_human_activity(case.thread):
        return "its hold has lapsed"
    return _why_unguarded(case)


def _why_unguarded(case: Case) -> str | None:
    if not case.settings.enabled:
        return "the guard is turned off"
    if case.kind not in case.settings.kinds:
        return f"{case.kind}s are not guarded"
    return None if case.turn.hold else "a closure would fit"


def _why_closure_stands(case: Case, threat: Threat) -> str | None:
    closed_at = closing_time(case.thread)
    if case.kept_open_at and case.kept_open_at > closed_at:
        return None
    if closed_at < case.installed_at:
        return "it was closed before installation"
    if case.moment - closed_at > REOPEN_WITHIN:
        return f"it was closed more than {REOPEN_WITHIN.days} days ago"
    if threat.by_person or _is_loop(case, threat):
        return "a person marked it as stale" if threat.by_person else "the stale bot undoes whatever the guard does"
    return None


def _why_not_again(case: Case, threat: Threat, step: Step) -> str | None:
    if any((rescue.cycle, rescue.remedy) == (step.cycle, step.remedy) for rescue in case.rescues):
        return "done already in this stale cycle"
    return (
        "the stale bot undoes whatever the guard does"
        if step.remedy not in LASTING and _is_loop(case, threat)
        else None
    )


def _is_loop(case: Case, threat: Threat) -> bool:
    """Whether the bot struck again right after the guard stepped in."""
    earlier = [rescue for rescue in case.rescues if rescue.remedy not in LASTING and rescue.cycle != threat.cycle]
    return any(timedelta(0) <= threat.cycle - rescue.created_at < threat.shortest_cycle for rescue in earlier)


def _why_unthreatened(case: Case, theirs: Hold | None) -> str:
    if case.thread.state == "closed":
        return "no stale bot closed it"
    if theirs or case.hold:
        return "held by a maintainer" if theirs else "held by fixtrail"
    return "no stale bot would close it" if case.policies else "no stale bot has marked it"


def _why_no_step(threat: Threat) -> str:
    if threat.stage in ("distant", "near"):
        return f"nothing yet: stale on {threat.cycle:%Y-%m-%d}"
    return "nothing would last against this stale bot"
