"""The stale guard's work: the closures that it stopped, the holds that will lapse, and all that stand."""

from dataclasses import replace
from datetime import datetime

from bot.behaviours.digest.model import Line, Section, counted, references, section_of
from bot.behaviours.digest.survey import MOST_THREADS, Survey
from bot.behaviours.stale.case import Case
from bot.behaviours.stale.holds import LASTING, NOTICE_HEADING, NOTICE_LEAD, NOTICE_PERIOD, Remedy
from bot.behaviours.stale.plan import reason_to_hold
from bot.behaviours.stale.policies.advice import advice_for

LAPSING = "lapsing"
_LINES_OF_HOLDS = 50
# Of an issue's steps in one week, the first in this list is named.
_REMEDIES: dict[Remedy, str] = {
    "reopen": "Reopened",
    "exempt": "Labelled to stay open",
    "clear-waiting": "No longer labelled as waiting",
    "unmark": "Stale label removed",
    "comment": "Kept open by a comment",
}


def closures_stopped(survey: Survey, _listed: set[int]) -> Section:
    lines, is_lasting = [], True
    for case in survey.guarded:
        taken = {rescue.remedy for rescue in case.rescues if rescue.created_at >= survey.week.start}
        if (remedy := next((each for each in _REMEDIES if each in taken), None)) and not case.is_digest:
            lines.append(_line(case, f"{_REMEDIES[remedy]}: {reason_to_hold(case)}."))
            is_lasting &= remedy in LASTING
    advice = (advice_for(policy, survey.settings.stale) for policy in survey.cases.detected.policies)
    note = "" if is_lasting else next(filter(None, advice), "")
    return replace(section_of("stopped", "Stale closures stopped", lines), note=note)


def lapsing_holds(survey: Survey, _listed: set[int]) -> Section:
    """The notice that a hold needs before it can lapse. It comes while there is at least a week left to act."""
    lines = []
    for _, case in survey.holds:
        if lapses_at := _lapse_to_announce(survey, case):
            day, reason = lapses_at.astimezone(survey.week.zone), reason_to_hold(case)
            facts = f"Lapses on {day.day} {day:%B} or soon after, as nothing has happened; held because {reason}."
            lines.append(replace(_line(case, facts), step="To keep it, say `/fixtrail keep-open` there."))
    section = section_of(LAPSING, NOTICE_HEADING, lines, numbered=MOST_THREADS)
    lapsed = [
        case.thread.number
        for case in survey.guarded
        if case.has_lapsed and case.lapses_at and case.lapses_at >= survey.week.start and case.thread.state == "open"
    ]
    return replace(section, note=f"Lapsed this week: {references(lapsed)}.") if lapsed else section


def _lapse_to_announce(survey: Survey, case: Case) -> datetime | None:
    due = case.lapse_due_at
    if due is None or due > survey.week.end + NOTICE_LEAD or case.has_lapsed:
        return None
    return case.lapses_at or max(due, survey.week.end + NOTICE_PERIOD)


def standing_holds(survey: Survey, _listed: set[int]) -> Section:
    """Every hold, ours first, folded away at the end."""
    lines: list[Line] = []
    for hold, case in survey.holds:
        days, is_ours = survey.days_since(hold.placed_at), hold.owner == "fixtrail"
        facts = f"Held by {'fixtrail' if is_ours else 'a maintainer'} for {counted(days, 'day')}"
        facts += f": {reason_to_hold(case)}." if is_ours and len(lines) < _LINES_OF_HOLDS else "."
        lines.append(replace(_line(case, facts), figures={"days": days}))
    ours = sum(hold.owner == "fixtrail" for hold, _ in survey.holds)
    title = f"Held open: {ours} by fixtrail, {len(lines) - ours} by maintainers"
    return replace(section_of("holds", title, lines, shown=_LINES_OF_HOLDS, numbered=MOST_THREADS), is_folded=True)


def _line(case: Case, facts: str) -> Line:
    step = "Settle it, or close it." if case.thread.state == "open" else "Reopen it, or leave it closed."
    return Line(case.thread.number, case.thread.title, facts, step)
