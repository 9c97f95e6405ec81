"""Converts threads to table rows and back."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from index.threads.model import Actor, Comment, Event, Thread

Row = dict[str, object]
_PLAIN_FIELDS = (
    *("number", "kind", "title", "body", "created_at", "updated_at", "state", "state_reason", "closed_at"),
    *("milestone", "locked", "merged_at", "merge_commit"),
)


def thread_row(thread: Thread) -> Row:
    lists = {"labels": list(thread.labels), "assignees": list(thread.assignees)}
    return {name: getattr(thread, name) for name in _PLAIN_FIELDS} | _actor_row(thread.author) | lists


def comment_rows(thread: Thread) -> list[Row]:
    return [
        {
            "number": thread.number,
            "id": comment.id,
            "body": comment.body,
            "created_at": comment.created_at,
            "updated_at": comment.updated_at,
            **_actor_row(comment.author),
        }
        for comment in thread.comments
    ]


def event_rows(thread: Thread) -> list[Row]:
    return [
        {
            "number": thread.number,
            "position": position,
            "kind": event.kind,
            "created_at": event.created_at,
            "name": event.name,
            "commit": event.commit,
            "other_number": event.number,
            "url": event.url,
            **_actor_row(event.actor),
        }
        for position, event in enumerate(thread.events)
    ]


def thread_from_rows(row: sa.Row[Any], comments: Sequence[sa.Row[Any]], events: Sequence[sa.Row[Any]]) -> Thread:
    return Thread(
        **{name: getattr(row, name) for name in _PLAIN_FIELDS},
        author=_actor(row),
        labels=tuple(row.labels),
        assignees=tuple(row.assignees),
        comments=tuple(Comment(c.id, _actor(c), c.body, c.created_at, c.updated_at) for c in comments),
        events=tuple(Event(e.kind, _actor(e), e.created_at, e.name, e.commit, e.other_number, e.url) for e in events),
    )


def _actor_row(actor: Actor) -> Row:
    return {"login": actor.login, "is_bot": actor.is_bot, "association": actor.association}


def _actor(row: sa.Row[Any]) -> Actor:
    return Actor(row.login, row.is_bot, row.association)
