"""Opens SQLite or PostgreSQL, and hands out connections for reading and for writing."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from index.store.migrate import migrate
from signatures.errors import FixtrailError

BUSY_TIMEOUT_SECONDS = 30


class DatabaseUnavailable(FixtrailError):
    """The database cannot be opened."""


class Database:
    """A migrated database. Safe to share between threads."""

    def __init__(self, url: str) -> None:
        self.url = _parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else sa.create_engine(self.url, pool_pre_ping=True)
        try:
            migrate(self.engine)
        except sa.exc.DatabaseError as error:
            self.close()
            raise DatabaseUnavailable(f"cannot open the database at {self.url}: {error.orig}") from None

    @classmethod
    def in_folder(cls, folder: Path) -> "Database":
        try:
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise DatabaseUnavailable(f"cannot create the data folder {folder}: {error.strerror}") from None
        return cls(sa.URL.create("sqlite", database=str(folder / "fixtrail.db")).render_as_string())

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Keep it short: on SQLite it holds the only write lock."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                # A transaction that reads first fails at once, without waiting, if another one wrote meanwhile.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that offers `on_conflict_do_update` and `on_conflict_do_nothing` on both databases."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def close(self) -> None:
        self.engine.dispose()


def _parse_url(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        raise DatabaseUnavailable("the database URL should look like postgresql://USER:PASSWORD@HOST/NAME") from None
    if parsed.get_backend_name() in ("postgres", "postgresql"):
        return parsed.set(drivername="postgresql+psycopg")
    if parsed.get_backend_name() != "sqlite":
        raise DatabaseUnavailable(f"{parsed.get_backend_name()} is not supported: use PostgreSQL or SQLite")
    return parsed


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(url, connect_args={"timeout": BUSY_TIMEOUT_SECONDS, "isolation_level": None})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = FAST")

    return engine
