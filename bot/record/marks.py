"""People's marks on comments, and the checks that have gone quiet because of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from bot.outbox.outbox import Outbox
from bot.record.store import LIVE, RecordedComment, RecordStore
from bot.settings.repository import RepositorySettings
from index.knowledge import Knowledge
from index.threads.model import Correction, Thread

Mark = Literal["right", "wrong"]
WRONG_MARKS, OF_THE_LAST = 3, 5
"""A check goes quiet once maintainers have marked that many of its last marked comments wrong."""
NOTICE = "quiet-check"
"""The outbox purpose of the issue that tells of a quiet check. Its subject begins with the check's name."""
IN_THE_PAGES = "admin"
"""Who gave a mark with a click."""
_TURNED_ON = "turn-on"
_NEVER = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True, slots=True)
class QuietCheck:
    check: str
    since: datetime
    marked_wrong: tuple[int, ...]
    """The issues, as far as they are known here."""
    turned_on_at: datetime
    """When it was last turned on again. Earlier marks no longer count."""
    notice: int | None = None
    """The issue that tells of it."""


def marks_on(comments: Sequence[RecordedComment], corrections: Iterable[Correction]) -> dict[str, Correction]:
    """Map the id of each marked comment to the mark that counts: a maintainer's before a reporter's, and the latest."""
    by_issue = defaultdict(list)
    for comment in comments:
        by_issue[comment.number, comment.origin == "replay"].append(comment)
    marks: dict[str, Correction] = {}
    for mark in sorted(corrections, key=lambda each: (each.by_maintainer, each.created_at)):
        for is_replay in (False, True) if mark.kind in ("right", "wrong") else ():
            marks |= {comment.id: mark for comment in _meant_by(mark, by_issue[mark.number, is_replay])}
    return marks


def _meant_by(mark: Correction, on_issue: Sequence[RecordedComment]) -> list[RecordedComment]:
    """A mark that names no finding is about the latest comment before it."""
    if mark.subject:
        return [each for each in on_issue if mark.subject in each.claim.keys]
    earlier = [each for each in on_issue if each.claim.made_at.replace(microsecond=0) <= mark.created_at]
    return sorted(earlier or on_issue, key=lambda each: each.claim.made_at)[-1:]


def set_mark(knowledge: Knowledge, comment: RecordedComment, mark: Mark | None) -> None:
    """Store a click in place of any earlier one. `wrong` has the effect of a maintainer's `/fixtrail wrong`."""
    for each in knowledge.corrections.about(comment.number):
        if each.comment_id is None and each.kind in ("right", "wrong") and _meant_by(each, [comment]):
            knowledge.corrections.remove(each)
    now = datetime.now(UTC)
    for key in (comment.claim.keys or [""]) if mark else ():
        knowledge.corrections.add(Correction(comment.number, str(mark), key, IN_THE_PAGES, True, now))


def turn_on(knowledge: Knowledge, check: str) -> None:
    knowledge.corrections.add(Correction(0, _TURNED_ON, check, IN_THE_PAGES, True, datetime.now(UTC)))


def quiet_checks(knowledge: Knowledge, moment: datetime | None = None) -> list[QuietCheck]:
    """A check is quiet by its marks, or while its notice stands: a run with no cache may see only the notice."""
    corrections = [each for each in knowledge.corrections.all(moment) if each.by_maintainer]
    marks, notices = _marks_by_check(knowledge, corrections), _latest_notices(knowledge, moment)
    found = []
    for check in sorted({*marks, *notices}):
        notice = notices.get(check)
        clicks = [each.created_at for each in corrections if (each.kind, each.subject) == (_TURNED_ON, check)]
        closings = [notice.closed_at] if notice and notice.closed_at and _is_closed_by_a_person(notice) else []
        turned_on_at = max([_NEVER, *clicks, *closings])
        standing = notice if notice and not closings and notice.created_at > turned_on_at else None
        wrong = _run_of_wrong_marks([each for each in marks.get(check, ()) if each.created_at > turned_on_at])
        if began := [each.created_at for each in (*wrong[-1:], standing) if each]:
            numbers = tuple(each.number for each in wrong)
            found.append(QuietCheck(check, min(began), numbers, turned_on_at, standing.number if standing else None))
    return found


def without_quiet_checks(knowledge: Knowledge, settings: RepositorySettings, number: int | None) -> RepositorySettings:
    """Return the settings with the quiet checks off, except one whose comment stands on this issue.

    In shadow mode every check speaks, so that the record goes on learning about it.
    """
    if settings.mode == "shadow" or not (quiet := {each.check for each in quiet_checks(knowledge)}):
        return settings
    posted = RecordStore(knowledge).said(["posted"], [number or 0])
    marks = marks_on(posted, knowledge.corrections.about(number or 0))
    quiet -= {each.claim.check for each in posted if each.id not in marks or marks[each.id].kind == "right"}
    checks = settings.diagnosis.checks | dict.fromkeys(quiet, False)
    return settings.model_copy(update={"diagnosis": settings.diagnosis.model_copy(update={"checks": checks})})


def _marks_by_check(knowledge: Knowledge, corrections: Sequence[Correction]) -> dict[str, list[Correction]]:
    """Return one mark an issue, oldest first."""
    numbers = {each.number for each in corrections if each.kind in ("right", "wrong")}
    comments = RecordStore(knowledge).said([*LIVE, "replay"], numbers) if numbers else []
    marks = marks_on(comments, corrections)
    by_check: dict[str, dict[int, Correction]] = defaultdict(dict)
    for comment in (each for each in comments if each.id in marks):
        by_check[comment.claim.check].setdefault(comment.number, marks[comment.id])
    return {check: sorted(found.values(), key=lambda each: each.created_at) for check, found in by_check.items()}


def _run_of_wrong_marks(marks: Sequence[Correction]) -> list[Correction]:
    for end in range(1, len(marks) + 1):
        if len(wrong := [each for each in marks[:end][-OF_THE_LAST:] if each.kind == "wrong"]) >= WRONG_MARKS:
            return wrong
    return []


def _latest_notices(knowledge: Knowledge, moment: datetime | None) -> dict[str, Thread]:
    entries = Outbox(knowledge.database, knowledge.repository.id).entries(0, purpose=NOTICE)
    checks = {entry.github_id: entry.action.subject.split()[0] for entry in entries if entry.github_id}
    return {checks[notice.number]: notice for notice in knowledge.threads.each(sorted(checks), moment)}


def _is_closed_by_a_person(notice: Thread) -> bool:
    """A stale bot must not turn a check on."""
    closings = [event for event in notice.events if event.kind == "closed"]
    return not (closings and closings[-1].actor.is_bot)
