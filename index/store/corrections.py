"""What people have told the bot through its commands, as dated rows."""

from collections.abc import Collection
from dataclasses import asdict, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from index.store.database import Database
from index.store.tables import corrections
from index.threads.model import Correction

_COLUMNS = [corrections.c[field.name] for field in fields(Correction)]
_ALL = sa.select(*_COLUMNS).where(corrections.c.repository_id == sa.bindparam("own")).order_by(corrections.c.created_at)
_ABOUT = _ALL.where(corrections.c.number.in_(sa.bindparam("numbers", expanding=True)))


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
        return self._select(_ABOUT, moment, numbers=[number])

    def about_each(self, numbers: Collection[int], moment: datetime | None = None) -> dict[int, list[Correction]]:
        found: dict[int, list[Correction]] = {number: [] for number in numbers}
        for correction in self._select(_ABOUT, moment, numbers=list(numbers)):
            found[correction.number].append(correction)
        return found

    def all(self, moment: datetime | None = None) -> list[Correction]:
        return self._select(_ALL, moment)

    def _select(
        self, query: sa.Select[*tuple[Any, ...]], moment: datetime | None, **values: object
    ) -> list[Correction]:
        with self._database.read() as connection:
            found = [Correction(*row) for row in connection.execute(query, {"own": self._repository_id, **values})]
        return [each for each in found if moment is None or each.created_at <= moment]
