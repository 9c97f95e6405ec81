"""Opens the database, and hands out connections for reading and for writing."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from index.store.engines import DatabaseUnavailable, create_engine, explained, is_sqlite, parse_url

_OLDEST_SQLITE = (3, 35)
"""The first with `RETURNING`."""


class Database:
    """A pool of connections; `bot.store.migrate.open_database` also brings the schema up to date. Thread-safe."""

    def __init__(self, url: str | sa.URL) -> None:
        self.url = parse_url(url) if isinstance(url, str) else url
        self.is_sqlite = is_sqlite(self.url)
        self.engine = create_engine(self.url)
        # SQLite's own wait polls, and a thread can lose every round. Threads of one process queue here instead.
        self._writing = threading.RLock() if self.is_sqlite else nullcontext()
        try:
            with explained(self.url, "open"):
                self._prepare()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Keep it short: on SQLite it holds the only write lock."""
        with self._writing, self.engine.begin() as connection:
            if self.is_sqlite:
                # A transaction that reads first fails at once, without waiting, if another one wrote meanwhile.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An insert that offers `on_conflict_do_update` and `on_conflict_do_nothing` on both databases."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def close(self) -> None:
        self.engine.dispose()

    def _prepare(self) -> None:
        if not self.is_sqlite:
            with self.read() as connection:
                encoding = connection.exec_driver_sql("SHOW server_encoding").scalar()
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise DatabaseUnavailable(f"the database's encoding is {encoding}; create it with ENCODING 'UTF8'")
        elif sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise DatabaseUnavailable(
                f"this Python has SQLite {sqlite3.sqlite_version}, and fixtrail needs 3.35 or later:"
                " use another build of Python, or PostgreSQL through FIXTRAIL_DATABASE_URL"
            )
        elif not (file := Path(str(self.url.database))).exists():
            file.touch(mode=0o600)  # It holds private repositories' text, and the folder may be open to others.
