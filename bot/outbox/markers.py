"""The hidden line by which the bot recognises what it posted."""

import hashlib

from bot.outbox.actions import Action

MAX_BODY_CHARACTERS = 65_000
_CUT = "\n\n…"


def marker_of(action: Action) -> str:
    """A subject may hold users' text, which could end an HTML comment, so only its digest appears."""
    subject = hashlib.sha256(action.subject.encode()).hexdigest()[:16]
    return f"<!-- fixtrail:{action.purpose}:{subject} -->"


def marked(body: str, action: Action) -> str:
    """The body as it is posted: within GitHub's limit, with the marker last."""
    if len(body) > MAX_BODY_CHARACTERS:
        body = body[:MAX_BODY_CHARACTERS] + _CUT
    return f"{body.rstrip()}\n\n{marker_of(action)}"
