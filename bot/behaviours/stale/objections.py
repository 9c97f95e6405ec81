"""Why the guard keeps still, though it has something that it could do."""

from datetime import timedelta

from bot.behaviours.stale.advice import label_to_exempt
from bot.behaviours.stale.case import Case
from bot.behaviours.stale.holds import last_human_activity
from bot.behaviours.stale.remedies import LASTING, Step
from bot.behaviours.stale.threats import Threat
from bot.behaviours.stale.traces import SAME_RUN, closing_time

# A closure that has stood this long has been accepted.
REOPEN_WITHIN = timedelta(days=14)
FITS = "a closure would fit"
_TURNED_OFF = "the guard is turned off"
_MUTED = "it is muted"
_MARKED_BY_HAND = "a person marked it as stale"
_LOOP = "the stale bot undoes whatever the guard does"


def objection_to(case: Case, threat: Threat, step: Step) -> str | None:
    """The cheap reasons come first: whose turn it is may take a diagnosis."""
    if not case.settings.enabled:
        return _TURNED_OFF
    if threat.stage == "closed" and (reason := why_closure_stands(case, threat)):
        return reason
    if any((rescue.cycle, rescue.remedy) == (step.cycle, step.remedy) for rescue in case.rescues):
        return "done already in this stale cycle"
    if step.remedy not in LASTING and _is_loop(case, threat):
        return _LOOP
    theirs = case.maintainers_hold
    if theirs and (not threat.by_person or theirs.placed_at >= threat.cycle):
        return _MUTED if case.is_muted and step.remedy == "comment" else None
    if threat.stage in ("distant", "near") and not case.is_running(threat.policy):
        return "the stale bot does not seem to run"
    return _objection_to_own_hold(case, threat, step)


def _objection_to_own_hold(case: Case, threat: Threat, step: Step) -> str | None:
    if threat.by_person:
        return _MARKED_BY_HAND
    if case.released_at:
        return "a person removed the hold"
    if case.is_digest:
        return _MUTED if case.is_muted else "the digest is not worth a comment" if step.comments else None
    lapses = [hold.ended_at for hold in case.holds if hold.ending == "lapsed" and hold.ended_at]
    if lapses and max(lapses) >= last_human_activity(case.thread):
        return "its hold has lapsed"
    return why_unguarded(case)


def why_unguarded(case: Case) -> str | None:
    """Why fixtrail would not hold this issue of its own accord."""
    if not case.settings.enabled:
        return _TURNED_OFF
    if case.is_muted:
        return _MUTED
    if case.thread.author.is_bot:
        return "a bot opened it"
    if case.kind not in case.settings.kinds:
        return f"{case.kind}s are not guarded"
    return None if case.turn.hold else FITS


def why_closure_stands(case: Case, threat: Threat) -> str | None:
    closed_at = closing_time(case.thread)
    if threat.policy.ignores_updates and label_to_exempt(threat.policy, case.settings):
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
    earlier = [rescue for rescue in case.rescues if rescue.remedy not in excused and rescue.cycle != threat.cycle]
    return any(timedelta(0) <= threat.cycle - rescue.created_at < threat.shortest_cycle for rescue in earlier)
