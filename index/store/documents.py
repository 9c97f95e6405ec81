"""Stores what the search derives from each text. Each row has a change number, so other processes can catch up."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from index.store.database import Database
from index.store.repositories import next_change
from index.store.tables import comments, documents, threads

DELETED = "deleted"
_PAGE = 2000


class DocumentKey(NamedTuple):
    number: int
    comment_id: int = 0


@dataclass(frozen=True, slots=True)
class Document:
    number: int
    comment_id: int
    kind: str
    created_at: datetime
    source_digest: str
    terms: bytes
    profile: dict[str, Any]
    summary: str | None
    """The text to embed, or None for a document that needs no vector."""


class Change(NamedTuple):
    """What a process needs of a changed row to bring its indexes up to date."""

    key: DocumentKey
    kind: str
    created_at: datetime
    change: int
    source_digest: str
    model: str | None
    terms: bytes
    vector: bytes | None


class Activity(NamedTuple):
    is_open: bool
    comments: int


class DocumentStore:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id
        self._own = documents.c.repository_id == repository_id

    def unindexed(self, indexer: str, only: Collection[int] | None = None) -> list[int]:
        """Threads that changed since they were indexed, or that another version indexed; oldest first."""
        own = threads.c.repository_id == self._repository_id
        columns = sa.select(threads.c.created_at, threads.c.number)
        if only is not None:
            columns = columns.where(threads.c.number.in_(only))
        # Two ranges use the index, where `!=` would scan every thread.
        query = sa.union_all(
            columns.where(own, threads.c.indexed_by < indexer), columns.where(own, threads.c.indexed_by > indexer)
        )
        with self._database.read() as connection:
            return [row.number for row in sorted(connection.execute(query), key=tuple)]

    def outdated(self, indexer: str) -> list[int]:
        """Threads that another version indexed, oldest first. Their documents cannot be compared with new ones."""
        columns = sa.select(threads.c.created_at, threads.c.number).where(
            threads.c.repository_id == self._repository_id
        )
        version = threads.c.indexed_by
        query = sa.union_all(columns.where(version > "", version < indexer), columns.where(version > indexer))
        with self._database.read() as connection:
            return [row.number for row in sorted(connection.execute(query), key=tuple)]

    def thread_changes(self, numbers: Collection[int]) -> dict[int, int]:
        with self._database.read() as connection:
            return self._thread_changes(connection, numbers)

    def digests(self, numbers: Collection[int]) -> dict[DocumentKey, str]:
        query = sa.select(documents.c.number, documents.c.comment_id, documents.c.source_digest)
        with self._database.read() as connection:
            rows = connection.execute(query.where(self._own, documents.c.number.in_(numbers), _is_live()))
            return {DocumentKey(row.number, row.comment_id): row.source_digest for row in rows}

    def save(
        self, fresh: Sequence[Document], gone: Collection[DocumentKey], read_at: Mapping[int, int], indexer: str
    ) -> None:
        """Save documents. `read_at` has each thread's change number when read; one changed since stays unindexed."""
        with self._database.write() as connection:
            change = next_change(connection, self._repository_id)
            now = self._thread_changes(connection, read_at)
            current = {number for number, seen in read_at.items() if now.get(number) == seen}
            for key in gone:
                if key.number in current:
                    erase_documents(connection, self._repository_id, *key)
            if rows := [self._row(document, change) for document in fresh if document.number in current]:
                connection.execute(self._upsert(), rows)
            indexed = threads.update().where(
                threads.c.repository_id == self._repository_id, threads.c.number.in_(current)
            )
            connection.execute(indexed.values(indexed_by=indexer))

    def unembedded(self, model: str, only: Collection[int] | None = None) -> list[DocumentKey]:
        columns = sa.select(documents.c.number, documents.c.comment_id)
        if only is not None:
            columns = columns.where(documents.c.number.in_(only))
        query = sa.union_all(
            columns.where(self._own, documents.c.model < model), columns.where(self._own, documents.c.model > model)
        )
        with self._database.read() as connection:
            return sorted(DocumentKey(*row) for row in connection.execute(query))

    def save_vectors(self, vectors: Sequence[tuple[DocumentKey, str, bytes]], model: str) -> None:
        """Save vectors. Each comes with the hash of its text, and is dropped if that text was edited meanwhile."""
        same_text = sa.and_(
            documents.c.number == sa.bindparam("of_number"),
            documents.c.comment_id == sa.bindparam("of_comment"),
            documents.c.source_digest == sa.bindparam("of_source"),
        )
        rows = [
            {"of_number": key.number, "of_comment": key.comment_id, "of_source": digest, "vector": vector}
            for key, digest, vector in vectors
        ]
        with self._database.write() as connection:
            change = next_change(connection, self._repository_id)
            connection.execute(documents.update().where(self._own, same_text).values(model=model, change=change), rows)

    def get_many(self, keys: Collection[DocumentKey]) -> dict[DocumentKey, Document]:
        columns = [documents.c[name] for name in Document.__slots__]
        query = sa.select(*columns).where(self._own, documents.c.number.in_({key.number for key in keys}), _is_live())
        with self._database.read() as connection:
            found = {DocumentKey(row.number, row.comment_id): Document(*row) for row in connection.execute(query)}
        return {key: found[key] for key in keys if key in found}

    def activity(self, numbers: Collection[int], moment: datetime) -> dict[int, Activity]:
        """Return each thread's state at `moment` without loading it. Only its last closing is considered."""
        same_thread = (comments.c.repository_id == threads.c.repository_id, comments.c.number == threads.c.number)
        count = sa.select(sa.func.count()).where(*same_thread, comments.c.created_at <= moment).scalar_subquery()
        is_open = sa.or_(threads.c.state == "open", threads.c.closed_at > moment)
        query = sa.select(threads.c.number, is_open, count)
        with self._database.read() as connection:
            rows = connection.execute(
                query.where(threads.c.repository_id == self._repository_id, threads.c.number.in_(numbers))
            )
            return {number: Activity(bool(was_open), said) for number, was_open, said in rows}

    def changes_since(self, change: int) -> Iterator[Sequence[Change]]:
        """Pages of changed rows, from one snapshot of the table."""
        names = ("number", "comment_id", *Change._fields[1:])
        query = sa.select(*(documents.c[name] for name in names)).where(self._own, documents.c.change > change)
        with self._database.read() as connection:
            for page in connection.execution_options(yield_per=_PAGE).execute(query).partitions():
                yield [Change(DocumentKey(number, comment_id), *rest) for number, comment_id, *rest in page]

    def _thread_changes(self, connection: sa.Connection, numbers: Collection[int]) -> dict[int, int]:
        query = sa.select(threads.c.number, threads.c.change)
        own = query.where(threads.c.repository_id == self._repository_id, threads.c.number.in_(list(numbers)))
        return {row.number: row.change for row in connection.execute(own)}

    def _upsert(self) -> sa.Insert:
        """Build the upsert of a document. It keeps the vector if the summary is unchanged."""
        insert = self._database.insert(documents)
        values: dict[str, sa.ColumnElement[Any]] = {column.name: column for column in insert.excluded}
        for name in ("model", "vector"):
            values[name] = sa.case((documents.c.summary == values["summary"], documents.c[name]), else_=values[name])
        return insert.on_conflict_do_update(index_elements=list(documents.primary_key), set_=values)

    def _row(self, document: Document, change: int) -> dict[str, object]:
        model = None if document.summary is None else ""
        return {name: getattr(document, name) for name in Document.__slots__} | {
            "repository_id": self._repository_id,
            "change": change,
            "model": model,
            "vector": None,
        }


def erase_documents(connection: sa.Connection, repository_id: int, number: int, comment_id: int | None = None) -> None:
    """Empty the rows of a thread, or of one comment. The rows stay, to tell other processes."""
    update = documents.update().where(documents.c.repository_id == repository_id, documents.c.number == number)
    if comment_id is not None:
        update = update.where(documents.c.comment_id == comment_id)
    emptied = dict.fromkeys(("model", "terms", "vector", "profile", "summary"))
    change = next_change(connection, repository_id)
    connection.execute(update.values(kind=DELETED, source_digest="", change=change, **emptied))


def _is_live() -> sa.ColumnElement[bool]:
    return documents.c.kind != DELETED
