"""What people have told the bot through its commands, as dated rows."""

from collections.abc import Collection
from dataclasses import asdict, fields
from datetime import datetime

import sqlalchemy as sa

from index.store.database import Database
from index.store.tables import corrections
from index.threads.model import Correction

_COLUMNS = [corrections.c[field.name] for field in fields(Correction)]


class CorrectionStore:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id

    def add(self, correction: Correction) -> None:
        """Store a correction. Storing it again has no effect, so a job may run twice."""
        insert = self._database.insert(corrections).values(repository_id=self._repository_id, **asdict(correction))
        with self._database.write() as connection:
            connection.execute(insert.on_conflict_do_nothing())

    def remove(self, correction: Correction) -> None:
        with self._database.write() as connection:
            connection.execute(corrections.delete().filter_by(repository_id=self._repository_id, **asdict(correction)))

    def about(self, number: int, moment: datetime | None = None) -> list[Correction]:
        return self._select(corrections.c.number == number, moment)

    def about_each(self, numbers: Collection[int], moment: datetime | None = None) -> dict[int, list[Correction]]:
        found: dict[int, list[Correction]] = {number: [] for number in numbers}
        for correction in self._select(corrections.c.number.in_(numbers), moment):
            found[correction.number].append(correction)
        return found

    def all(self, moment: datetime | None = None) -> list[Correction]:
        return self._select(sa.true(), moment)

    def _select(self, condition: sa.ColumnElement[bool], moment: datetime | None) -> list[Correction]:
        query = sa.select(*_COLUMNS).where(corrections.c.repository_id == self._repository_id, condition)
        if moment is not None:
            query = query.where(corrections.c.created_at <= moment)
        with self._database.read() as connection:
            return [Correction(*row) for row in connection.execute(query.order_by(corrections.c.created_at))]
