"""The weeks that have been dealt with, and the digest's own questions to other tables."""

from datetime import datetime

import sqlalchemy as sa

from bot.store.tables.diagnoses import diagnoses
from bot.store.tables.digests import digests
from bot.verdicts import LACKING_FIX
from index.store.database import Database


class DigestStore:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id
        self._own = digests.c.repository_id == repository_id

    def last_week_end(self) -> datetime | None:
        with self._database.read() as connection:
            week_end: datetime | None = connection.scalar(sa.select(sa.func.max(digests.c.week_end)).where(self._own))
        return week_end

    def add_week(self, week_end: datetime, notices: list[int]) -> None:
        values = {"repository_id": self._repository_id, "week_end": week_end, "notices": notices or None}
        with self._database.write() as connection:
            connection.execute(self._database.insert(digests).values(values).on_conflict_do_nothing())

    def unsettled_notices(self) -> dict[datetime, list[int]]:
        query = sa.select(digests.c.week_end, digests.c.notices).where(self._own, digests.c.notices.is_not(None))
        with self._database.read() as connection:
            return {row.week_end: row.notices for row in connection.execute(query)}

    def settle_notices(self, week_end: datetime) -> None:
        with self._database.write() as connection:
            connection.execute(digests.update().where(self._own, digests.c.week_end == week_end).values(notices=None))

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
