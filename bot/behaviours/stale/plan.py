"""Decides what to do about one issue: end a hold, step in, or leave it be. It reads and writes nothing."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.behaviours.stale.case import Case
from bot.behaviours.stale.conversation import UNTOLD
from bot.behaviours.stale.holds import LASTING, Hold
from bot.behaviours.stale.policies.advice import holding_label, label_to_exempt
from bot.behaviours.stale.remedies import Step, choose_step, labels_to_restore
from bot.behaviours.stale.threats import Threat
from bot.behaviours.stale.traces import SAME_RUN, closing_time
from bot.behaviours.stale.writes import write_to_undo, writes_for
from bot.outbox.actions import Action, AddLabel, RemoveLabel

# A closure that has stood this long has been accepted.
REOPEN_WITHIN = timedelta(days=14)
TURNED_OFF = "the guard is turned off"
RELEASED = "a person removed the hold"
SPOKE_LAST = "the stale bot would take fixtrail's comment for its own warning"
_FITS = "a closure would fit"
_MARKED_BY_HAND = "a person marked it as stale"
_LOOP = "the stale bot undoes whatever the guard does"


@dataclass(frozen=True, slots=True)
class Plan:
    summary: str
    """What is done, or why nothing is."""
    actions: tuple[Action, ...] = ()
    tells: bool = False
    """The issue is let go on the strength of a diagnosis, so the reporter must get that."""

    @property
    def is_idle(self) -> bool:
        return not (self.actions or self.tells)


def plan_for(case: Case, *, may_lift: bool = True) -> Plan:
    return (_lift(case) if may_lift else None) or _guard(case)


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
    return (_objection_to(later, struck, step) or f"{when}: {step}") if step else None


def standing_hold(case: Case) -> Hold | None:
    """Return the hold in force. One with no label lasts while the turn stays where it was at the guard's last step."""
    hold = case.maintainers_hold or case.own_hold
    if hold is None or case.thread.state == "closed":
        return None
    if hold.owner == "maintainer" or hold.label:
        return hold
    last = case.rescues[-1]
    has_ended = last.remedy == "exempt" or case.released_at or case.has_lapsed or why_unguarded(case)
    return None if has_ended or case.turn.since > last.created_at else hold


def reason_to_hold(case: Case) -> str:
    if case.is_digest:
        return "it is the digest's standing issue"
    if theirs := case.maintainers_hold:
        return "a maintainer labelled it to stay open" if theirs.label else "a maintainer asked to keep it open"
    if _covers_comment(case) and why_unguarded(case):
        return SPOKE_LAST
    return case.turn.reason if case.turn.hold else "it was the maintainers' turn"


def why_unguarded(case: Case) -> str | None:
    """Why fixtrail would not hold this issue of its own accord."""
    if not case.settings.enabled:
        return TURNED_OFF
    if case.thread.author.is_bot:
        return "a bot opened it"
    if case.kind not in case.settings.kinds:
        return f"{case.kind}s are not guarded"
    return None if case.turn.hold else _FITS


def _lift(case: Case) -> Plan | None:
    """Undo what the guard did to the labels, so that the stale bot takes its course again."""
    hold = case.own_hold
    cleared = any(rescue.remedy == "clear-waiting" for rescue in case.rescues)
    if hold is None or not (hold.label or cleared) or (reason := _why_hold_ends(case)) is None:
        return None
    actions = [write_to_undo(RemoveLabel, case, hold.label, hold.placed_at, reason)] if hold.label else []
    parts = [f"remove {hold.label!r}"] if hold.label else []
    for rescue in labels_to_restore(case) if case.settings.enabled and not case.has_lapsed else ():
        actions.append(write_to_undo(AddLabel, case, rescue.label or "", rescue.created_at, reason))
        parts.append(f"add {rescue.label!r}")
    summary = ", ".join(["let the hold lapse" if case.has_lapsed else "lift the hold", *parts])
    return Plan(summary, tuple(actions), tells=not case.has_lapsed and _must_tell(case)) if actions else None


def _why_hold_ends(case: Case) -> str | None:
    if case.thread.state == "closed":
        return "the issue was closed" if case.threat is None or _why_closure_stands(case, case.threat) else None
    if case.has_lapsed:
        return f"nothing happened for {case.settings.lapse_days} days"
    if case.maintainers_hold or _covers_comment(case):
        return None
    why = why_unguarded(case)
    return case.turn.reason if why == _FITS else why


def _covers_comment(case: Case) -> bool:
    """Whether only the hold keeps the stale bot from closing on a comment of ours, posted or on its way."""
    last, hold = next(reversed(case.thread.comments), None), case.own_hold
    speakers = [last.author.login] if last else []
    if hold and hold.label and (last is None or last.created_at <= hold.placed_at):
        speakers.append(case.login)
    return any(policy.closes_on(login) for policy in case.policies for login in speakers if case.is_own_account(login))


def _must_tell(case: Case) -> bool:
    return case.thread.state == "open" and why_unguarded(case) == _FITS and case.turn.ground in UNTOLD


def _guard(case: Case) -> Plan:
    threat = case.threat
    if threat is None:
        return Plan(_why_unthreatened(case))
    step = choose_step(case, threat)
    if step is None:
        is_early = threat.stage in ("distant", "near")
        return Plan("nothing yet" if is_early else "nothing would last against this stale bot")
    if objection := _objection_to(case, threat, step):
        tells = objection == _FITS and _must_tell(case)
        return Plan("tell the reporter, and let it go" if tells else objection, tells=tells)
    if step.comments and (silence := _why_silent(case, step.cycle)):
        if not step.reopens:
            return Plan(silence)
        step = replace(step, comments=False)
    return Plan(str(step), writes_for(case, threat, step, reason_to_hold(case)))


def _why_unthreatened(case: Case) -> str:
    if case.thread.state == "closed":
        return "no stale bot closed it"
    if hold := standing_hold(case):
        return "held by a maintainer" if hold.owner == "maintainer" else "held by fixtrail"
    return "no stale bot would close it" if case.policies else "not marked as stale"


def _why_silent(case: Case, cycle: datetime) -> str | None:
    if case.is_muted:
        return "it is muted"
    # The timeline names at most the author of a deleted comment.
    deletions = (e for e in case.thread.events if e.kind == "comment_deleted" and e.created_at >= cycle)
    return "its comment was deleted" if any(not e.name or case.is_own_account(e.name) for e in deletions) else None


def _objection_to(case: Case, threat: Threat, step: Step) -> str | None:
    """Why the guard keeps still, though it has a step. The cheap reasons come first: the turn may take a diagnosis."""
    if not case.settings.enabled:
        return TURNED_OFF
    if threat.stage == "closed" and (reason := _why_closure_stands(case, threat)):
        return reason
    if step.remedy not in LASTING and _is_loop(case, threat):
        return _LOOP
    theirs = case.maintainers_hold
    if theirs and (not threat.by_person or theirs.placed_at >= threat.cycle):
        return None
    is_foreseen = threat.stage in ("distant", "near") or (threat.by_own_comment and threat.stage == "marked")
    if is_foreseen and not case.is_running(threat.policy):
        return "the stale bot does not seem to run"
    return _objection_to_own_hold(case, threat, step)


def _objection_to_own_hold(case: Case, threat: Threat, step: Step) -> str | None:
    if threat.by_person:
        return _MARKED_BY_HAND
    if case.released_at:
        return RELEASED
    if case.is_digest:
        return "the digest is not worth a comment" if step.comments else None
    if case.has_lapsed:
        return "its hold has lapsed"
    return None if threat.by_own_comment and step.remedy == "exempt" else why_unguarded(case)


def _why_closure_stands(case: Case, threat: Threat) -> str | None:
    closed_at, policy = closing_time(case.thread), threat.policy
    if (policy.ignores_updates and label_to_exempt(policy, case.settings)) or (
        policy.closes_on(case.login) and not holding_label(policy, case.settings)
    ):
        return "the stale bot would close it again"
    if case.kept_open_at and case.kept_open_at > closed_at:
        return None
    if closed_at < case.installed_at:
        return "it was closed before installation"
    if case.moment - closed_at > REOPEN_WITHIN:
        return f"it was closed more than {REOPEN_WITHIN.days} days ago"
    if threat.by_person:
        return _MARKED_BY_HAND
    return _LOOP if _is_loop(case, threat) else None


def _is_loop(case: Case, threat: Threat) -> bool:
    """Whether the bot struck again right after the guard stepped in."""
    # A closing with no new mark ends the cycle in which the label came off, so that cycle still has its reopening.
    is_unmarked_closing = threat.stage == "closed" and threat.cycle >= closing_time(case.thread) - SAME_RUN
    excused = (*LASTING, "unmark") if is_unmarked_closing else LASTING
    earlier = (rescue.created_at for rescue in case.rescues if rescue.remedy not in excused)
    return any(timedelta(0) < threat.cycle - when < threat.shortest_cycle for when in earlier)
