"""Reads and writes one repository's threads. Queries accept an as-of time, `moment`; None means now."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from index.store.database import Database
from index.store.documents import erase_documents
from index.store.engines import snapshot
from index.store.maintainers import record_maintainers
from index.store.repositories import Repository, next_change
from index.store.tables import closing_links, comments, corrections, deletions, events, imported_records, threads
from index.store.thread_rows import comment_rows, event_rows, load_threads, of_threads, thread_row
from index.threads.model import LARGEST_NUMBER, Thread, ThreadKind
from index.threads.records import ExportedThread
from index.threads.references import issues_closed_by

BATCH_SIZE = 500
_PARTS_OF_A_THREAD = (threads, comments, events, closing_links, imported_records)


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
                whole = [ExportedThread(thread) for thread in incoming[start : start + BATCH_SIZE]]
                changed += self._save(connection, whole, complete)
        return changed

    def save_exported(self, by_digest: Mapping[bytes, ExportedThread]) -> list[int]:
        """Like `save`, for one batch. The records' digests are remembered until their thread next changes."""
        rows = [{"digest": digest, "number": each.thread.number} for digest, each in by_digest.items()]
        insert = self._database.insert(imported_records).values(repository_id=self._repository.id)
        with self._database.write() as connection:
            changed = self._save(connection, list(by_digest.values()), complete=False)
            connection.execute(insert.on_conflict_do_nothing(), rows)
        return changed

    def imported(self, digests: Collection[bytes]) -> dict[bytes, int]:
        """Map the digests of records that are already imported to their threads' numbers."""
        own = imported_records.c.repository_id == self._repository.id
        query = sa.select(imported_records.c.digest, imported_records.c.number)
        with self._database.read() as connection:
            rows = connection.execute(query.where(own, imported_records.c.digest.in_(digests)))
            return {row.digest: row.number for row in rows}

    def delete(self, number: int) -> None:
        with self._database.write() as connection:
            erase_documents(connection, self._repository.id, number)
            self._delete_rows(connection, [number], *_PARTS_OF_A_THREAD, corrections)

    def delete_comment(self, number: int, comment_id: int) -> None:
        with self._database.write() as connection:
            erase_documents(connection, self._repository.id, number, comment_id)
            connection.execute(comments.delete().where(self._own(comments, [number]), comments.c.id == comment_id))
            # An indexer that has just read the comment must see that the thread changed, and not store its text.
            moved_on = {"change": next_change(connection, self._repository.id), "indexed_by": ""}
            connection.execute(threads.update().where(self._own(threads, [number])).values(moved_on))

    def get(self, number: int, moment: datetime | None = None) -> Thread | None:
        return self.get_many([number], moment).get(number)

    def get_many(self, numbers: Iterable[int], moment: datetime | None = None) -> dict[int, Thread]:
        return {thread.number: thread for thread in self.each(list(numbers), moment)}

    def created_at(self, number: int) -> datetime | None:
        with self._database.read() as connection:
            found: datetime | None = connection.scalar(
                sa.select(threads.c.created_at).where(self._own(threads, [number]))
            )
        return found

    def each(self, numbers: Sequence[int], moment: datetime | None = None) -> Iterator[Thread]:
        """The threads that exist, in the order given, loaded a batch at a time."""
        for start in range(0, len(numbers), BATCH_SIZE):
            batch = [number for number in numbers[start : start + BATCH_SIZE] if 0 < number <= LARGEST_NUMBER]
            with snapshot(self._database.engine) as connection:
                found = load_threads(connection, self._repository.id, batch)
            for number in batch:
                if number in found and (moment is None or found[number].created_at <= moment):
                    yield found[number].as_of(moment)

    def numbers(
        self, kind: ThreadKind = "issue", *, until: datetime | None = None, state: str | None = None
    ) -> list[int]:
        """List thread numbers, oldest first. `state` filters on the current state, not the state at `until`."""
        query = sa.select(threads.c.number).where(
            threads.c.repository_id == self._repository.id, threads.c.kind == kind
        )
        if until is not None:
            query = query.where(threads.c.created_at <= until)
        if state is not None:
            query = query.where(threads.c.state == state)
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(threads.c.created_at, threads.c.number)))

    def search(self, words: Sequence[str], state: str | None, limit: int, offset: int = 0) -> list[Thread]:
        """The issues that have all the words in their title or text, in any case. Newest first."""
        query = sa.select(threads.c.number).where(
            threads.c.repository_id == self._repository.id,
            threads.c.kind == "issue",
            threads.c.state == state if state else sa.true(),
            *((threads.c.title + " " + threads.c.body).icontains(word, autoescape=True) for word in words),
        )
        with self._database.read() as connection:
            numbers = list(connection.scalars(query.order_by(threads.c.number.desc()).limit(limit).offset(offset)))
        return list(self.each(numbers))

    def open_pulls_naming(self, word: str, moment: datetime | None = None) -> list[Thread]:
        """The pull requests, open at that time, that have this text in their title or description. Newest first."""
        was_open = threads.c.state == "open" if moment is None else sa.func.coalesce(threads.c.closed_at > moment, True)
        names_it = sa.or_(*(column.contains(word, autoescape=True) for column in (threads.c.title, threads.c.body)))
        query = sa.select(threads.c.number).where(
            threads.c.repository_id == self._repository.id, threads.c.kind == "pull", was_open, names_it
        )
        with self._database.read() as connection:
            numbers = list(connection.scalars(query.order_by(threads.c.number.desc()).limit(BATCH_SIZE)))
        return [pull for pull in self.each(numbers, moment) if pull.state == "open"]

    def pulls_closing(self, issue: int) -> list[int]:
        """Pull requests whose description says that they fix the issue, at any time."""
        return self.pulls_closing_each([issue])[issue]

    def pulls_closing_each(self, issues: Collection[int]) -> dict[int, list[int]]:
        own = closing_links.c.repository_id == self._repository.id, closing_links.c.issue.in_(issues)
        query = sa.select(closing_links.c.issue, closing_links.c.number).where(*own).order_by(closing_links.c.number)
        found: dict[int, list[int]] = {issue: [] for issue in issues}
        with self._database.read() as connection:
            for issue, pull in connection.execute(query):
                found[issue].append(pull)
        return found

    def _save(self, connection: sa.Connection, incoming: Sequence[ExportedThread], complete: bool) -> list[int]:
        change = next_change(connection, self._repository.id)
        numbers = [each.thread.number for each in incoming]
        stored = load_threads(connection, self._repository.id, numbers)
        # What was deleted on GitHub must not come back with an old export, or a page that was fetched just before.
        tombstones = sa.select(deletions.c.number, deletions.c.comment_id).where(self._own(deletions, numbers))
        deleted = {tuple(row) for row in connection.execute(tombstones)}
        changed: dict[int, Thread] = {}
        for number, exported in zip(numbers, incoming, strict=True):
            if (number, 0) in deleted:
                continue
            known = changed.get(number) or stored.get(number)
            thread = exported.completed_by(known) if known and exported.unstated else exported.thread
            if deleted:
                thread = replace(thread, comments=tuple(c for c in thread.comments if (number, c.id) not in deleted))
            base = _without_deleted_comments(known, thread) if known and complete else known
            merged = (base or thread).merged_with(thread)
            if merged != known:
                changed[number] = merged
        if changed:
            self._replace(connection, list(changed.values()), change)
        return list(changed)

    def _replace(self, connection: sa.Connection, changed: Sequence[Thread], change: int) -> None:
        self._delete_rows(connection, [thread.number for thread in changed], *_PARTS_OF_A_THREAD)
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

    def _delete_rows(self, connection: sa.Connection, numbers: Collection[int], *tables: sa.Table) -> None:
        for table in tables:
            connection.execute(table.delete().where(self._own(table, numbers)))

    def _own(self, table: sa.Table, numbers: Collection[int]) -> sa.ColumnElement[bool]:
        return of_threads(table, self._repository.id, numbers)


def _without_deleted_comments(stored: Thread, complete: Thread) -> Thread:
    """Drop stored comments that the complete view lacks, except those that arrived after it was fetched."""
    listed = {comment.id for comment in complete.comments}
    seen_until = complete.updated_at or complete.created_at
    return replace(stored, comments=tuple(c for c in stored.comments if c.id in listed or c.created_at > seen_until))
