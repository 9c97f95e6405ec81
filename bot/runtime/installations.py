"""The state of each repository's installation: loaded, suspended or archived."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import TypedDict, Unpack

import sqlalchemy as sa

from bot.behaviours.follow.issue import TOO_OLD
from bot.store.tables.installations import installations
from index.store.database import Database
from index.store.repositories import Repository
from index.store.tables import threads


@dataclass(frozen=True, slots=True)
class Installation:
    installed_at: datetime
    ready: bool
    """Its history is loaded."""
    suspended: bool
    archived: bool
    code_change: int
    handled_change: int

    @property
    def is_active(self) -> bool:
        return not self.suspended and not self.archived


class InstallationFields(TypedDict, total=False):
    installed_at: datetime
    ready: bool
    suspended: bool
    archived: bool
    handled_change: int


class InstallationStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, repository: Repository, installed_at: datetime, *, ready: bool) -> None:
        """Insert the installation unless it exists."""
        start = {"ready": ready, "suspended": False, "archived": False, "code_change": 0, "handled_change": 0}
        insert = self._database.insert(installations).values(repository_id=repository.id, installed_at=installed_at)
        with self._database.write() as connection:
            connection.execute(insert.values(**start).on_conflict_do_nothing())

    def of(self, repository: Repository) -> Installation | None:
        query = sa.select(*(installations.c[field.name] for field in fields(Installation)))
        with self._database.read() as connection:
            row = connection.execute(query.where(installations.c.repository_id == repository.id)).first()
        return Installation(*row) if row else None

    def update(self, repository: Repository, **values: Unpack[InstallationFields]) -> None:
        self._update(repository, dict(values))

    def note_code_change(self, repository: Repository) -> None:
        self._update(repository, {"code_change": installations.c.code_change + 1})

    def unheard_changes(self, repository: Repository, installation: Installation) -> dict[int, int]:
        """Map each issue that changed lately, and since the handlers last ran, to its change number, lowest first."""
        query = sa.select(threads.c.number, threads.c.change).where(
            threads.c.repository_id == repository.id,
            threads.c.kind == "issue",
            threads.c.change > installation.handled_change,
            threads.c.updated_at >= max(installation.installed_at, datetime.now(UTC) - TOO_OLD),
        )
        with self._database.read() as connection:
            return {
                row.number: row.change for row in connection.execute(query.order_by(threads.c.change, threads.c.number))
            }

    def _update(self, repository: Repository, values: dict[str, object]) -> None:
        update = installations.update().where(installations.c.repository_id == repository.id)
        with self._database.write() as connection:
            connection.execute(update.values(values))
