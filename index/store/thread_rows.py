"""Converts threads to table rows and back."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from index.store import tables
from index.threads.model import Actor, Comment, Event, Thread

Row = dict[str, Any]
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


def _rows_of_threads(table: sa.Table, *order: str) -> sa.Select[*tuple[Any, ...]]:
    own = table.select().where(table.c.repository_id == sa.bindparam("repository_id"))
    return own.where(table.c.number.in_(sa.bindparam("numbers", expanding=True))).order_by("number", *order)


# Built once, since building a statement costs more than running it.
_THREADS = _rows_of_threads(tables.threads)
_COMMENTS = _rows_of_threads(tables.comments, "created_at", "id")
_EVENTS = _rows_of_threads(tables.events, "position")


def load_threads(connection: sa.Connection, repository_id: int, numbers: Collection[int]) -> dict[int, Thread]:
    def by_thread(query: sa.Select[*tuple[Any, ...]]) -> dict[int, list[Row]]:
        grouped = defaultdict(list)
        result = connection.execute(query, {"repository_id": repository_id, "numbers": list(numbers)})
        names = tuple(result.keys())
        for values in result.all():
            row = dict(zip(names, values, strict=True))
            grouped[row["number"]].append(row)
        return grouped

    found = by_thread(_THREADS)
    if not found:
        return {}
    said, done = by_thread(_COMMENTS), by_thread(_EVENTS)
    return {number: _thread(row, said[number], done[number]) for number, (row,) in found.items()}


def _thread(row: Row, comments: Sequence[Row], events: Sequence[Row]) -> Thread:
    return Thread(
        **{name: row[name] for name in _PLAIN_FIELDS},
        author=_actor(row),
        labels=tuple(row["labels"]),
        assignees=tuple(row["assignees"]),
        comments=tuple(map(_comment, comments)),
        events=tuple(map(_event, events)),
    )


def _comment(row: Row) -> Comment:
    return Comment(row["id"], _actor(row), row["body"], row["created_at"], row["updated_at"], row["is_hidden"])


def _event(row: Row) -> Event:
    about = row["name"], row["commit"], row["other_number"], row["url"]
    return Event(row["kind"], _actor(row), row["created_at"], *about)


def _actor_row(actor: Actor) -> Row:
    return {"login": actor.login, "is_bot": actor.is_bot, "association": actor.association}


def _actor(row: Row) -> Actor:
    return Actor(row["login"], row["is_bot"], row["association"])
