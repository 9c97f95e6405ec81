"""Follows a thread comment by comment, and keeps track of whose turn it is."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from bot.behaviours.stale.moves import (
    Sentence,
    TeamMove,
    UserMove,
    is_only_command,
    read_sentences,
    team_move,
    user_move,
)
from bot.render.wording import Message, Wording
from index.threads.maintainers import Maintainers
from index.threads.model import Actor, Comment, Thread
from index.threads.statements import Statement, read_statement

Party = Literal["maintainers", "release", "reporter", "nobody"]

# Who is awaited, and on which grounds. `conversation.toml` puts each ground into words.
_AWAITED: dict[Party, tuple[str, ...]] = {
    "maintainers": (
        "unanswered", "promises", "will-fix", "proposes-fix", "hands-over", "confirms-bug", "remarks", "replied",
        "joined", "open-fix", "reverted", "has-fix",
    ),
    "release": ("unreleased",),
    "reporter": (
        "asks", "suggests", "cannot-reproduce", "will-try", "labelled-waiting", "told-to-upgrade", "can-upgrade",
        "lacks-error", "asked-for-error",
    ),
    "nobody": (
        "answers", "settles", "names-fix", "solved", "merged", "released", "duplicate", "dismissed",
    ),
}  # fmt: skip
GROUNDS = {ground: party for party, grounds in _AWAITED.items() for ground in grounds}
UNTOLD = ("can-upgrade", "lacks-error")
"""The reporter is awaited, and has yet to hear of it."""

_say = Wording(__name__)
# Advice or a workaround does not undo these: the fault is still there.
_ADMISSIONS = ("will-fix", "proposes-fix", "confirms-bug")
_UNDERTAKINGS = (*_ADMISSIONS, "promises", "hands-over")


@dataclass(frozen=True, slots=True)
class Turn:
    ground: str
    """A key of `GROUNDS`."""
    since: datetime
    """When the turn passed to this party. Further nudges do not move it."""
    comment_id: int | None = None
    """The comment that decides it, if one does."""
    pull: int | None = None

    @property
    def waiting_on(self) -> Party:
        return GROUNDS[self.ground]

    @property
    def hold(self) -> bool:
        return self.waiting_on in ("maintainers", "release")

    @property
    def reason(self) -> str:
        """A clause that quotes and names nobody, so it is safe in any comment."""
        return str(self.in_words)

    @property
    def in_words(self) -> Message:
        return _say("with-pull", ground=_say(self.ground), pull=self.pull) if self.pull else _say(self.ground)


def turn_in_conversation(thread: Thread, maintainers: Maintainers, repository: str, package: str | None) -> Turn:
    conversation = _Conversation(thread, maintainers, Turn("unanswered", thread.created_at))
    conversation.outsiders.add(thread.author.login.lower())
    for comment in thread.comments:
        if not comment.author.is_bot and not is_only_command(comment.body):
            conversation.hear(comment, read_statement(comment.body, repository, package))
    return conversation.turn


@dataclass(slots=True)
class _Conversation:
    thread: Thread
    maintainers: Maintainers
    turn: Turn
    outsiders: set[str] = field(default_factory=set)
    """The reporter, and whoever else has spoken without speaking for the project."""
    affected: set[str] = field(default_factory=set)
    """Those of them who have the problem too."""
    called_in: set[str] = field(default_factory=set)
    """Those whom a maintainer passed it to. They speak for the project here, whatever their rights."""

    def hear(self, comment: Comment, statement: Statement) -> None:
        said = read_sentences(comment.body)
        if self._speaks_for_project(comment.author, said):
            move = team_move(said, statement, self.outsiders)
            if move == "hands-over":
                self.called_in.update(_mentioned(said, but=self.outsiders))
            ground = self._after_team(move)
        elif self._is_reporter(comment.author):
            ground = self._after_reporter(user_move(said, statement))
        else:
            ground = self._after_other(user_move(said, statement), comment.author.login.lower())
        if ground:
            has_passed = GROUNDS[ground] != self.turn.waiting_on
            self.turn = Turn(ground, comment.created_at if has_passed else self.turn.since, comment.id)

    def _is_reporter(self, actor: Actor) -> bool:
        return bool(actor.login) and actor.login == self.thread.author.login

    def _speaks_for_project(self, actor: Actor, said: list[Sentence]) -> bool:
        login = actor.login.lower()
        if self._is_reporter(actor):
            return actor in self.maintainers and any(sentence.says("promises", "says_fixed") for sentence in said)
        if actor in self.maintainers or login in self.called_in or actor.login in self.thread.assignees:
            return True
        # Private members show as contributors. So do users who once sent a patch, but those come with a complaint.
        complains = login in self.affected or any(sentence.says("me_too", "chases") for sentence in said)
        return actor.association == "CONTRIBUTOR" and not complains

    def _after_team(self, move: TeamMove) -> str | None:
        if move == "remarks":
            return move if self.turn.hold and self.turn.ground not in _UNDERTAKINGS else None
        if move == "explains" and self.turn.ground == "promises":
            return None  # a progress report
        if move in ("answers", "explains"):
            return None if self.turn.ground in (*_ADMISSIONS, "asks") else "answers"
        return move

    def _after_reporter(self, move: UserMove) -> str | None:
        if move == "solved":
            return None if self.turn.ground in _ADMISSIONS else move
        if move == "will-try":
            return None if self.turn.ground in _UNDERTAKINGS else move
        if move == "thanks":
            return "replied" if self.turn.ground == "asks" else None
        return self._unless_owed_already("replied")

    def _after_other(self, move: UserMove, login: str) -> str | None:
        is_affected = login in self.affected
        self.outsiders.add(login)
        if move in ("presses", "asks-reporter"):
            self.affected.add(login)
        if move == "presses" or (move == "adds" and is_affected):
            return self._unless_owed_already("joined")
        if move in ("solved", "will-try") and is_affected and not self.turn.hold:
            return move
        return None

    def _unless_owed_already(self, ground: str) -> str | None:
        """A promise, or a silence from the start, says more than the nudge that follows it."""
        return None if self.turn.ground in ("unanswered", *_UNDERTAKINGS) else ground


def _mentioned(said: list[Sentence], *, but: Collection[str]) -> set[str]:
    return {login for sentence in said for login in sentence.mentions if login not in but}
