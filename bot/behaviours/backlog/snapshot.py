"""A tracker as it stood at one moment. Each thread and ending is read once."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from bot.behaviours.stale.conversation import Turn, turn_in_conversation
from bot.behaviours.stale.moves import read_sentences, user_move
from bot.behaviours.stale.traces import with_bot_accounts
from bot.behaviours.stale.turn import Conclude, turn_given, whose_turn
from bot.settings.repository import RepositorySettings
from index.code.facts import Release
from index.knowledge import Knowledge
from index.store.activity import Activity
from index.threads.model import Thread
from index.threads.resolution import Resolution
from index.threads.statements import read_statement

NO_COMMENTS = "No comments are stored, so answers and named fixes cannot be seen; `fixtrail sync` loads them."


class Snapshot:
    def __init__(self, knowledge: Knowledge, settings: RepositorySettings, as_of: datetime | None = None) -> None:
        self.knowledge = knowledge
        self.settings = settings
        self.as_of = as_of
        """None is the present."""
        self.moment = as_of or datetime.now(UTC)
        self.activity = Activity(knowledge.database, knowledge.repository.id)
        self.maintainers = knowledge.maintainers(as_of)
        self._threads: dict[int, Thread] = {}
        self._spoken: dict[int, Turn] = {}
        self._resolutions: dict[int, Resolution | None] = {}

    @cached_property
    def releases(self) -> list[Release]:
        """Oldest first, without those that have no date."""
        dated = [release for release in self.knowledge.codebase.releases(self.as_of) if release.date]
        return sorted(dated, key=lambda release: release.date or self.moment)

    @cached_property
    def lacks_comments(self) -> bool:
        """Whether the threads came from an export that left the comments out."""
        return self.knowledge.repository.github_id is None and not self.activity.has_comments()

    @cached_property
    def known_until(self) -> datetime:
        """An export ended when it was made, and a reporter may have answered since."""
        if self.knowledge.repository.github_id is not None:
            return self.moment
        newest = filter(None, [self.activity.last_comment(), self.activity.last_opened()])
        return min(self.moment, max(newest, default=self.moment))

    def threads(self, numbers: list[int]) -> list[Thread]:
        unread = [number for number in numbers if number not in self._threads]
        for thread in self.knowledge.threads.each(unread, self.as_of):
            is_exported = self.knowledge.repository.github_id is None
            completed = _with_assignments(thread) if is_exported and not thread.assignees else thread
            self._threads[thread.number] = with_bot_accounts(completed, self.settings.stale.accounts)
        return [self._threads[number] for number in numbers if number in self._threads]

    def thread(self, number: int) -> Thread | None:
        return next(iter(self.threads([number])), None)

    def resolution(self, number: int) -> Resolution | None:
        self.read_endings([number])
        return self._resolutions[number]

    def read_endings(self, numbers: Iterable[int]) -> None:
        """Many at once take far fewer queries than each `resolution` alone."""
        if unread := [number for number in numbers if number not in self._resolutions]:
            self._resolutions |= dict.fromkeys(unread) | self.knowledge.resolutions(unread, self.as_of)

    def spoken_turn(self, thread: Thread) -> Turn:
        """By the conversation alone."""
        if thread.number not in self._spoken:
            names = self.knowledge.repository.name, self.knowledge.package
            self._spoken[thread.number] = turn_in_conversation(thread, self.maintainers, *names)
        return self._spoken[thread.number]

    def turn(self, thread: Thread, conclude: Conclude | None = None) -> Turn:
        """Without `conclude`, no diagnosis is asked for."""
        read = self.spoken_turn(thread), self.resolution(thread.number)
        return turn_given(self.knowledge, thread, *read, self.as_of, self.settings, conclude)

    def is_contested(self, thread: Thread, since: datetime) -> bool:
        """Whether it was reopened after that time, or a user has since said more than thanks."""
        later = [each for each in thread.visible_comments if each.created_at > since and not each.author.is_bot]
        names = self.knowledge.repository.name, self.knowledge.package
        by_users = (each.body for each in later if each.author not in self.maintainers)
        moves = [user_move(read_sentences(body), read_statement(body, *names)) for body in by_users]
        is_reopened = any(event.kind == "reopened" and event.created_at > since for event in thread.events)
        last = next((move for move in reversed(moves) if move != "thanks"), "solved")
        return is_reopened or last != "solved"

    def turn_owed(self, thread: Thread, conclude: Conclude | None = None) -> Turn | None:
        """The turn, if it is the maintainers'. The conversation is asked first, which spares a diagnosis."""
        if not self.spoken_turn(thread).hold:
            return None
        turn = whose_turn(self.knowledge, thread, self.as_of, self.settings, conclude)
        return turn if turn.waiting_on == "maintainers" else None

    def users_in(self, thread: Thread) -> set[str]:
        """The reporter and whoever joined in, without the maintainers. An export may name no reporter."""
        authors = [thread.author, *(comment.author for comment in thread.visible_comments if comment.author.login)]
        return {each.login or f"#{thread.number}" for each in authors if not (each.is_bot or each in self.maintainers)}

    def days_since(self, moment: datetime) -> int:
        return (self.moment - moment).days


def _with_assignments(thread: Thread) -> Thread:
    """Some exports have the events of assignment, and no list of assignees."""
    last = {event.name: event.kind for event in thread.events if event.kind in ("assigned", "unassigned")}
    return replace(thread, assignees=tuple(login for login, kind in last.items() if login and kind == "assigned"))
