"""Where each repository's backfill stands, for the next step and for pages to show."""

from dataclasses import asdict, dataclass, fields
from datetime import datetime

import sqlalchemy as sa

from bot.store.tables.backfills import backfills
from index.store.database import Database
from index.store.repositories import Repository
from index.threads.model import ThreadKind


@dataclass(frozen=True, slots=True)
class Progress:
    reading: ThreadKind | None = "issue"
    cursor: str | None = None
    issues_read: int = 0
    issues_total: int = 0
    pulls_read: int = 0
    pulls_total: int = 0
    paused_until: datetime | None = None
    """When the rate limit lets it go on."""
    caught_up_to: datetime | None = None

    @property
    def is_finished(self) -> bool:
        return self.reading is None

    @property
    def read(self) -> int:
        return self.issues_read + self.pulls_read

    @property
    def total(self) -> int:
        """The number of threads to read. It can grow, since threads opened meanwhile are read too."""
        return self.read if self.is_finished else max(self.issues_total + self.pulls_total, self.read)


def progress_of(database: Database, repository: Repository) -> Progress | None:
    """Return the backfill's progress, or None before its first step."""
    query = sa.select(*(backfills.c[field.name] for field in fields(Progress)))
    with database.read() as connection:
        row = connection.execute(query.where(backfills.c.repository_id == repository.id)).first()
    return Progress(*row) if row else None


def save_progress(database: Database, repository: Repository, progress: Progress) -> None:
    insert = database.insert(backfills).values(repository_id=repository.id, **asdict(progress))
    with database.write() as connection:
        connection.execute(insert.on_conflict_do_update(index_elements=["repository_id"], set_=asdict(progress)))


def save_caught_up(database: Database, repository: Repository, moment: datetime | None) -> None:
    update = backfills.update().where(backfills.c.repository_id == repository.id)
    with database.write() as connection:
        connection.execute(update.values(caught_up_to=moment))


def forget_progress(database: Database, repository: Repository) -> None:
    """Make the backfill start over. Stored threads are kept."""
    with database.write() as connection:
        connection.execute(backfills.delete().where(backfills.c.repository_id == repository.id))
