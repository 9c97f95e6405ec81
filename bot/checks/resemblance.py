"""Says what a report shares with the thread that it matches."""

from bot.render.wording import Message, Wording
from index.search.match import Match

_say = Wording(__name__)


def what_is_shared(match: Match, by: Message | str) -> Message:
    """The first line of "How this was checked". `by` names the fix."""
    if not match.shared_error:
        return _say("only-titled", by=by, title=match.title)
    through = _say("through", site=match.shared_site) if match.shared_site else None
    key = "comment-shows" if match.comment_id else "both-show"
    return _say(key, number=match.number, error=match.shared_error, through=through)
