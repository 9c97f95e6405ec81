"""Issues where the next move is the maintainers'."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from bot.behaviours.backlog.snapshot import NO_COMMENTS
from bot.behaviours.backlog.steps import person_for, step_for
from bot.behaviours.digest.model import MOST_LINES, MOST_NUMBERS, Line, Section, counted, section_of
from bot.behaviours.digest.survey import Survey
from bot.behaviours.stale.audit import stale_closures
from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.traces import closing_time
from bot.verdicts import LACKING_FIX
from index.threads.model import Thread

_FAIR_WAIT = timedelta(days=3)
_STILL_ASKING = timedelta(days=14)
_MOST_JUDGED = 300
_OLD_DAYS = 30


def waiting_on_maintainers(survey: Survey, listed: set[int]) -> Section:
    """Issues where users have gone quiet are all counted, but only fill up a short list."""
    with_fix = (key for key, diagnosis in survey.diagnoses.items() if diagnosis.verdict in LACKING_FIX)
    elsewhere = listed | {number for number, comment_id in with_fix if not comment_id}
    by_users = [t for t in survey.open_issues if t.number not in elsewhere and t.author not in survey.maintainers]
    lively = [thread for thread in by_users if _is_still_asking(survey, thread)]
    quiet = sorted((t for t in by_users if not _is_still_asking(survey, t)), key=lambda thread: thread.created_at)
    if (unread := len(lively[_MOST_JUDGED:]) + len(quiet[_MOST_JUDGED:])) > 0:
        survey.limits.append(f"{len(by_users) - unread:,} of {len(by_users):,} open issues for whose turn it is")
    lines, rest = list(_owed(survey, lively[:_MOST_JUDGED])), list(_owed(survey, quiet[:_MOST_JUDGED]))
    room = max(0, MOST_LINES - len(lines))
    section = replace(_in_rotation(survey, lines + rest[:room]), total=len(lines) + len(rest))
    return replace(section, note=NO_COMMENTS) if section.total and survey.lacks_comments else section


def _in_rotation(survey: Survey, lines: list[Line]) -> Section:
    """This month's, longest first; then the older ones in turn. Every third week, those go by number alone."""
    lines.sort(key=lambda line: (-line.figures["days"], line.number))
    old = deque(line for line in lines if line.figures["days"] > _OLD_DAYS)
    old.rotate(-MOST_LINES * (survey.week.first_day.toordinal() // 7))
    ordered = [*lines[len(old) :], *old]
    resting = {line.number for line in old if line.figures["days"] // 7 % 3 == 0}
    shown = [line for line in ordered if line.number not in resting][:MOST_LINES]
    shown.sort(key=lambda line: (line.figures["days"] > _OLD_DAYS, -line.figures["days"]))
    more = tuple(line.number for line in ordered if line not in shown)[:MOST_NUMBERS]
    return Section("waiting", "Waiting on maintainers", tuple(shown), more, len(lines))


def _owed(survey: Survey, threads: list[Thread]) -> Iterator[Line]:
    for thread in threads:
        turn = survey.turn_owed(thread, survey.conclusions.of_issue)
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
    if survey.lacks_comments:
        return Line(
            thread.number, thread.title, f"Open for {counted(days, 'day')}.", "Look at it.", figures={"days": days}
        )
    person, step = person_for(survey, thread, turn), step_for(turn)
    facts = f"{counted(days, 'day')}: {turn.reason}." + (f" It is with `{person}`." if person else "")
    return Line(thread.number, thread.title, facts, step, turn.comment_id, figures={"days": days}, person=person)
