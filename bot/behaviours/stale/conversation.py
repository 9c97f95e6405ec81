"""Follows a thread comment by comment, and keeps track of whose turn it is."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bot.behaviours.stale.moves import Sentence, is_only_command, read_sentences, team_move, user_move
from bot.behaviours.stale.traces import is_ours
from bot.render.wording import Message, Wording
from index.threads.maintainers import Maintainers
from index.threads.model import Thread
from index.threads.statements import read_statement

Party = Literal["maintainers", "release", "reporter", "nobody"]

# Who is awaited, and on which grounds. `conversation.toml` puts each ground into words.
_AWAITED: dict[Party, tuple[str, ...]] = {
    "maintainers": (
        "unanswered", "promises", "will-fix", "proposes-fix", "hands-over", "confirms-bug", "remarks", "replied",
        "joined", "open-fix", "reverted", "has-fix", "bisected",
    ),
    "release": ("unreleased",),
    "reporter": (
        "asks", "suggests", "cannot-reproduce", "will-try", "labelled-waiting", "told-to-upgrade", "can-upgrade",
        "lacks-error", "asked-for-error", "bisecting",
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
    turn, reporter = Turn("unanswered", thread.created_at), thread.author.login.lower()
    users, affected = {reporter}, set()
    for comment in thread.visible_comments:
        if (
            comment.author.is_bot
            or is_ours(comment.author, comment.body, "", maintainers)
            or is_only_command(comment.body)
        ):
            continue
        login, said = comment.author.login.lower(), read_sentences(comment.body)
        statement, is_reporter = read_statement(comment.body, repository, package), bool(login) and login == reporter
        if is_reporter:
            is_team = comment.author in maintainers and _says(said, "promises", "names-fix")
        else:
            # Private members show as contributors. So do users who once sent a patch, but those come with a complaint.
            is_member = comment.author.association == "CONTRIBUTOR" and not (login in affected or _says(said, "chases"))
            is_team = comment.author in maintainers or is_member
        if is_team:
            ground = _after_team(turn, team_move(said, statement, users))
        else:
            move = user_move(said, statement)
            users.add(login)
            # A bystander's question to "you" is advice, or is meant for the reporter.
            if move == "presses" and (_says(said, "chases") or not _says(said, "addresses")):
                affected.add(login)
            ground = _after_user(turn, move, is_reporter) if is_reporter or login in affected else None
        if ground:
            turn = Turn(ground, turn.since if GROUNDS[ground] == turn.waiting_on else comment.created_at, comment.id)
    return turn


def _says(said: list[Sentence], *kinds: str) -> bool:
    return any(sentence.says(*kinds) for sentence in said)


def _after_team(turn: Turn, move: str) -> str | None:
    if move == "remarks":
        return move if turn.hold and turn.ground not in _UNDERTAKINGS else None
    if move == "explains":
        # Addressed to nobody, after an undertaking, it is a progress report.
        return None if turn.ground in (*_UNDERTAKINGS, "asks") else "answers"
    return None if move == "answers" and turn.ground in (*_ADMISSIONS, "asks") else move


def _after_user(turn: Turn, move: str, is_reporter: bool) -> str | None:
    """A promise, or a silence from the start, says more than the nudge that follows it."""
    if move in ("solved", "will-try"):
        still_owed = _ADMISSIONS if move == "solved" else _UNDERTAKINGS
        return None if turn.ground in still_owed or (turn.hold and not is_reporter) else move
    if turn.ground in ("unanswered", *_UNDERTAKINGS) or (move == "thanks" and turn.ground != "asks"):
        return None
    return "replied" if is_reporter else "joined"
