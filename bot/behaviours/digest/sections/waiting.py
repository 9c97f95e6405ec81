"""Issues where the next move is the maintainers'."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import islice

from bot.behaviours.digest.model import MOST_LINES, Line, Section, counted, section_of
from bot.behaviours.digest.survey import Survey
from bot.behaviours.stale.audit import stale_closures
from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.traces import closing_time
from bot.verdicts import LACKING_FIX
from index.threads.model import Thread

_FAIR_WAIT = timedelta(days=3)
_STILL_ASKING = timedelta(days=14)
_MOST_JUDGED = 500
_STEPS = {
    "unanswered": "Give it a first answer.",
    "replied": "Answer the reply.",
    "joined": "Answer the reply.",
    "hands-over": "Remind them, or reassign it.",
    "confirms-bug": "Find it an owner.",
    "open-fix": "Review the fix.",
    "proposes-fix": "Review the fix.",
    "reverted": "Land the fix again.",
    "has-fix": "Check whether the fix fell short.",
}


def waiting_on_maintainers(survey: Survey, listed: set[int]) -> Section:
    """Longest first. Issues where users have gone quiet only fill up a short list.

    Otherwise the same few from years ago would be the whole section, week after week.
    """
    with_fix = (key for key, diagnosis in survey.diagnoses.items() if diagnosis.verdict in LACKING_FIX)
    elsewhere = listed | {number for number, comment_id in with_fix if not comment_id}
    by_users = [t for t in survey.open_issues if t.number not in elsewhere and t.author not in survey.maintainers]
    lively = [thread for thread in by_users if _is_still_asking(survey, thread)]
    lines = list(_owed(survey, lively[:_MOST_JUDGED]))
    is_full = len(lines) >= MOST_LINES
    quiet = sorted((t for t in by_users if not _is_still_asking(survey, t)), key=lambda thread: thread.created_at)
    lines += islice(_owed(survey, quiet[:_MOST_JUDGED]), max(0, MOST_LINES - len(lines)))
    lines.sort(key=lambda line: (-line.figures["days"], line.number))
    section = section_of("waiting", "Waiting on maintainers", lines, numbered=0)
    if is_full and quiet:
        return replace(section, note="Only where a user wrote in the last two weeks; `fixtrail stale` lists all.")
    return section


def _owed(survey: Survey, threads: list[Thread]) -> Iterator[Line]:
    for thread in threads:
        turn = survey.turn_owed(thread)
        if turn and survey.moment - turn.since >= _FAIR_WAIT and kind_of(thread) in survey.settings.stale.kinds:
            yield _waiting(survey, thread, turn)


def unfit_closures(survey: Survey, listed: set[int]) -> Section:
    """What a stale bot closed this week all the same: before installation, in shadow mode, or past any remedy."""
    closed = [t for t in survey.changed_issues if t.state == "closed" and closing_time(t) >= survey.week.start]
    lines = []
    for closure in stale_closures(survey.knowledge, closed[:_MOST_JUDGED], survey.settings):
        thread, turn = closure.thread, closure.turn
        if turn.hold and thread.number not in listed and kind_of(thread) in survey.settings.stale.kinds:
            line = _waiting(survey, thread, turn)
            lines.append(replace(line, step="Reopen it, or say why it stays closed."))
    lines.sort(key=lambda line: -line.figures["days"])
    return section_of("closed-unfit", "Closed as stale while waiting on maintainers", lines, shown=3)


def _is_still_asking(survey: Survey, thread: Thread) -> bool:
    by_users = [c.created_at for c in thread.comments if not c.author.is_bot and c.author not in survey.maintainers]
    return survey.moment - max(by_users, default=thread.created_at) <= _STILL_ASKING


def _waiting(survey: Survey, thread: Thread, turn: Turn) -> Line:
    days = survey.days_since(turn.since)
    facts, step = f"{counted(days, 'day')}: {turn.reason}.", _STEPS.get(turn.ground, "Say where it stands.")
    return Line(thread.number, thread.title, facts, step, turn.comment_id, figures={"days": days})
