"""What a maintainer can do about each turn, and who should."""

from bot.behaviours.backlog.snapshot import Snapshot
from bot.behaviours.stale.conversation import Turn
from bot.behaviours.stale.moves import read_sentences
from index.threads.model import Thread

_BY_GROUND = {
    "unanswered": "Give it a first answer.",
    "replied": "Answer the reply.",
    "joined": "Answer the reply.",
    "hands-over": "Remind them, or reassign it.",
    "confirms-bug": "Find it an owner.",
    "open-fix": "Review the fix.",
    "proposes-fix": "Review the fix.",
    "reverted": "Land the fix again.",
    "has-fix": "Check whether the fix fell short.",
    "bisected": "Check the change that it found.",
}
_BY_PARTY = {
    "maintainers": "Say where it stands.",
    "release": "Release the fix.",
    "reporter": "Wait for the reporter.",
    "nobody": "Close it if that settles it.",
}


def step_for(turn: Turn) -> str:
    return _BY_GROUND.get(turn.ground, _BY_PARTY[turn.waiting_on])


def person_for(tracker: Snapshot, thread: Thread, turn: Turn) -> str | None:
    """Return whom it was handed to, or who promised; else its assignee, or the maintainer who spoke last."""
    by_team = [comment for comment in thread.comments if comment.author in tracker.maintainers]
    deciding = next((comment for comment in by_team if comment.id == turn.comment_id), None)
    if deciding and turn.ground == "hands-over":
        called = {login for sentence in read_sentences(deciding.body) for login in sentence.mentions}
        if colleagues := sorted(called - set(map(str.lower, tracker.users_in(thread)))):
            return colleagues[0]
    if deciding and turn.ground in ("promises", "will-fix"):
        return deciding.author.login
    return next(iter([*thread.assignees, *(comment.author.login for comment in reversed(by_team))]), None)
