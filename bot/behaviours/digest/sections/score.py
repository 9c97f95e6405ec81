"""How fixtrail did: its comments, those confirmed or marked wrong, and the fixes that it missed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice, pairwise

from bot.behaviours.backlog.fixes import merged_fixes
from bot.behaviours.digest.model import Line, Section, counted, references, section_of
from bot.behaviours.digest.survey import Survey
from bot.behaviours.follow.plan import COMMENT
from bot.behaviours.follow.store import DiagnosisStore
from bot.behaviours.stale.traces import is_ours
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.outbox.audit_log import AuditLine, AuditLog
from index.threads.model import Thread
from index.threads.statements import read_statement

_MOST_REPLAYED = 50


@dataclass(frozen=True, slots=True)
class _Said:
    """What fixtrail made of an issue."""

    cited: frozenset[int]
    release: str | None
    is_withheld: bool = False


def own_score(survey: Survey, _listed: set[int]) -> Section:
    trail = AuditLog(survey.knowledge.database, survey.knowledge.repository.id)
    replayed = cache(partial(_replayed, survey))
    has_run = survey.store.has_diagnosed(survey.moment)
    if has_run:
        written = [line for line in trail.lines(since=survey.week.start, until=survey.moment) if _is_comment(line)]
        commented, is_real = [line.number for line in written], all(line.outcome == "done" for line in written)
    else:
        commented, is_real = _would_have_commented(survey, replayed), False
    confirmed, missed = [], []
    for thread in islice((each for each in survey.changed_issues if _may_tell(survey, each)), _MOST_REPLAYED):
        said = _stored(survey, thread) if has_run else replayed(thread.number)
        if said and said.cited and not said.is_withheld and _is_confirmed(survey, thread, said):
            confirmed.append(thread.number)
        elif said and _has_missed_fix(survey, thread, said):
            missed.append(thread.number)
    wrong = _marked_wrong(survey)
    figures = {
        counted(len(commented), "comment") + ("" if is_real else " that it would have posted"): commented,
        f"{len(confirmed)} confirmed": confirmed,
        f"{len(wrong)} marked wrong": [line.number for line in wrong],
        f"{counted(len(missed), 'fix', 'fixes')} missed": missed,
    }
    section = section_of("score", "How fixtrail did", wrong, shown=3)
    if not any(figures.values()):
        return section
    # A zero is news about a bot that is at work, and none about one that never ran.
    shown = [_with_links(words, numbers) for words, numbers in figures.items() if numbers or has_run]
    counts = dict(zip(("comments", "confirmed", "wrong", "missed"), map(len, figures.values()), strict=True))
    return replace(section, note=", ".join(shown) + ".", figures=counts)


def _with_links(words: str, numbers: list[int]) -> str:
    return f"{words} ({references(numbers)})" if numbers else words


def _is_comment(line: AuditLine) -> bool:
    return line.purpose == COMMENT and line.outcome in ("done", "shadow") and line.summary == "post a comment"


def _would_have_commented(survey: Survey, replayed: Callable[[int], _Said | None]) -> list[int]:
    """A report without a failure never gets a comment, and need not be diagnosed a second time to learn that."""
    failing = {report.number for report in survey.failure_reports}
    numbers = [thread.number for thread in survey.new_issues if thread.number in failing]
    numbers = survey.limited(lambda limit: numbers[:limit], _MOST_REPLAYED, "failures for its own score")
    return [number for number in numbers if (said := replayed(number)) and said.cited]


def _may_tell(survey: Survey, thread: Thread) -> bool:
    """Whether the week brought an ending to compare the diagnosis with, or the reporter's word on it."""
    own = survey.knowledge.resolution(thread.number, survey.moment, follow_duplicates=False)
    has_ended = (
        own and own.ending in ("fixed", "duplicate") and own.source and own.source.created_at >= survey.week.start
    )
    return bool(has_ended) or _reporter_confirms(survey, thread)


def _stored(survey: Survey, thread: Thread) -> _Said | None:
    stored = DiagnosisStore(survey.knowledge.database, survey.knowledge.repository.id).get(thread.number)
    if stored is None or stored.created_at > survey.moment:
        return None
    return _Said(stored.cited, stored.first_release, stored.withheld is not None)


def _replayed(survey: Survey, number: int) -> _Said | None:
    (thread,) = survey.threads([number])
    if thread.author in survey.maintainers and not survey.settings.diagnosis.maintainers_issues:
        return None
    filed = thread.created_at
    diagnosis = diagnose(
        survey.knowledge, question_about(survey.knowledge, thread.as_of(filed)), survey.settings, filed
    )
    cited = diagnosis.cited if diagnosis.comment else set()
    return _Said(frozenset(cited), diagnosis.fix.first_release if diagnosis.fix else None)


def _is_confirmed(survey: Survey, thread: Thread, said: _Said) -> bool:
    if any(c.kind == "wrong" for c in survey.knowledge.corrections.about(thread.number, survey.moment)):
        return False
    resolution = survey.resolution(thread.number)
    fixes = [named.fix for named in resolution.fixes] if resolution else []
    named = {number for fix in fixes for number in fix.pulls}
    named |= {resolution.number, *resolution.duplicates} - {thread.number} if resolution else set()
    same_release = said.release is not None and any(fix.version == said.release for fix in fixes)
    return bool(named & said.cited) or same_release or _reporter_confirms(survey, thread)


def _reporter_confirms(survey: Survey, thread: Thread) -> bool:
    """Only straight after fixtrail's comment: after anybody else's, the thanks are theirs."""
    knowledge = survey.knowledge
    for before, comment in pairwise(thread.comments):
        is_reply = is_ours(before.author, before.body, COMMENT) and comment.author.login == thread.author.login
        if is_reply and comment.created_at >= survey.week.start:
            flags = read_statement(comment.body, knowledge.repository.name, knowledge.package).flags
            return "confirms" in flags and "still_failing" not in flags
    return False


def _has_missed_fix(survey: Survey, thread: Thread, said: _Said) -> bool:
    """Only a fix that was there to be found when the issue was filed."""
    earlier = [
        fix for fix in merged_fixes(survey, thread.number) if (fix.merged_at or fix.named_at) < thread.created_at
    ]
    return bool(earlier) and all(said.cited.isdisjoint(fix.pulls) for fix in earlier)


def _marked_wrong(survey: Survey) -> list[Line]:
    """One `/fixtrail wrong` is stored once for each thread that the comment cited."""
    marks = [c for c in survey.knowledge.corrections.all(survey.moment) if c.created_at >= survey.week.start]
    latest = {mark.number: mark for mark in marks if mark.kind == "wrong"}
    lines = []
    for thread in survey.threads(list(latest)):
        mark = latest[thread.number]
        facts = f"Marked wrong by {'a maintainer' if mark.by_maintainer else 'the reporter'}."
        step = "If you know the fix, say `/fixtrail fixed-by` there."
        lines.append(Line(thread.number, thread.title, facts, step, mark.comment_id))
    return lines
