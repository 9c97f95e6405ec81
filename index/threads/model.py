"""An issue or pull request with its comments and events. All times are aware, in UTC."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

ThreadKind = Literal["issue", "pull"]
LARGEST_NUMBER = 2**31 - 1
"""The highest thread number that the database column holds."""


@dataclass(frozen=True, slots=True)
class Actor:
    login: str = ""
    """Empty for a deleted or unnamed account."""
    is_bot: bool = False
    association: str = "NONE"


@dataclass(frozen=True, slots=True)
class Comment:
    id: int
    """GitHub's id; negative where an export gave none."""
    author: Actor
    body: str
    created_at: datetime
    updated_at: datetime | None = None
    is_hidden: bool | None = None
    """Hidden on GitHub, as spam or outdated. None where the source does not tell, as REST and webhooks do not."""


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    """As in GitHub's REST timeline: `closed`, `reopened`, `labeled`, `cross-referenced` and so on."""
    actor: Actor
    created_at: datetime
    name: str | None = None
    """The label, the reason for closing, or the login of the assignee or of a deleted comment's author."""
    commit: str | None = None
    number: int | None = None
    """A thread of the same repository: the one that refers here, closed this one, or is the original."""
    url: str | None = None
    """A thread of another repository that refers here."""

    @property
    def identity(self) -> tuple[object, ...]:
        """Webhooks, REST and GraphQL share no event id, and each knows different details of a closing."""
        if self.kind in ("closed", "reopened"):
            return (self.kind, self.created_at)
        return (self.kind, self.created_at, self.name, self.commit, self.number, self.url)


@dataclass(frozen=True, slots=True)
class Thread:
    number: int
    title: str
    created_at: datetime
    kind: ThreadKind = "issue"
    body: str = ""
    author: Actor = Actor()
    updated_at: datetime | None = None
    state: Literal["open", "closed"] = "open"
    state_reason: str | None = None
    closed_at: datetime | None = None
    labels: tuple[str, ...] = ()
    assignees: tuple[str, ...] = ()
    milestone: str | None = None
    locked: bool = False
    merged_at: datetime | None = None
    merge_commit: str | None = None
    comments: tuple[Comment, ...] = ()
    """Oldest first, as are the events."""
    events: tuple[Event, ...] = ()
    issue_type: str | None = None
    """The organisation's type for the issue, such as `Bug` or `Feature`. Some use these in place of labels."""

    @property
    def visible_comments(self) -> tuple[Comment, ...]:
        """The comments that count when a thread is read for what people said."""
        return tuple(comment for comment in self.comments if not comment.is_hidden)

    def as_of(self, moment: datetime | None) -> "Thread":
        """The thread as it stood then. Texts are today's: GitHub's exports keep no earlier edits."""
        if moment is None:
            return self
        past = tuple(event for event in self.events if event.created_at <= moment)
        future = self.events[len(past) :]
        comments = tuple(comment for comment in self.comments if comment.created_at <= moment)
        closed_at = self._closed_at(past, moment)
        merged = self.merged_at is not None and self.merged_at <= moment
        updated_at = self.updated_at
        if updated_at is not None and updated_at > moment:
            updated_at = max([self.created_at, *(c.created_at for c in comments), *(e.created_at for e in past)])
        return replace(
            self,
            comments=comments,
            events=past,
            updated_at=updated_at,
            state="closed" if closed_at else "open",
            closed_at=closed_at,
            state_reason=self.state_reason if closed_at == self.closed_at else None,
            labels=_undo(self.labels, future, added="labeled", removed="unlabeled"),
            assignees=_undo(self.assignees, future, added="assigned", removed="unassigned"),
            merged_at=self.merged_at if merged else None,
            merge_commit=self.merge_commit if merged else None,
        )

    def _closed_at(self, past: tuple[Event, ...], moment: datetime) -> datetime | None:
        if self.state == "closed":
            final = self.closed_at or self.merged_at or self.updated_at or self.created_at
            if final <= moment:
                return final
        if not any(event.kind == "reopened" for event in self.events[len(past) :]):
            return None
        changes = [event for event in past if event.kind in ("closed", "reopened")]
        return changes[-1].created_at if changes and changes[-1].kind == "closed" else None

    def merged_with(self, incoming: "Thread") -> "Thread":
        """Both views of one thread. Deliveries come late and exports are partial, so the newer facts win."""
        outdated = incoming.updated_at and self.updated_at and incoming.updated_at < self.updated_at
        newer, older = (self, incoming) if outdated else (incoming, self)
        comments = {comment.id: comment for comment in older.comments}
        for comment in newer.comments:
            known = comments.get(comment.id, comment)
            is_current = (comment.updated_at or comment.created_at) >= (known.updated_at or known.created_at)
            is_hidden = known.is_hidden if comment.is_hidden is None else comment.is_hidden
            comments[comment.id] = replace(comment if is_current else known, is_hidden=is_hidden)
        events = {event.identity: event for event in older.events}
        for event in newer.events:
            seen = events.get(event.identity, event)
            events[event.identity] = replace(
                event,
                name=event.name or seen.name,
                commit=event.commit or seen.commit,
                number=event.number or seen.number,
            )
        return replace(
            newer,
            merged_at=newer.merged_at or older.merged_at,
            merge_commit=newer.merge_commit or older.merge_commit,
            comments=tuple(sorted(comments.values(), key=lambda comment: (comment.created_at, comment.id))),
            events=tuple(sorted(events.values(), key=lambda event: event.created_at)),
        )


@dataclass(frozen=True, slots=True)
class Correction:
    """Something that a person told the bot about an issue."""

    number: int
    kind: str
    """The slash command: `wrong`, `fixed-by`, `duplicate`, `mute`, `unmute`, `keep-open` or `snooze`."""
    subject: str
    """`#123` for the rejected match, the fixing pull request or the original; else a commit, a version or days."""
    actor: str
    by_maintainer: bool
    created_at: datetime
    comment_id: int | None = None


def _undo(current: tuple[str, ...], later: tuple[Event, ...], *, added: str, removed: str) -> tuple[str, ...]:
    names = dict.fromkeys(current)
    for event in reversed(later):
        if event.name and event.kind == added:
            names.pop(event.name, None)
        elif event.name and event.kind == removed:
            names[event.name] = None
    return tuple(names)
