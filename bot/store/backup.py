"""A backup is one SQLite file, whichever database it came from, and it restores into either."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import sqlalchemy as sa

from bot.store.copying import copy_rows, skip_ids, tables_in
from bot.store.migrate import migrate, schema_of
from bot.store.owed_jobs import carry_jobs
from index.store.columns import metadata
from index.store.database import Database
from index.store.engines import create_engine, describe, explained, is_sqlite, snapshot, sqlite_url
from index.store.tables import repositories, threads
from signatures.errors import FixtrailError


class BackupError(FixtrailError):
    """A backup that cannot be made or restored. Nothing was changed."""


class Contents(NamedTuple):
    repositories: int
    threads: int


def write_backup(url: sa.URL, file: Path) -> Contents:
    """Copy the database as of one moment, while others write to it. It is neither created nor migrated."""
    if file.exists():
        raise BackupError(f"{file} exists; choose another name, or name a folder to get a dated file in it")
    with _scratch_file(file.parent) as draft, explained(url, "back up"):
        if is_sqlite(url) and not Path(str(url.database)).exists():
            raise BackupError(f"there is no database at {describe(url)}; run this with the server's variables")
        with _opened(url) as source:
            _copy_database(source, draft)
        contents = _check(draft)
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(file)
    return contents


def restore_backup(backup: BinaryIO, database: Database, scratch_folder: Path) -> Contents:
    """Fill a database that has no repositories, in one transaction. A backup from an earlier release is migrated."""
    with _scratch_file(scratch_folder) as copy, explained(database.url, "restore"):
        with database.read() as target:
            _require_unused(target)
        with copy.open("wb") as written:
            shutil.copyfileobj(backup, written)
        contents = _check(copy)
        with _opened(sqlite_url(copy)) as engine:
            migrate(engine)
            with engine.connect() as source, database.write() as target:
                _require_unused(target)
                tables = tables_in(source, only=metadata.tables)
                for table in reversed(tables):
                    target.execute(table.delete())  # A server's first start leaves rows even with no repository.
                copy_rows(tables, source, target)
                carry_jobs(source, target)
                skip_ids(target)
    return contents


def _copy_database(source: sa.Engine, draft: Path) -> None:
    with snapshot(source) as connection:
        schema = schema_of(connection)
        if schema is None:
            raise BackupError(f"{describe(source.url)} holds no data of fixtrail; run this with the server's variables")
        if is_sqlite(source.url):
            connection.rollback()
            # Unlike a copy of the file, this leaves out free pages and the deleted text in them.
            connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            return
        with _opened(sqlite_url(draft)) as engine:
            migrate(engine, schema)
            with engine.connect() as target:
                target.exec_driver_sql("PRAGMA journal_mode = DELETE")  # so that the one file holds it all
                target.exec_driver_sql("BEGIN")
                copy_rows(tables_in(target), connection, target)
                carry_jobs(connection, target)
                target.commit()


def _check(file: Path) -> Contents:
    try:
        with _opened(sqlite_url(file)) as engine, engine.connect() as connection:
            if schema_of(connection) is None:
                raise BackupError("the file is empty, or is not a backup of fixtrail")
            if connection.exec_driver_sql("PRAGMA integrity_check").scalar() != "ok":
                raise BackupError("the backup is damaged")
            return Contents(_count(connection, repositories), _count(connection, threads))
    except sa.exc.DatabaseError as error:
        raise BackupError(f"the file is damaged, compressed, or not a backup of fixtrail ({error.orig})") from None


def _require_unused(connection: sa.Connection) -> None:
    if _count(connection, repositories):
        where = describe(connection.engine.url)
        raise BackupError(f"the database at {where} is in use; restore into a new data folder or a new database")


def _count(connection: sa.Connection, table: sa.Table) -> int:
    return connection.execute(sa.select(sa.func.count()).select_from(table)).scalar_one()


@contextmanager
def _opened(url: sa.URL) -> Iterator[sa.Engine]:
    engine = create_engine(url)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _scratch_file(folder: Path) -> Iterator[Path]:
    """Yield a temporary file in its own folder, so that SQLite's journals are removed with it."""
    try:
        scratch = tempfile.TemporaryDirectory(dir=folder, prefix=".fixtrail-")
    except OSError as error:
        raise BackupError(f"cannot write to {folder}: {error.strerror}") from None
    with scratch:
        file = Path(scratch.name, "backup.db")
        file.touch(mode=0o600)
        yield file
