"""Everything that the bot can do on GitHub, as values.

An action's key is its repository, `number`, `purpose` and `subject`. Planning the same action again does nothing.
Planning another under the same key supersedes it: a comment is edited, a label that was added is removed.
To do a thing once per cycle, put the cycle in the subject.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class _Keyed:
    number: int
    purpose: str
    """Which behaviour wants this, such as `diagnosis`."""
    subject: str = ""
    reason: str
    """One line for the audit trail. It is kept after the text it is about is deleted, so it quotes nobody."""


@dataclass(frozen=True, slots=True, kw_only=True)
class PostComment(_Keyed):
    """Create the comment, or edit it. One that somebody deleted stays deleted."""

    body: str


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


Action = PostComment | AddLabel | RemoveLabel | Reopen | React | OpenIssue
