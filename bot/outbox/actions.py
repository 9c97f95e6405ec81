"""Everything that the bot can do on GitHub, as values.

An action's key is its repository, `number`, `purpose` and `subject`. Planning the same action again does nothing.
Planning another under the same key supersedes it: a comment is edited, a label that was added is removed.
To do a thing once per cycle, put the cycle in the subject.
"""

import hashlib
from dataclasses import dataclass
from typing import Literal

MAX_BODY_CHARACTERS = 65_000
DIAGNOSIS, REQUESTED_DIAGNOSIS = "diagnosis", "command-diagnosis"
"""The purposes of a diagnosis. Its subject is empty for the issue's own report, and else a comment's id."""


@dataclass(frozen=True, slots=True, kw_only=True)
class _Keyed:
    number: int
    purpose: str
    """Which behaviour wants this, such as `diagnosis`."""
    subject: str = ""
    reason: str
    """One line for the audit log. It outlives deleted text, so it must quote nobody."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PostComment(_Keyed):
    """Create the comment, or edit it. One that somebody deleted stays deleted."""

    body: str


@dataclass(frozen=True, slots=True, kw_only=True)
class DeleteComment(_Keyed):
    comment_id: int


@dataclass(frozen=True, slots=True, kw_only=True)
class AddLabel(_Keyed):
    label: str


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoveLabel(_Keyed):
    label: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Reopen(_Keyed):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class React(_Keyed):
    comment_id: int
    content: Literal["+1", "-1", "confused", "eyes", "heart", "hooray", "laugh", "rocket"] = "+1"


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenIssue(_Keyed):
    """Open an issue of the bot's own. Its number is then the `github_id` of this action's entry in the outbox."""

    number: int = 0
    title: str
    body: str


Action = PostComment | DeleteComment | AddLabel | RemoveLabel | Reopen | React | OpenIssue


def marker_of(purpose: str, subject: str) -> str:
    """The hidden last line of a post. The subject is hashed, as it may hold users' text."""
    return f"<!-- fixtrail:{purpose}:{hashlib.sha256(subject.encode()).hexdigest()[:16]} -->"


def deletion_of_copy(number: int, comment_id: int) -> DeleteComment:
    """GitHub offers no way to keep two writers from both posting, so the later one takes its comment back."""
    reason = "the same comment was posted just before"
    return DeleteComment(number=number, purpose="copy", subject=str(comment_id), comment_id=comment_id, reason=reason)
