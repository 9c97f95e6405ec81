"""Brings a database to this release's schema, one process at a time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock

from index.store.database import Database
from index.store.engines import DatabaseUnavailable, explained, url_in_folder
from signatures.errors import FixtrailError

MIGRATIONS = Path(__file__).parent / "migrations"
_ADVISORY_LOCK = int.from_bytes(b"fixtrail")


class NewerDatabase(FixtrailError):
    """The database was written by a later release."""


def open_database(url: str | sa.URL) -> Database:
    """Open a database and upgrade it to this release's schema."""
    database = Database(url)
    try:
        with explained(database.url, "open"):
            migrate(database.engine)
    except BaseException:
        database.close()
        raise
    return database


def open_in_folder(folder: Path) -> Database:
    """Open the SQLite database in a data folder, creating both if need be."""
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise DatabaseUnavailable(f"cannot create the data folder {folder}: {error.strerror}") from None
    return open_database(url_in_folder(folder))


def migrate(engine: sa.Engine, target: str | None = None) -> None:
    """Upgrade to the target schema, by default this release's. It happens whole or not at all."""
    target = target or _revisions(MIGRATIONS)[0]
    with engine.connect() as connection:
        if schema_of(connection) == target and not _lacks_wal(connection):
            return
    obsolete: list[Path] = []
    with _locked_transaction(engine) as connection:
        schema_of(connection)  # A newer release may have held the lock.
        config = _config(MIGRATIONS)
        config.attributes.update(connection=connection, obsolete_files=obsolete)
        command.upgrade(config, target)
    for file in obsolete:  # Only now is what they held safe in the database.
        file.unlink(missing_ok=True)


def schema_of(connection: sa.Connection) -> str | None:
    """Return the schema revision, or None for a new database. Raise `NewerDatabase` for an unknown one."""
    found = MigrationContext.configure(connection).get_current_heads()
    if unknown := set(found) - set(_revisions(MIGRATIONS)):
        raise NewerDatabase(
            f"the database has schema {min(unknown)}, from a newer fixtrail or another program, and was left untouched;"
            " upgrade fixtrail, or use another database"
        )
    return found[0] if found else None


def write_migration(message: str) -> None:
    """Draft the migration that takes the last one's schema to the tables as they are now declared."""
    config = _config(MIGRATIONS)
    following = int(_revisions(MIGRATIONS)[0]) + 1
    with sa.create_engine("sqlite://").begin() as scratch:
        config.attributes["connection"] = scratch
        command.upgrade(config, "head")
        command.revision(config, message, autogenerate=True, rev_id=f"{following:04}")


@cache
def _revisions(folder: Path) -> list[str]:
    """List the migrations' revisions, newest first."""
    return [script.revision for script in ScriptDirectory.from_config(_config(folder)).walk_revisions()]


def _config(folder: Path) -> Config:
    config = Config()
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config


def _lacks_wal(connection: sa.Connection) -> bool:
    """Whether a SQLite file is not in WAL mode yet, like a new file or a backup copied into place."""
    return connection.dialect.name == "sqlite" and connection.exec_driver_sql("PRAGMA journal_mode").scalar() != "wal"


@contextmanager
def _locked_transaction(engine: sa.Engine) -> Iterator[sa.Connection]:
    if engine.dialect.name != "sqlite":
        with engine.begin() as connection:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            yield connection
        return
    # Switching to WAL cannot wait for SQLite's own lock, so a file lock covers it.
    with FileLock(f"{engine.url.database}.lock"), engine.connect() as connection:
        try:
            with connection.begin():
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                # SQLite alters a table by copying and dropping it, and the drop would cascade to other tables.
                connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        finally:
            connection.invalidate()  # Without its foreign keys, it must not return to the pool.


if __name__ == "__main__":
    write_migration(" ".join(sys.argv[1:]))
