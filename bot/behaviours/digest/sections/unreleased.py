"""Merged fixes that people are waiting to see released."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.behaviours.backlog.fixes import fix_name, merged_fixes
from bot.behaviours.digest.model import Line, Section, ago, people, references, section_of
from bot.behaviours.digest.survey import Survey
from index.threads.model import Thread

# A release is often cut from a branch, and so lacks fixes that were merged before its date.
_BRANCH_TIME = timedelta(days=60)


@dataclass(slots=True)
class _Awaited:
    pulls: tuple[int, ...]
    commit: str | None
    merged_at: datetime | None
    issues: dict[int, Thread] = field(default_factory=dict)
    waiting: set[str] = field(default_factory=set)


def awaited_fixes(survey: Survey, _listed: set[int]) -> Section:
    """Most awaited first. Without any release, there is none to wait for."""
    awaited = [fix for fix in _awaited(survey) if fix.waiting] if survey.releases else []
    awaited.sort(key=lambda fix: (-len(fix.waiting), fix.merged_at or survey.moment))
    return section_of("unreleased", "Fixes awaiting a release", (_line(survey, fix) for fix in awaited))


def _awaited(survey: Survey) -> list[_Awaited]:
    found: dict[object, _Awaited] = {}

    def add(fix: _Awaited, thread: Thread, waiting: set[str]) -> None:
        fix = found.setdefault(fix.pulls[:1] or fix.commit, fix)
        fix.issues[thread.number] = thread
        fix.waiting |= waiting

    since = (survey.releases[-1].date or survey.moment) - _BRANCH_TIME
    changed = survey.changed_since(since, "issues that may await a release")
    survey.read_endings(thread.number for thread in changed)
    for thread in changed:
        if fix := next((fix for fix in merged_fixes(survey, thread.number) if fix.is_unreleased), None):
            add(_Awaited(fix.pulls, fix.commit, fix.merged_at), thread, _users(survey, thread, fix.pulls))
    for (number, comment_id), diagnosis in survey.diagnoses.items():
        found_fix, issue = diagnosis.fix, survey.thread(number)
        if diagnosis.verdict == "unreleased" and found_fix and issue:
            pasters = {comment.author.login for comment in issue.comments if comment.id == comment_id}
            waiting = pasters or _users(survey, issue, found_fix.pulls)
            add(_Awaited(found_fix.pulls, found_fix.commit, found_fix.merged_at), issue, waiting)
    return list(found.values())


def _users(survey: Survey, thread: Thread, pulls: tuple[int, ...]) -> set[str]:
    """The reporter and whoever joined in, but not the maintainers, nor who wrote the fix."""
    return survey.users_in(thread) - {pull.author.login for pull in survey.threads(list(pulls))}


def _line(survey: Survey, fix: _Awaited) -> Line:
    issues = sorted(fix.issues)
    subject = next(iter(survey.threads(list(fix.pulls))), None) or fix.issues[issues[0]]
    others = [number for number in issues if number != subject.number]
    facts = f"{people(len(fix.waiting))} waiting"
    if others:
        facts += f"{' in' if subject.kind == 'pull' else ', also in'} {references(others)}"
    if fix.merged_at:
        facts += f"; merged {ago(survey.days_since(fix.merged_at))}"
    step = f"Release {'it' if subject.kind == 'pull' else fix_name(fix.pulls, fix.commit)}."
    return Line(subject.number, subject.title, f"{facts}.", step, figures={"people": len(fix.waiting)})
