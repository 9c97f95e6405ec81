"""Decides what to do about one issue: end a hold, step in, or leave it be. It reads and writes nothing."""

from dataclasses import dataclass, replace

from bot.behaviours.stale.case import Case
from bot.behaviours.stale.conversation import UNTOLD
from bot.behaviours.stale.holds import Hold, HoldEnding, Rescue
from bot.behaviours.stale.objections import FITS, objection_to, why_closure_stands, why_unguarded
from bot.behaviours.stale.remedies import Step, choose_step, labels_to_restore
from bot.behaviours.stale.threats import Threat
from bot.behaviours.stale.writes import writes_for, writes_to_lift
from bot.outbox.actions import Action


@dataclass(frozen=True, slots=True)
class Plan:
    summary: str
    """What is done, or why nothing is."""
    actions: tuple[Action, ...] = ()
    holds: tuple[Hold, ...] = ()
    """Those that begin, change or end."""
    rescue: Rescue | None = None
    tells: bool = False
    """The issue is let go on the strength of a diagnosis, so the reporter must get that."""

    @property
    def is_idle(self) -> bool:
        return not (self.actions or self.holds or self.tells)


def plan_for(case: Case) -> Plan:
    if case.hold is None or (ending := _ending_of(case, case.hold)) is None:
        return _guard(case)
    ended = replace(case.hold, ended_at=case.moment, ending=ending)
    if ending not in ("taken-over", "overruled"):
        return _lift(case, ended)
    # A maintainer's own hold may begin where this one ends.
    rest = _guard(replace(case, holds=[ended if hold == case.hold else hold for hold in case.holds]))
    return replace(rest, holds=(ended, *rest.holds))


def outlook_for(case: Case) -> str | None:
    """What the guard will do when the stale bot comes, if it is too early to act and nothing else happens."""
    threat = case.threat
    if threat is None or threat.stage not in ("distant", "near") or choose_step(case, threat):
        return None
    labels = (*case.thread.labels, *filter(None, [threat.policy.stale_label]))
    later = replace(case, thread=replace(case.thread, labels=labels), judge=lambda: case.turn)
    struck = replace(threat, stage="marked")
    step = choose_step(case, replace(threat, stage="near")) or choose_step(later, struck)
    when = f"around {threat.cycle:%Y-%m-%d}" if threat.cycle > case.moment else "once marked"
    return (objection_to(later, struck, step) or f"{when}: {step}") if step else None


def _ending_of(case: Case, hold: Hold) -> HoldEnding | None:
    threat = case.threat
    if case.thread.state == "closed" and (threat is None or why_closure_stands(case, threat)):
        return "closed"
    if hold.owner == "maintainer":
        return None if case.maintainers_hold else "overruled"
    if case.released_at and case.released_at >= hold.placed_at:
        return "overruled"
    if threat and threat.by_person and threat.cycle >= hold.placed_at:
        return "overruled"
    if case.maintainers_hold:
        return "taken-over"
    if why_unguarded(case):
        return "lifted"
    lapses_at = hold.lapses_at(case.thread, case.settings.lapse_days)
    was_announced = hold.standing_notice(case.thread) or not case.needs_notice
    return "lapsed" if lapses_at and lapses_at <= case.moment and was_announced else None


def _lift(case: Case, ended: Hold) -> Plan:
    """Undoes what the guard did to the labels, so that the stale bot takes its course again."""
    # Whether or not the thread shows the label: GitHub's word that it was added may still be on its way.
    remove = [ended.label] if ended.label and ended.owner == "fixtrail" and not case.released_at else []
    restore: list[str] = []
    if ended.ending == "closed":
        reason = "the issue was closed"
    elif ended.ending == "lapsed":
        reason = f"nothing happened for {case.settings.lapse_days} days"
    elif case.turn.hold or case.is_muted:
        reason = why_unguarded(case) or case.turn.reason
    else:
        reason, restore = case.turn.reason, labels_to_restore(case, ended)
    parts = ["let the hold lapse" if ended.ending == "lapsed" else "lift the hold"]
    parts += [*(f"remove {label!r}" for label in remove), *(f"add {label!r}" for label in restore)]
    tells = ended.ending == "lifted" and _must_tell(case)
    return Plan(", ".join(parts), writes_to_lift(ended, remove, restore, reason), (ended,), tells=tells)


def _must_tell(case: Case) -> bool:
    return case.thread.state == "open" and why_unguarded(case) == FITS and case.turn.ground in UNTOLD


def _guard(case: Case) -> Plan:
    theirs, threat = case.maintainers_hold, case.threat
    begun = (theirs,) if theirs and case.hold is None and case.thread.state == "open" else ()
    if threat is None:
        return Plan(_why_unthreatened(case), holds=begun)
    step = choose_step(case, threat)
    if step is None:
        return Plan(_why_no_step(threat), holds=begun)
    if objection := objection_to(case, threat, step):
        tells = objection == FITS and _must_tell(case)
        return Plan("tell the reporter, and let it go" if tells else objection, holds=begun, tells=tells)
    return _step_in(case, threat, replace(step, comments=False) if case.is_muted else step, begun)


def _step_in(case: Case, threat: Threat, step: Step, begun: tuple[Hold, ...]) -> Plan:
    theirs = case.maintainers_hold
    reason = "it is the digest's standing issue" if case.is_digest else theirs.reason if theirs else case.turn.reason
    actions = writes_for(case, threat, step, reason)
    if case.is_digest or step.is_futile:
        return Plan(str(step), actions, begun)
    hold = case.hold or theirs or Hold(case.thread.number, case.moment, "fixtrail", reason)
    rescue = Rescue(case.thread.number, step.cycle, step.remedy, reason, case.moment)
    return Plan(str(step), actions, (replace(hold, label=step.add or hold.label),), rescue)


def _why_unthreatened(case: Case) -> str:
    if case.thread.state == "closed":
        return "no stale bot closed it"
    if case.maintainers_hold or case.hold:
        return "held by a maintainer" if case.maintainers_hold else "held by fixtrail"
    return "no stale bot would close it" if case.policies else "not marked as stale"


def _why_no_step(threat: Threat) -> str:
    if threat.stage in ("distant", "near"):
        return "nothing yet"
    return "nothing would last against this stale bot"
