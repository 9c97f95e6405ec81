"""The weeks that have been dealt with, and the digest's own questions to other tables."""

from collections.abc import Set
from datetime import datetime
from functools import cache

import sqlalchemy as sa

from bot.behaviours.stale.traces import PURPOSE, marker_prefix
from bot.settings.stale import StaleSettings
from bot.store.tables.diagnoses import diagnoses
from bot.store.tables.digests import digests
from bot.verdicts import LACKING_FIX
from index.store.database import Database
from index.store.tables import comments, events, threads


class DigestStore:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id
        self._own = digests.c.repository_id == repository_id

    def last_week_end(self) -> datetime | None:
        with self._database.read() as connection:
            week_end: datetime | None = connection.scalar(sa.select(sa.func.max(digests.c.week_end)).where(self._own))
        return week_end

    def add_week(self, week_end: datetime) -> None:
        insert = self._database.insert(digests).values(repository_id=self._repository_id, week_end=week_end)
        with self._database.write() as connection:
            connection.execute(insert.on_conflict_do_nothing())

    def guarded(self, start: datetime, accounts: Set[str], settings: StaleSettings, commanded: Set[int]) -> list[int]:
        """List the issues, open at `start` or since, that bear a hold or a write of ours, idlest first."""
        was_open = (threads.c.state == "open") | (threads.c.closed_at >= start)
        issues = (threads.c.repository_id == self._repository_id, threads.c.kind == "issue", was_open)
        done = sa.select(events.c.number, events.c.kind, events.c.name, events.c.login).join(
            threads, (threads.c.repository_id == events.c.repository_id) & (threads.c.number == events.c.number)
        )
        said = sa.select(comments.c.number).where(
            comments.c.repository_id == self._repository_id,
            comments.c.login.in_(accounts),
            comments.c.body.contains(marker_prefix(PURPOSE)),
        )
        holds = cache(settings.means_keep_open)
        with self._database.read() as connection:
            found = {*commanded, *connection.scalars(said)}
            for row in connection.execute(done.where(*issues, events.c.kind.in_(("labeled", "unlabeled", "reopened")))):
                if holds(row.name or "") if row.kind == "labeled" else row.login in accounts:
                    found.add(row.number)
            query = sa.select(threads.c.number, threads.c.labels).where(*issues).order_by(threads.c.updated_at)
            return [
                row.number for row in connection.execute(query) if row.number in found or any(map(holds, row.labels))
            ]

    def has_diagnosed(self, moment: datetime) -> bool:
        """Whether the bot had ever run on the repository by then."""
        query = sa.select(diagnoses.c.number).where(*self._diagnosed_by(moment))
        with self._database.read() as connection:
            return connection.scalar(query.limit(1)) is not None

    def diagnosed_as_fixed(self, moment: datetime, limit: int) -> list[tuple[int, int, str]]:
        """Issue, comment and today's verdict, newest first."""
        has_fix = diagnoses.c.verdict.in_(LACKING_FIX)
        query = sa.select(diagnoses.c.number, diagnoses.c.comment_id, diagnoses.c.verdict)
        query = query.where(*self._diagnosed_by(moment), has_fix).order_by(diagnoses.c.created_at.desc())
        with self._database.read() as connection:
            return [(row.number, row.comment_id, row.verdict) for row in connection.execute(query.limit(limit))]

    def _diagnosed_by(self, moment: datetime) -> list[sa.ColumnElement[bool]]:
        return [diagnoses.c.repository_id == self._repository_id, diagnoses.c.created_at <= moment]
