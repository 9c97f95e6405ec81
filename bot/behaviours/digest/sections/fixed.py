"""Open issues whose fix is out, or whose reporter says that it works."""

from datetime import datetime

from bot.behaviours.backlog.fixes import fix_name, release_date, settled_by_thread
from bot.behaviours.digest.model import Line, Section, section_of
from bot.behaviours.digest.survey import Survey
from index.threads.model import Thread

# Reading how a thread ended is the dearest step, and one that has long been silent was read in earlier weeks.
_MOST_READ = 400


def already_fixed(survey: Survey, listed: set[int]) -> Section:
    """The latest first, so that an issue which is left open on purpose drops out of the lines."""
    lively = {thread.number for thread in (*survey.open_issues[:_MOST_READ], *survey.changed_issues)}
    survey.read_endings(lively)
    dated = []
    for thread in survey.open_issues:
        found = (_by_thread(survey, thread) if thread.number in lively else None) or _by_diagnosis(survey, thread)
        if found and thread.number not in listed:
            dated.append(found)
    dated.sort(key=lambda pair: (pair[0], pair[1].number), reverse=True)
    return section_of("fixed", "Can be closed", (line for _, line in dated), shown=3)


def _by_thread(survey: Survey, thread: Thread) -> tuple[datetime, Line] | None:
    settled = settled_by_thread(survey, thread)
    if settled is None:
        return None
    step = "Close it, if a release has that." if settled.fix and not settled.fix.first_release else "Close it."
    return settled.since, Line(thread.number, thread.title, settled.facts, step, settled.comment_id)


def _by_diagnosis(survey: Survey, thread: Thread) -> tuple[datetime, Line] | None:
    diagnosis = survey.diagnoses.get((thread.number, 0))
    if not (diagnosis and diagnosis.verdict in ("upgrade", "wrong-install") and diagnosis.fix):
        return None
    fix, basis = diagnosis.fix, diagnosis.basis
    like = f"Same failure as #{basis.number}, fixed" if basis and basis.kind == "issue" else "Fixed"
    facts = f"{like}{_by(fix.pulls, fix.commit)} in {fix.first_release or 'a later build'}; they run older code."
    since = max(thread.created_at, release_date(survey, fix.first_release) or thread.created_at)
    return since, Line(thread.number, thread.title, facts, "Close it, asking them to upgrade.")


def _by(pulls: tuple[int, ...], commit: str | None) -> str:
    return f" by {fix_name(pulls, commit)}" if pulls or commit else ""
