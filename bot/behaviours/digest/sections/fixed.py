"""Open issues whose fix is out."""

from datetime import datetime

from bot.behaviours.digest.model import Line, Section, ago, section_of
from bot.behaviours.digest.sections.fixes import fix_name, merged_fixes
from bot.behaviours.digest.survey import Survey
from bot.behaviours.stale.kinds import kind_of
from index.threads.model import Thread

# Reading how a thread ended is the dearest step, and one that has long been silent was read in earlier weeks.
_MOST_READ = 400


def already_fixed(survey: Survey, listed: set[int]) -> Section:
    """The latest first, so that an issue which is left open on purpose drops out of the lines."""
    lively = {thread.number for thread in (*survey.open_issues[:_MOST_READ], *survey.changed_issues)}
    dated = []
    for thread in survey.open_issues:
        found = (_by_thread(survey, thread) if thread.number in lively else None) or _by_diagnosis(survey, thread)
        if found and thread.number not in listed:
            dated.append(found)
    dated.sort(key=lambda pair: (pair[0], pair[1].number), reverse=True)
    return section_of("fixed", "Fixed, and still open", (line for _, line in dated), shown=3)


def _by_thread(survey: Survey, thread: Thread) -> tuple[datetime, Line] | None:
    fixes = merged_fixes(survey, thread.number)
    if not fixes or (survey.releases and not all(fix.first_release for fix in fixes)):
        return None
    fix = fixes[0]
    fixed_at = max(fix.named_at, fix.merged_at or fix.named_at)
    if _has_doubt(survey, thread, fixed_at):
        return None
    if fix.first_release:
        facts = f"Fixed{_by(fix.pulls, fix.commit)} in {fix.first_release}."
        since = max(fixed_at, _date_of(survey, fix.first_release) or fixed_at)
        return since, Line(thread.number, thread.title, facts, "Close it.")
    facts = f"Fixed{_by(fix.pulls, fix.commit)}, merged {ago(survey.days_since(fix.merged_at or fixed_at))}."
    return fixed_at, Line(thread.number, thread.title, facts, "Close it, if a release has that.")


def _by_diagnosis(survey: Survey, thread: Thread) -> tuple[datetime, Line] | None:
    diagnosis = survey.diagnoses.get((thread.number, 0))
    if not (diagnosis and diagnosis.verdict in ("upgrade", "wrong-install") and diagnosis.fix and diagnosis.basis):
        return None
    fix, basis = diagnosis.fix, diagnosis.basis
    like = f"Same failure as #{basis.number}, fixed" if basis.kind == "issue" else "Fixed"
    facts = f"{like}{_by(fix.pulls, fix.commit)} in {fix.first_release or 'a later build'}; they run older code."
    since = max(thread.created_at, _date_of(survey, fix.first_release) or thread.created_at)
    return since, Line(thread.number, thread.title, facts, "Close it, asking them to upgrade.")


def _by(pulls: tuple[int, ...], commit: str | None) -> str:
    return f" by {fix_name(pulls, commit)}" if pulls or commit else ""


def _has_doubt(survey: Survey, thread: Thread, fixed_at: datetime) -> bool:
    """Whether it was reopened after the fix, somebody has since asked for more, or it is not one user's bug.

    Plans and announcements name many changes, and none of those ends them.
    """
    if thread.author in survey.maintainers or kind_of(thread) == "feature":
        return True
    if any(event.kind == "reopened" and event.created_at > fixed_at for event in thread.events):
        return True
    has_gone_on = any(not c.author.is_bot and c.created_at > fixed_at for c in thread.comments)
    return has_gone_on and survey.turn_owed(thread) is not None


def _date_of(survey: Survey, version: str | None) -> datetime | None:
    return next((release.date for release in survey.releases if release.version == version), None)
