"""Failures that are new or growing since the last release."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.behaviours.backlog.fixes import fix_name, merged_fixes
from bot.behaviours.digest.failures import FailureGroup
from bot.behaviours.digest.model import Line, Section, people, references, section_of
from bot.behaviours.digest.survey import HISTORY_WEEKS, Survey
from bot.behaviours.digest.week import WEEK
from index.store.activity import FailureReport

_PEOPLE_FOR_NEW = 2
_PEOPLE_FOR_GROWING = 3
_GROWTH = 3
_RECENT_WEEKS = 4
_OLDEST_RELEASE = timedelta(weeks=12)


@dataclass(frozen=True, slots=True)
class _Period:
    start: datetime
    words: str
    release: str | None = None


def rising_failures(survey: Survey, _listed: set[int]) -> Section:
    """Only those that somebody reported this week: the others were in an earlier digest."""
    periods = _periods(survey)
    lines = []
    for group in survey.failures:
        if group.since(survey.week.start) and (rises := _rises(survey, group, periods)):
            lines.append(max(rises, key=lambda line: line.figures["people"]))
    return section_of("rising", "New and growing failures", sorted(lines, key=lambda line: -line.figures["people"]))


def _periods(survey: Survey) -> list[_Period]:
    """Newest first. A release made during the week must not hide what the one before it broke."""
    periods = []
    for release in reversed(survey.releases):
        if release.date is None or survey.moment - release.date > _OLDEST_RELEASE:
            break
        periods.append(_Period(release.date, f"since {release.version}", release.version))
        if release.date <= survey.week.start:
            return periods
    return [*periods, _Period(survey.week.earlier(_RECENT_WEEKS - 1).start, "in four weeks")]


def _rises(survey: Survey, group: FailureGroup, periods: list[_Period]) -> list[Line]:
    lines = []
    for period in periods:
        recent = group.since(period.start)
        before = len(group.reports) - len(recent)
        earlier_span = period.start - survey.week.earlier(HISTORY_WEEKS - 1).start
        expected = before * (max(survey.moment - period.start, WEEK) / earlier_span)
        numbers = list(dict.fromkeys(report.number for report in recent))
        # One "me too" under a report is no trend.
        enough = _PEOPLE_FOR_GROWING if before or len(numbers) == 1 else _PEOPLE_FOR_NEW
        if len(recent) < max(enough, _GROWTH * expected):
            continue
        if all(thread.state == "closed" for thread in survey.threads(numbers)) and not _goes_on(survey, recent):
            continue
        facts = f"{'Growing' if before else 'New'}: {people(len(recent))} {period.words}"
        facts += f", against {before} in the {earlier_span // WEEK} weeks before" if before else ""
        facts += f"; also in {references(numbers[1:])}." if numbers[1:] else "."
        first, figures = recent[0], {"people": len(recent), "people_before": before}
        step = _step(survey, numbers, period)
        lines.append(Line(first.number, group.error, facts, step, first.comment_id or None, True, figures))
    return lines


def _goes_on(survey: Survey, reports: list[FailureReport]) -> bool:
    """Whether somebody met the failure after the last of its issues was closed."""
    closings = [thread.closed_at for thread in survey.threads([r.number for r in reports]) if thread.closed_at]
    return not closings or max(report.created_at for report in reports) > max(closings)


def _step(survey: Survey, numbers: list[int], period: _Period) -> str:
    fixes = (fix for number in numbers[:5] for fix in merged_fixes(survey, number))
    if fix := next((fix for fix in fixes if (fix.merged_at or fix.named_at) >= period.start), None):
        name = fix_name(fix.pulls, fix.commit)
        return f"Release {name}." if fix.is_unreleased else f"Point them to {fix.first_release or name}."
    for diagnosis in filter(None, (survey.diagnoses.get((number, 0)) for number in numbers)):
        if (found := diagnosis.fix) and diagnosis.verdict in ("upgrade", "unreleased"):
            name = fix_name(found.pulls, found.commit)
            return (
                f"Point them to {found.first_release}, which has {name}." if found.first_release else f"Release {name}."
            )
    if closed := [thread.number for thread in survey.threads(numbers) if thread.state_reason == "completed"]:
        return f"See whether what closed {references(closed[:1])} ends the others."
    return f"Look for the cause in {period.release}." if period.release else "Look for a common cause."
