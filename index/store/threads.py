"""Reads and writes one repository's threads. Every read takes a moment; None means now."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from index.store.database import Database
from index.store.documents import erase_documents
from index.store.maintainers import record_maintainers
from index.store.repositories import Repository, next_change
from index.store.tables.knowledge import closing_links, comments, corrections, events, threads
from index.store.thread_rows import comment_rows, event_rows, thread_from_rows, thread_row
from index.threads.model import Thread, ThreadKind
from index.threads.references import issues_closed_by

BATCH_SIZE = 500


class ThreadStore:
    def __init__(self, database: Database, repository: Repository) -> None:
        self._database = database
        self._repository = repository

    def save(self, incoming: Sequence[Thread], *, complete: bool = False) -> list[int]:
        """Merge threads with what is stored, and return the numbers of those that changed.

        With `complete`, each carries all of its comments, so stored ones that it lacks were deleted on GitHub.
        """
        changed: list[int] = []
        for start in range(0, len(incoming), BATCH_SIZE):
            with self._database.write() as connection:
                changed += self._save(connection, incoming[start : start + BATCH_SIZE], complete)
        return changed

    def delete(self, number: int) -> None:
        with self._database.write() as connection:
            erase_documents(connection, self._repository.id, number)
            self._delete_rows(connection, [number], threads, comments, events, closing_links, corrections)

    def delete_comment(self, number: int, comment_id: int) -> None:
        with self._database.write() as connection:
            erase_documents(connection, self._repository.id, number, comment_id)
            connection.execute(comments.delete().where(self._own(comments, [number]), comments.c.id == comment_id))

    def get(self, number: int, moment: datetime | None = None) -> Thread | None:
        return self.get_many([number], moment).get(number)

    def get_many(self, numbers: Iterable[int], moment: datetime | None = None) -> dict[int, Thread]:
        return {thread.number: thread for thread in self.each(list(numbers), moment)}

    def each(self, numbers: Sequence[int], moment: datetime | None = None) -> Iterator[Thread]:
        """The threads that exist, in the order given, loaded a batch at a time."""
        for start in range(0, len(numbers), BATCH_SIZE):
            batch = numbers[start : start + BATCH_SIZE]
            with self._database.read() as connection:
                found = self._load(connection, batch)
            for number in batch:
                if number in found and (moment is None or found[number].created_at <= moment):
                    yield found[number].as_of(moment)

    def numbers(
        self, kind: ThreadKind = "issue", *, until: datetime | None = None, state: str | None = None
    ) -> list[int]:
        """Oldest first. `state` is today's: for an earlier one, load the threads as of that moment."""
        query = sa.select(threads.c.number).where(
            threads.c.repository_id == self._repository.id, threads.c.kind == kind
        )
        if until is not None:
            query = query.where(threads.c.created_at <= until)
        if state is not None:
            query = query.where(threads.c.state == state)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(threads.c.created_at, threads.c.number)))

    def pulls_closing(self, issue: int) -> list[int]:
        """Pull requests whose description says that they fix the issue, at any time."""
        own = closing_links.c.repository_id == self._repository.id
        query = sa.select(closing_links.c.number).where(own, closing_links.c.issue == issue)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(closing_links.c.number)))

    def _save(self, connection: sa.Connection, incoming: Sequence[Thread], complete: bool) -> list[int]:
        change = next_change(connection, self._repository.id)
        stored = self._load(connection, [thread.number for thread in incoming])
        changed: dict[int, Thread] = {}
        for thread in incoming:
            known = changed.get(thread.number) or stored.get(thread.number)
            base = _without_deleted_comments(known, thread) if known and complete else known
            merged = (base or thread).merged_with(thread)
            if merged != known:
                changed[thread.number] = merged
        if changed:
            self._replace(connection, list(changed.values()), change)
        return list(changed)

    def _replace(self, connection: sa.Connection, changed: Sequence[Thread], change: int) -> None:
        self._delete_rows(connection, [thread.number for thread in changed], threads, comments, events, closing_links)
        links = [
            {"issue": issue, "number": pull.number}
            for pull in changed
            if pull.kind == "pull"
            for issue in issues_closed_by(f"{pull.title}\n{pull.body}", self._repository.name)
        ]
        for table, rows in (
            (threads, [thread_row(thread) | {"change": change, "indexed_by": ""} for thread in changed]),
            (comments, [row for thread in changed for row in comment_rows(thread)]),
            (events, [row for thread in changed for row in event_rows(thread)]),
            (closing_links, links),
        ):
            if rows:
                connection.execute(table.insert().values(repository_id=self._repository.id), rows)
        record_maintainers(self._database, connection, self._repository.id, changed)

    def _load(self, connection: sa.Connection, numbers: Collection[int]) -> dict[int, Thread]:
        rows = connection.execute(threads.select().where(self._own(threads, numbers))).all()
        if not rows:
            return {}
        said = self._by_thread(connection, comments, numbers, comments.c.created_at, comments.c.id)
        done = self._by_thread(connection, events, numbers, events.c.position)
        return {row.number: thread_from_rows(row, said[row.number], done[row.number]) for row in rows}

    def _by_thread(
        self, connection: sa.Connection, table: sa.Table, numbers: Collection[int], *order: sa.ColumnElement[Any]
    ) -> dict[int, list[sa.Row[Any]]]:
        grouped = defaultdict(list)
        for row in connection.execute(table.select().where(self._own(table, numbers)).order_by(table.c.number, *order)):
            grouped[row.number].append(row)
        return grouped

    def _delete_rows(self, connection: sa.Connection, numbers: Collection[int], *tables: sa.Table) -> None:
        for table in tables:
            connection.execute(table.delete().where(self._own(table, numbers)))

    def _own(self, table: sa.Table, numbers: Collection[int]) -> sa.ColumnElement[bool]:
        return sa.and_(table.c.repository_id == self._repository.id, table.c.number.in_(numbers))


def _without_deleted_comments(stored: Thread, complete: Thread) -> Thread:
    """A comment newer than the complete view arrived by webhook while that view was being fetched."""
    listed = {comment.id for comment in complete.comments}
    seen_until = complete.updated_at or complete.created_at
    return replace(stored, comments=tuple(c for c in stored.comments if c.id in listed or c.created_at > seen_until))
