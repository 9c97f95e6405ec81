"""The stale guard's work: the closures that it stopped, the holds that will lapse, and all that stand."""

from dataclasses import replace
from datetime import datetime

from bot.behaviours.digest.model import Line, Section, counted, references, section_of
from bot.behaviours.digest.survey import MOST_THREADS, Survey
from bot.behaviours.digest.week import WEEK
from bot.behaviours.stale.advice import advice_for
from bot.behaviours.stale.holds import NOTICE_PERIOD, Hold, Remedy
from bot.behaviours.stale.policies.detect import policies_of
from bot.behaviours.stale.remedies import LASTING
from index.threads.model import Thread

LAPSING = "lapsing"
_REMEDIES: dict[Remedy, str] = {
    "exempt": "Labelled to stay open",
    "clear-waiting": "No longer labelled as waiting",
    "unmark": "Stale label removed",
    "comment": "Kept open by a comment",
    "reopen": "Reopened",
}


def closures_stopped(survey: Survey, _listed: set[int]) -> Section:
    rescues = {rescue.number: rescue for rescue in survey.hold_store.rescues_between(survey.week.start, survey.moment)}
    lines = [
        Line(t.number, t.title, f"{_REMEDIES[rescues[t.number].remedy]}: {rescues[t.number].reason}.", _step(t))
        for t in survey.threads(list(rescues)[:MOST_THREADS])
    ]
    section = section_of("stopped", "Stale closures stopped", lines)
    if all(rescue.remedy in LASTING for rescue in rescues.values()):
        return section
    stale = survey.settings.stale
    advice = (advice_for(policy, stale) for policy in policies_of(survey.knowledge, stale).policies)
    return replace(section, note=next(filter(None, advice), ""))


def lapsing_holds(survey: Survey, _listed: set[int]) -> Section:
    """The notice that a hold needs before it can lapse. It comes while there is at least a week left to act."""
    lines = []
    for hold, thread in survey.holds:
        if lapses_at := _lapse_to_announce(survey, hold, thread):
            day = lapses_at.astimezone(survey.week.zone)
            facts = f"Lapses on {day.day} {day:%B} or soon after, as nothing has happened; held because {hold.reason}."
            lines.append(Line(hold.number, thread.title, facts, "To keep it, say `/fixtrail keep-open` there."))
    section = section_of(LAPSING, "Holds about to lapse", lines, numbered=MOST_THREADS)
    ended = survey.hold_store.ended_between(survey.week.start, survey.moment)
    lapsed = [hold.number for hold in ended if hold.ending == "lapsed"]
    return replace(section, note=f"Lapsed this week: {references(lapsed)}.") if lapsed else section


def _lapse_to_announce(survey: Survey, hold: Hold, thread: Thread) -> datetime | None:
    lapses_at = hold.lapses_at(thread, survey.settings.stale.lapse_days)
    if lapses_at is None or lapses_at > survey.week.end + NOTICE_PERIOD + WEEK:
        return None
    return lapses_at if hold.standing_notice(thread) else max(lapses_at, survey.week.end + NOTICE_PERIOD)


def standing_holds(survey: Survey, _listed: set[int]) -> Section:
    """Every hold, ours first, folded away at the end."""
    standing = survey.holds
    lines = []
    for hold, thread in standing:
        days, is_ours = survey.days_since(hold.placed_at), hold.owner == "fixtrail"
        facts = f"Held by {'fixtrail' if is_ours else 'a maintainer'} for {counted(days, 'day')}"
        facts += f": {hold.reason}." if is_ours else "."
        lines.append(Line(hold.number, thread.title, facts, _step(thread), figures={"days": days}))
    ours = sum(hold.owner == "fixtrail" for hold, _ in standing)
    title = f"Held open: {ours} by fixtrail, {len(standing) - ours} by maintainers"
    return replace(section_of("holds", title, lines, shown=50, numbered=MOST_THREADS), is_folded=True)


def _step(thread: Thread) -> str:
    return "Settle it, or close it." if thread.state == "open" else "Reopen it, or leave it closed."
