"""The earlier reports of a failure, and the reasons not to cite one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from bot.checks.fix_check import FixCheck, check_fix
from bot.checks.inquiry import Inquiry
from index.code.echoed_lines import echoes_line_of
from index.search.confidence import may_share_cause, with_named_fix
from index.search.generic import asserts_condition, has_several_endings, hidden_cause, is_about_the_input
from index.search.match import Match
from index.threads.model import Thread
from index.threads.references import find_references
from index.threads.resolution import NamedFix, Resolution
from signatures.facts import Frame

# "The same error was reported there" claims only what both texts show, so it needs this much less confidence.
_POINTER_MARGIN = 0.1
_MOST_ENDINGS_COMPARED = 30
_COMMAND = re.compile(r"`\s*((?:git|pip3?|conda|apt|apt-get|brew|export|cmake|make|python3?) [^`]+)`")
_WORD = re.compile(r"\w+")
_FEWEST_WORDS, _MOST_WORDS = 4, 12
_Subject = TypeVar("_Subject")


@dataclass(frozen=True)
class Repeat:
    """An earlier issue that shows the reporter's error."""

    inquiry: Inquiry
    match: Match
    resolution: Resolution
    recent: float
    """How recent the newest sure report of this error is. A bug that is still being reported is a live one."""
    is_contested: bool
    """This error has had several endings in the tracker."""
    is_known_to_them: bool
    """The reporter cites one of the reports of this error."""

    def shows(self, signal: str) -> bool:
        return signal in self.match.signals

    def reaches(self, margin: float = 0, *, with_fix: bool = False) -> bool:
        match = with_named_fix(self.match, self.recent) if with_fix else self.match
        return match.confidence >= self.inquiry.settings.diagnosis.confidence - margin

    @cached_property
    def original(self) -> Thread | None:
        """The matched issue, or the one that it duplicates."""
        return self.inquiry.knowledge.threads.get(self.resolution.number, self.inquiry.moment)

    @property
    def is_open(self) -> bool:
        return self.original is not None and self.original.state == "open"

    @property
    def was_tried(self) -> bool:
        """Whether the reporter's text has a command of the thread's answer, or quotes the answer itself."""
        words = self.resolution.advice.words if self.resolution.advice else ""
        pieces = (_WORD.findall(piece) for piece in [*_COMMAND.findall(words), words])
        own = " ".join(_WORD.findall(self.inquiry.question.text))
        return any(len(piece) >= _FEWEST_WORDS and " ".join(piece[:_MOST_WORDS]) in own for piece in pieces)

    @property
    def hides_other_cause(self) -> bool:
        failure = self.inquiry.report.failure
        theirs = hidden_cause(failure, self.original.body) if self.original else None
        return theirs is not None and theirs != hidden_cause(failure, self.inquiry.question.text)


@dataclass(frozen=True)
class EarlierFix:
    """A fix that somebody named in a repeat."""

    repeat: Repeat
    named: NamedFix

    @cached_property
    def check(self) -> FixCheck:
        return check_fix(self.repeat.inquiry, self.named.fix, self.named.source)

    @cached_property
    def changed(self) -> set[str]:
        inquiry = self.repeat.inquiry
        return inquiry.knowledge.changes.paths(self.named.fix, inquiry.moment) or set()

    @property
    def touches_traceback(self) -> bool:
        return not self.changed.isdisjoint(map(self.repeat.inquiry.knowledge.codebase.repository_path, self.frames))

    @property
    def is_elsewhere(self) -> bool:
        """Whether it changes only Python files, and none with the name of one in the traceback."""
        names = {path.rpartition("/")[2] for path in self.changed}
        passed = {frame.file.rpartition("/")[2] for frame in self.frames}
        return bool(names and passed) and all(name.endswith(".py") for name in names) and names.isdisjoint(passed)

    @property
    def frames(self) -> Sequence[Frame]:
        failure = self.repeat.inquiry.report.failure
        return failure.frames if failure else ()

    @property
    def is_in_the_log(self) -> bool:
        inquiry, commit = self.repeat.inquiry, self.check.fix and self.check.fix.commit
        history = inquiry.knowledge.codebase.history
        return bool(history and commit and commit in history and echoes_line_of(inquiry.question.text, history, commit))

    @property
    def may_be_in_the_build(self) -> bool:
        """Whether the traceback fits code from before the fix as well as from after it."""
        containment = self.check.fix.containment if self.check.fix else None
        return bool(self.repeat.inquiry.build.frames_matched and containment and containment.answer == "unknown")

    @property
    def precedes_the_match(self) -> bool:
        """Whether it was named before the matching comment was written."""
        inquiry, match = self.repeat.inquiry, self.repeat.match
        thread = inquiry.knowledge.threads.get(match.number, inquiry.moment) if match.comment_id else None
        comments = thread.comments if thread else ()
        return any(each.id == match.comment_id and self.named.source.created_at < each.created_at for each in comments)

    @property
    def shows_regression(self) -> bool:
        """Whether a build that has the fix fails on the same path through the fixed code, and not with another bug."""
        repeat, failure = self.repeat, self.repeat.inquiry.report.failure
        if repeat.shows("in_comment") or not (self.named.is_vouched_for or self.named.confirmed):
            return False
        if failure and not any(frame.language == "python" for frame in failure.frames):
            return asserts_condition(failure.message)
        is_placed = repeat.inquiry.build.agreement in ("agrees", "traceback-only")
        return repeat.shows("same_stack") and is_placed and self.touches_traceback


class Objection(NamedTuple, Generic[_Subject]):
    reason: str
    """For maintainers; it follows "#12 matches;"."""
    holds: Callable[[_Subject], bool]


_TO_ANY: list[Objection[Repeat]] = [
    Objection(
        "this error has had several endings here, so it has several causes",
        lambda repeat: repeat.is_contested and not repeat.shows("same_stack"),
    ),
    Objection(
        "a warning there gives the cause, and this log does not show it", lambda repeat: repeat.hides_other_cause
    ),
]
_TO_ANY_WITHOUT_FIX: list[Objection[Repeat]] = [
    Objection("the reporter cites a report of this error already", lambda repeat: repeat.is_known_to_them),
    Objection("the reporter wrote that one too", lambda repeat: repeat.shows("same_author")),
    Objection("only a comment there shows it, and the thread is about something else", lambda r: r.shows("in_comment")),
    Objection("the match is too weak to point to", lambda repeat: not repeat.reaches(_POINTER_MARGIN)),
    Objection(
        "the error is about each person's own model or input",
        lambda repeat: is_about_the_input(repeat.inquiry.report.failure) and not repeat.shows("same_site"),
    ),
    Objection("the report shows that they have tried what was advised there", lambda repeat: repeat.was_tried),
    *_TO_ANY,
]
TO_ADVICE: list[Objection[Repeat]] = [
    *_TO_ANY_WITHOUT_FIX,
    Objection("it ended with a fix, which does not help here", lambda repeat: repeat.resolution.ending == "fixed"),
    Objection(
        "its answer is about another person's model or input",
        lambda repeat: is_about_the_input(repeat.inquiry.report.failure) and not repeat.shows("same_stack"),
    ),
]
TO_FOLLOWING: list[Objection[Repeat]] = [
    *_TO_ANY_WITHOUT_FIX,
    Objection("it is closed, and settled nothing that can be passed on", lambda repeat: not repeat.is_open),
]
# These need no look at the code, so they are asked before the fixes are weighed against each other.
TO_NAMING: list[Objection[EarlierFix]] = [
    *(Objection[EarlierFix](each.reason, lambda fix, holds=each.holds: holds(fix.repeat)) for each in _TO_ANY),  # type: ignore[misc]
    Objection("the match is too weak to name its fix", lambda fix: not fix.repeat.reaches(with_fix=True)),
    Objection(
        "only a comment there shows it, and too faintly to claim the thread's fix",
        lambda fix: fix.repeat.shows("in_comment") and not fix.repeat.reaches(_POINTER_MARGIN),
    ),
    Objection("its fix was named before the comment that shows this error", lambda fix: fix.precedes_the_match),
]
TO_VERDICT: list[Objection[EarlierFix]] = [
    Objection(
        "only a comment there shows it, and the thread's fix changes other files",
        lambda fix: fix.repeat.shows("in_comment") and bool(fix.changed and fix.frames) and not fix.touches_traceback,
    ),
    Objection(
        "it came through another model or backend, and its fix is not in the shared code",
        lambda fix: fix.repeat.shows("other_setup") and not fix.touches_traceback,
    ),
    Objection(
        "only the message is the same, and its fix changes code that this traceback does not pass",
        lambda fix: not fix.repeat.shows("same_site") and fix.is_elsewhere,
    ),
    Objection(
        "the build may have its fix already, and this failure comes by another call path",
        lambda fix: fix.may_be_in_the_build and fix.repeat.shows("same_site") and not fix.repeat.shows("same_stack"),
    ),
    Objection(
        "the running code has its fix, and the match is too weak to call this a regression",
        lambda fix: fix.check.verdict == "has-fix" and not fix.shows_regression,
    ),
    Objection(
        "the log shows the line that its fix wrote failing, so the build has that fix",
        lambda fix: fix.check.verdict != "has-fix" and fix.is_in_the_log,
    ),
    Objection(
        "the reporter cites it already, and their build cannot be told",
        lambda fix: fix.check.verdict == "need-version" and fix.repeat.is_known_to_them,
    ),
]


def objection(table: Sequence[Objection[_Subject]], subject: _Subject) -> str | None:
    """The first reason in the table that holds."""
    return next((each.reason for each in table if each.holds(subject)), None)


def repeats_of(inquiry: Inquiry) -> list[Repeat]:
    """The earlier issues that could be cited for this failure, best first."""
    threshold, failure = inquiry.settings.diagnosis.confidence, inquiry.report.failure
    matches = [match for match in inquiry.similar.repeats if may_share_cause(match.signals)]
    sure = [match for match in matches if match.confidence >= threshold and "same_author" not in match.signals]
    recent = max((match.signals.get("recent", 0) for match in sure), default=0)
    matches = [match for match in matches if with_named_fix(match, recent).confidence >= threshold - _POINTER_MARGIN]
    if not matches or failure is None:
        return []
    reports = [each.number for each in inquiry.similar.repeats if each.comment_id is None][:_MOST_ENDINGS_COMPARED]
    resolutions = inquiry.knowledge.resolutions({*reports, *(match.number for match in matches)}, inquiry.moment)
    is_contested = has_several_endings(failure.message, [resolutions[each] for each in reports if each in resolutions])
    pairs = [(match, resolutions[match.number]) for match in matches if match.number in resolutions]
    pairs = [(match, resolution) for match, resolution in pairs if resolution.number not in inquiry.excluded]
    references = find_references(inquiry.question.text, inquiry.knowledge.repository.name)
    cited = {reference.number for reference in references if not reference.foreign}
    is_known = any(cited & {match.number, resolution.number} for match, resolution in pairs)
    return [Repeat(inquiry, match, resolution, recent, is_contested, is_known) for match, resolution in pairs]
