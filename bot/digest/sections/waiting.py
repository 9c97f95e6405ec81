"""Issues where the next move is the maintainers'."""

from dataclasses import replace
from datetime import timedelta

from bot.digest.model import MOST_LINES, Line, Section, counted, section_of
from bot.digest.survey import Survey
from bot.stale.audit import stale_closures
from bot.stale.conversation import Turn
from bot.stale.kinds import kind_of
from bot.stale.traces import closing_time
from index.threads.model import Thread

_FAIR_WAIT = timedelta(days=3)
_STILL_ASKING = timedelta(days=14)
_MOST_CLOSURES = 100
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
    """Longest first. Where there are too many, the lines go to those where a user has lately asked again.

    Otherwise the same few from years ago would fill the section every week.
    """
    owed = []
    for thread in survey.open_issues:
        turn = None if thread.number in listed or thread.author in survey.maintainers else survey.turn_owed(thread)
        if turn and survey.moment - turn.since >= _FAIR_WAIT and kind_of(thread) in survey.settings.stale.kinds:
            owed.append((thread, turn))
    owed.sort(key=lambda pair: (pair[1].since, pair[0].number))
    chosen = sorted(owed, key=lambda pair: not _is_still_asking(survey, pair[0]))[:MOST_LINES]
    chosen.sort(key=lambda pair: (pair[1].since, pair[0].number))
    lines = tuple(_waiting(survey, thread, turn) for thread, turn in chosen)
    return Section("waiting", "Waiting on maintainers", lines, total=len(owed))


def unfit_closures(survey: Survey, listed: set[int]) -> Section:
    """What a stale bot closed this week all the same: before installation, in shadow mode, or past any remedy."""
    closed = [t for t in survey.changed_issues if t.state == "closed" and closing_time(t) >= survey.week.start]
    lines = []
    for closure in stale_closures(survey.knowledge, closed[:_MOST_CLOSURES], survey.settings):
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
