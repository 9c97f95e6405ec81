"""Brings a database to this release's schema, one process at a time."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock

from signatures.errors import FixtrailError

MIGRATIONS = Path(__file__).parent / "migrations"
_ADVISORY_LOCK = int.from_bytes(b"fixtrail")


class NewerDatabase(FixtrailError):
    """The database was written by a later release."""


def migrate(engine: sa.Engine) -> None:
    config = _config()
    scripts = ScriptDirectory.from_config(config)
    with engine.connect() as connection:
        current = MigrationContext.configure(connection).get_current_revision()
    if current == scripts.get_current_head():
        return
    if current is not None and current not in {script.revision for script in scripts.walk_revisions()}:
        raise NewerDatabase(f"the database has schema {current}, from a newer fixtrail; upgrade fixtrail to open it")
    with _locked_transaction(engine) as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def write_migration(message: str) -> None:
    """Draft the migration that takes the last one's schema to the tables as they are now declared."""
    config = _config()
    following = int(ScriptDirectory.from_config(config).get_current_head() or 0) + 1
    with sa.create_engine("sqlite://").begin() as scratch:
        config.attributes["connection"] = scratch
        command.upgrade(config, "head")
        command.revision(config, message, autogenerate=True, rev_id=f"{following:04}")


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


@contextmanager
def _locked_transaction(engine: sa.Engine) -> Iterator[sa.Connection]:
    if engine.dialect.name == "sqlite":
        # Switching to WAL cannot wait for SQLite's own lock, so a file lock covers it.
        with FileLock(f"{engine.url.database}.lock"), engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
    else:
        with engine.begin() as connection:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            yield connection


if __name__ == "__main__":
    write_migration(" ".join(sys.argv[1:]))
