"""Queries a repository's activity in a time range. Each returns at most `limit` rows, newest first, without text."""

from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from index.store.database import Database
from index.store.tables import closing_links, comments, corrections, documents, events, threads


class FailureReport(NamedTuple):
    """An issue or a comment that shows a failure."""

    number: int
    comment_id: int
    created_at: datetime
    profile: dict[str, Any]


class Activity:
    """Issues opened by bots are left out. `start` and `end` are inclusive."""

    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id
        self._issues = (threads.c.repository_id == repository_id, threads.c.kind == "issue", ~threads.c.is_bot)

    def opened(self, start: datetime, end: datetime, limit: int) -> list[int]:
        query = sa.select(threads.c.number).where(*self._issues, threads.c.created_at.between(start, end))
        return self._numbers(query.order_by(threads.c.created_at.desc()), limit)

    def count_opened(self, start: datetime, end: datetime) -> int:
        query = sa.select(sa.func.count()).where(*self._issues, threads.c.created_at.between(start, end))
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def last_opened(self) -> datetime | None:
        query = sa.select(threads.c.created_at).where(*self._issues).order_by(threads.c.created_at.desc())
        with self._database.read() as connection:
            opened_at: datetime | None = connection.scalar(query.limit(1))
        return opened_at

    def open_at(self, moment: datetime, limit: int) -> list[int]:
        """Issues open at `moment`, by their last human comment. It may include a few that were reopened later."""
        reopened = _has(events, events.c.kind == "reopened", events.c.created_at > moment)
        closed_at = sa.func.coalesce(threads.c.closed_at, threads.c.updated_at, threads.c.created_at)
        was_open = sa.or_(threads.c.state == "open", closed_at > moment)
        query = sa.select(threads.c.number).where(*self._issues, threads.c.created_at <= moment)
        query = query.where(was_open | (_changed_since(moment) & reopened))
        return self._numbers(query.order_by(_last_word(moment).desc()), limit)

    def open_changes(self) -> dict[int, int]:
        """Map every open issue, newest first, to a counter that moves whenever its thread changes."""
        query = sa.select(threads.c.number, threads.c.change).where(*self._issues, threads.c.state == "open")
        with self._database.read() as connection:
            return {row.number: row.change for row in connection.execute(query.order_by(threads.c.number.desc()))}

    def changed(self, start: datetime, end: datetime, limit: int) -> list[int]:
        """Issues that were closed, commented on or corrected, or whose closing pull request was merged."""
        pulls = threads.alias()
        merged = sa.select(closing_links.c.issue).join(pulls, _same_thread(closing_links, pulls))
        merged = merged.where(pulls.c.repository_id == self._repository_id, pulls.c.merged_at.between(start, end))
        corrected = sa.select(corrections.c.number).where(
            corrections.c.repository_id == self._repository_id, corrections.c.created_at.between(start, end)
        )
        said = _has(comments, ~comments.c.is_bot, comments.c.created_at.between(start, end))
        has_changed = sa.or_(
            threads.c.closed_at.between(start, end),
            threads.c.number.in_(merged),
            threads.c.number.in_(corrected),
            _changed_since(start) & said,
        )
        query = sa.select(threads.c.number).where(*self._issues, threads.c.created_at <= end, has_changed)
        return self._numbers(query.order_by(_last_word(end).desc()), limit)

    def idle_since(self, moment: datetime, limit: int) -> list[int]:
        """Open issues on which nothing has happened since then."""
        last_update = sa.func.coalesce(threads.c.updated_at, threads.c.created_at)
        query = sa.select(threads.c.number).where(*self._issues, threads.c.state == "open", last_update < moment)
        return self._numbers(query, limit)

    def has_bot_trace(self, label: str | None, since: datetime) -> bool:
        """Whether a bot has since added that label to a thread, or with no label, closed one."""
        added = sa.and_(events.c.kind == "labeled", sa.func.lower(events.c.name) == (label or "").lower())
        closed = sa.and_(events.c.kind == "closed", events.c.commit.is_(None))
        recent = (events.c.repository_id == self._repository_id, events.c.is_bot, events.c.created_at >= since)
        with self._database.read() as connection:
            return bool(connection.scalar(sa.select(sa.exists().where(*recent, added if label else closed))))

    def last_comment(self) -> datetime | None:
        query = sa.select(sa.func.max(comments.c.created_at)).where(comments.c.repository_id == self._repository_id)
        with self._database.read() as connection:
            written_at: datetime | None = connection.scalar(query)
        return written_at

    def has_comments(self) -> bool:
        with self._database.read() as connection:
            return bool(
                connection.scalar(sa.select(sa.exists().where(comments.c.repository_id == self._repository_id)))
            )

    def failures(self, start: datetime, end: datetime, limit: int) -> list[FailureReport]:
        query = sa.select(*(documents.c[name] for name in FailureReport._fields)).where(
            documents.c.repository_id == self._repository_id,
            documents.c.created_at.between(start, end),
            documents.c.kind == "issue",
            documents.c.profile["error"].as_string() != "",
            sa.exists().where(_same_thread(documents, threads), ~threads.c.is_bot),
        )
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(documents.c.created_at.desc(), documents.c.number).limit(limit))
            return [FailureReport(*row) for row in rows]

    def _numbers(self, query: sa.Select[int], limit: int) -> list[int]:
        with self._database.read() as connection:
            return list(connection.scalars(query.order_by(threads.c.number.desc()).limit(limit)))


def _same_thread(one: sa.FromClause, other: sa.FromClause) -> sa.ColumnElement[bool]:
    return sa.and_(one.c.repository_id == other.c.repository_id, one.c.number == other.c.number)


def _has(table: sa.Table, *conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return sa.exists().where(_same_thread(table, threads), *conditions)


def _changed_since(moment: datetime) -> sa.ColumnElement[bool]:
    """A cheap filter on `updated_at`, which avoids reading most issues' comments and events."""
    return sa.or_(threads.c.updated_at.is_(None), threads.c.updated_at >= moment)


def _last_word(moment: datetime) -> sa.ColumnElement[datetime]:
    said = sa.select(sa.func.max(comments.c.created_at)).where(
        _same_thread(comments, threads), ~comments.c.is_bot, comments.c.created_at <= moment
    )
    return sa.func.coalesce(said.scalar_subquery(), threads.c.created_at)
