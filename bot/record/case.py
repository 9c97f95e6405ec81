"""Reads a recorded comment's thread, and the threads that it cites, for what people said and how they ended."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cached_property

from bot.record.remedies import Vocabulary
from bot.record.store import LIVE, RecordedComment, RecordStore
from bot.verdicts import VERDICTS
from index.knowledge import Knowledge
from index.store.documents import DocumentKey
from index.threads.conversation import Remark, remarks
from index.threads.model import Comment, Correction, Thread
from index.threads.phrases import normalised
from index.threads.resolution import NamedFix, Resolution
from index.threads.speech import without_quotes

COMMENTS_ON_TOPIC = 10
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？\n]")


class Tracker:
    """What the comments of one record share: the tracker as it stood at one moment, each ending read once."""

    def __init__(self, knowledge: Knowledge, moment: datetime | None) -> None:
        self.knowledge, self.moment = knowledge, moment
        self.maintainers = knowledge.maintainers(moment)
        self.vocabulary = Vocabulary(knowledge)
        self.threads: dict[int, Thread] = {}
        self._endings: dict[int, Resolution | None] = {}

    def read(self, numbers: Iterable[int]) -> None:
        """Load these threads and their endings. Many at once take far fewer queries than each alone."""
        if unread := sorted(set(numbers) - set(self._endings)):
            found = self.knowledge.resolutions(unread, self.moment, follow_duplicates=False)
            self._endings |= dict.fromkeys(unread) | found
            self.threads |= self.knowledge.threads.get_many(unread, self.moment)

    def ending(self, number: int) -> Resolution | None:
        self.read([number])
        return self._endings[number]

    def with_originals(self, number: int) -> list[Resolution]:
        """Return the thread's ending, then that of each issue that it is in turn a duplicate of."""
        chain: list[Resolution] = []
        while number and all(each.number != number for each in chain) and (ending := self.ending(number)):
            chain.append(ending)
            number = ending.duplicate_of or 0
        return chain

    def cited_on(self, number: int) -> set[int]:
        """Return what fixtrail's own comments on that issue cite."""
        said = RecordStore(self.knowledge).said([*LIVE, "replay"], [number])
        return {cited for each in said for cited in each.claim.cited}

    def bug_of(self, numbers: Iterable[int]) -> set[int | str]:
        """Return what identifies these threads' bug: they, their originals, their fixes and their errors."""
        endings = [ending for number in numbers for ending in self.with_originals(number)]
        pulls = {pull for ending in endings for named in ending.fixes for pull in named.fix.pulls}
        reports = self.knowledge.documents.get_many([DocumentKey(ending.number) for ending in endings]).values()
        errors = {report.profile.get("error_digest", "") for report in reports if report.kind == "issue"}
        return {*numbers, *(ending.number for ending in endings), *pulls, *errors} - {""}


class Case:
    """One recorded comment with its thread."""

    def __init__(self, tracker: Tracker, comment: RecordedComment, mark: Correction | None) -> None:
        self.tracker, self.comment, self.claim, self.mark = tracker, comment, comment.claim, mark
        self.thread = tracker.threads[comment.number]
        self.rule = VERDICTS[comment.claim.verdict]
        self.offers_fix = self.rule.lacks_fix or self.rule.means_upgrade
        self.comments = {each.id: each for each in self.thread.visible_comments}

    @cached_property
    def remarks(self) -> list[Remark]:
        """What people said, without our own posts, which may bear a maintainer's name."""
        knowledge = self.tracker.knowledge
        names = knowledge.repository.name, knowledge.package, knowledge.packages.other_names
        said = remarks(self.thread, self.tracker.maintainers, *names)
        return [each for each in said if "<!-- fixtrail:" not in self.said(each).body]

    @cached_property
    def answers(self) -> list[Remark]:
        """The maintainers' replies and the reporter's account of a cure, unless the reporter says that it failed."""
        early = self.remarks[:COMMENTS_ON_TOPIC]
        told = [each for each in early if is_reply(each) or (each.by_reporter and is_cured(each))]
        return [each for each in told if not self.is_refuted(each)]

    @cached_property
    def fixes(self) -> list[NamedFix]:
        """The thread's own, or its original's, dated by the comment that named the original."""
        own, *originals = self.tracker.with_originals(self.thread.number)
        fixes = [named for ending in originals if ending.ending == "fixed" for named in ending.fixes]
        inherited = [replace(named, source=own.source) for named in fixes if own.source]
        return list(own.fixes) if own.ending == "fixed" else inherited

    def said(self, remark: Remark) -> Comment:
        return self.comments[remark.source.comment_id or 0]

    def is_refuted(self, remark: Remark) -> bool:
        """Whether the reporter's last word, after this remark, is that it still fails."""
        words = [each for each in self.remarks if each.by_reporter and (each.says("still_failing") or is_cured(each))]
        return bool(words) and words[-1].source.created_at > remark.source.created_at and not is_cured(words[-1])

    def sentences(self, remark: Remark) -> list[str]:
        """Return them with code blocks, which hold the commands, and with § for the project's name."""
        knowledge, text = self.tracker.knowledge, without_quotes(self.said(remark).body)[:3000]
        names = filter(None, [knowledge.package, knowledge.repository.name.partition("/")[2]])
        own = re.compile("|".join(re.escape(name.lower()) for name in names))
        return [own.sub("§", normalised(sentence)) for sentence in _SENTENCE_END.split(text)]


def is_reply(remark: Remark) -> bool:
    return remark.source.role == "maintainer" and not remark.by_reporter


def is_cured(remark: Remark) -> bool:
    return remark.says("solved_it") or (remark.says("confirms") and not remark.says("still_failing"))
