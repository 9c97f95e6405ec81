"""Converts threads to table rows and back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from index.store import tables
from index.threads.model import Actor, Comment, Event, Thread

Row = dict[str, object]
_PLAIN_FIELDS = (
    *("number", "kind", "title", "body", "created_at", "updated_at", "state", "state_reason", "closed_at"),
    *("milestone", "locked", "merged_at", "merge_commit", "issue_type"),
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
            "is_hidden": comment.is_hidden,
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


def of_threads(table: sa.Table, repository_id: int, numbers: Collection[int]) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.repository_id == repository_id, table.c.number.in_(numbers))


def load_threads(connection: sa.Connection, repository_id: int, numbers: Collection[int]) -> dict[int, Thread]:
    def by_thread(table: sa.Table, *order: str) -> dict[int, list[sa.Row[Any]]]:
        grouped = defaultdict(list)
        query = table.select().where(of_threads(table, repository_id, numbers)).order_by("number", *order)
        for row in connection.execute(query):
            grouped[row.number].append(row)
        return grouped

    found = by_thread(tables.threads)
    if not found:
        return {}
    said, done = by_thread(tables.comments, "created_at", "id"), by_thread(tables.events, "position")
    return {number: _thread(row, said[number], done[number]) for number, (row,) in found.items()}


def _thread(row: sa.Row[Any], comments: Sequence[sa.Row[Any]], events: Sequence[sa.Row[Any]]) -> Thread:
    return Thread(
        **{name: getattr(row, name) for name in _PLAIN_FIELDS},
        author=_actor(row),
        labels=tuple(row.labels),
        assignees=tuple(row.assignees),
        comments=tuple(Comment(c.id, _actor(c), c.body, c.created_at, c.updated_at, c.is_hidden) for c in comments),
        events=tuple(Event(e.kind, _actor(e), e.created_at, e.name, e.commit, e.other_number, e.url) for e in events),
    )


def _actor_row(actor: Actor) -> Row:
    return {"login": actor.login, "is_bot": actor.is_bot, "association": actor.association}


def _actor(row: sa.Row[Any]) -> Actor:
    return Actor(row.login, row.is_bot, row.association)
