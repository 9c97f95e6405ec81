"""Says what a report shares with the thread that it matches."""

from bot.render.wording import Message, Wording
from index.search.match import Match
from signatures import Failure

_say = Wording(__name__)


def shares_error(match: Match) -> bool:
    return not match.signals.keys().isdisjoint({"same_stack", "same_site", "same_error"})


def what_is_shared(failure: Failure | None, match: Match, by: Message | str) -> Message:
    """The first line of "How this was checked". `by` names the fix."""
    if failure is None or not shares_error(match):
        return _say("only-titled", by=by, title=match.title)
    first_line = failure.message.strip().partition("\n")[0]
    error = ": ".join(filter(None, [(failure.type or "").rpartition(".")[2], first_line]))
    site = next(reversed(failure.fingerprint.stack), "").removesuffix(":")
    raised = _say("raised-in", site=site) if match.signals.keys() & {"same_stack", "same_site"} else None
    return _say("comment-shows" if match.comment_id else "both-show", number=match.number, error=error, raised=raised)
