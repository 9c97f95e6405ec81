"""Frequent failures that no fix will end, and that have no stock reply yet."""

from bot.behaviours.digest.failures import FailureGroup, group_failures, one_each
from bot.behaviours.digest.model import Line, Section, people, references, section_of
from bot.behaviours.digest.survey import Survey
from bot.settings.failure_kinds import FAILURE_KINDS, error_matches
from bot.settings.file import SETTINGS_PATH

_WEEKS = 12
_FREQUENT = 4
_ISSUES_ASKED = 10


def stock_replies(survey: Survey, _listed: set[int]) -> Section:
    answered = [p for name, reply in survey.settings.replies.items() for p in reply.match or FAILURE_KINDS[name]]
    start = survey.week.earlier(_WEEKS - 1).start
    rest = [
        r for r in survey.failure_reports if r.created_at >= start and not error_matches(r.profile["error"], answered)
    ]
    lines = []
    for kind, patterns in FAILURE_KINDS.items():
        of_kind = [report for report in rest if error_matches(report.profile["error"], patterns)]
        rest = [report for report in rest if not error_matches(report.profile["error"], patterns)]
        if _is_frequent(survey, group := one_each(of_kind)):
            lines.append(_line(group, kind, f"Write `replies.{kind}` in `{SETTINGS_PATH}`."))
    for group in group_failures(rest):
        if _is_frequent(survey, group) and _is_settled_by_answers(survey, group):
            lines.append(_line(group, group.error, f"Add a reply that matches it to `{SETTINGS_PATH}`."))
    lines.sort(key=lambda line: -line.figures["people"])
    return section_of("replies", "Worth a stock reply", lines, shown=3)


def _is_frequent(survey: Survey, group: FailureGroup) -> bool:
    """In separate issues, since a stock reply goes to those, and once more this week."""
    return len(group.numbers) >= _FREQUENT and bool(group.since(survey.week.start))


def _is_settled_by_answers(survey: Survey, group: FailureGroup) -> bool:
    endings = [found.ending for number in group.numbers[:_ISSUES_ASKED] if (found := survey.resolution(number))]
    return "fixed" not in endings and not {"answered", "workaround", "upstream"}.isdisjoint(endings)


def _line(group: FailureGroup, name: str, step: str) -> Line:
    latest, count = group.reports[-1], len(group.reports)
    others = references(number for number in reversed(group.numbers) if number != latest.number)
    facts = f"{people(count)} in {_WEEKS} weeks; also in {others}."
    return Line(latest.number, name, facts, step, latest.comment_id or None, True, {"people": count})
