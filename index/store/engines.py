"""Connects to SQLite or PostgreSQL, and reports their errors without the URL's secrets."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from index.threads.text import storable
from signatures.errors import FixtrailError

BUSY_TIMEOUT_SECONDS = 30
# Each length of an IN list is another statement, of up to 100 kB. At the default, a connection grows by 13 MB.
_STATEMENTS_KEPT = 16
_POSTGRES_DEFAULTS = {"connect_timeout": "10", "client_encoding": "utf8"}
_URL_SHAPE = "the database URL should look like postgresql://USER:PASSWORD@HOST/NAME"


class DatabaseUnavailable(FixtrailError):
    """The database cannot be opened, read or written."""


def parse_url(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url.strip())
    except (sa.exc.ArgumentError, ValueError):
        raise DatabaseUnavailable(_URL_SHAPE) from None
    backend = parsed.get_backend_name()
    if backend in ("postgres", "postgresql"):
        # What follows an @ in the password would be taken for the host, and be shown and looked up as one.
        if parsed.password is not None and url.split(":", 2)[2].count("@") > 1:
            raise DatabaseUnavailable(f"{_URL_SHAPE}, with any other @ written as %40")
        return parsed.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise DatabaseUnavailable(f"{backend} is not supported: use PostgreSQL or SQLite")
    if parsed.database in (None, "", ":memory:"):
        raise DatabaseUnavailable("a SQLite URL must name a file, as in sqlite:////var/lib/fixtrail/fixtrail.db")
    return parsed


def sqlite_url(file: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(file))


def url_in_folder(folder: Path) -> sa.URL:
    return sqlite_url(folder / "fixtrail.db")


def is_sqlite(url: sa.URL) -> bool:
    return url.get_backend_name() == "sqlite"


def describe(url: sa.URL) -> str:
    """Where the database is. The query is left out too, since it may hold a password."""
    if is_sqlite(url):
        return str(url.database)
    return sa.URL.create("postgresql", host=url.host, port=url.port, database=url.database).render_as_string()


@contextmanager
def explained(
    url: sa.URL, doing: str, errors: tuple[type[Exception], ...] = (sa.exc.DBAPIError, OSError)
) -> Iterator[None]:
    """Turn a full disk, a lost connection and the like into one line for a person."""
    try:
        yield
    except errors as error:
        cause = str(error.orig if isinstance(error, sa.exc.DBAPIError) else error).partition("\n")[0]
        raise DatabaseUnavailable(f"cannot {doing} the database at {describe(url)}: {cause}") from None


def create_engine(url: sa.URL) -> sa.Engine:
    """Create an engine whose errors omit query parameters, so that no report's text reaches a log."""
    if is_sqlite(url):
        options = {"timeout": BUSY_TIMEOUT_SECONDS, "isolation_level": None, "cached_statements": _STATEMENTS_KEPT}
        engine = sa.create_engine(url, connect_args=options, hide_parameters=True)
        sa.event.listen(engine, "connect", _configure_sqlite)
    else:
        defaults = {name: value for name, value in _POSTGRES_DEFAULTS.items() if name not in url.query}
        engine = sa.create_engine(url, connect_args=defaults, hide_parameters=True, pool_pre_ping=True)
    sa.event.listen(engine, "before_cursor_execute", _clean_parameters, retval=True)
    return engine


@contextmanager
def snapshot(engine: sa.Engine) -> Iterator[sa.Connection]:
    """Open a connection whose reads all see one snapshot. It does not block writers."""
    with engine.connect() as connection:
        if is_sqlite(engine.url):
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = FAST")


def _clean_parameters(_connection: object, _cursor: object, sql: str, values: Any, *_: object) -> tuple[str, Any]:
    """Remove characters that a database refuses from every statement's parameters."""
    return sql, [_clean_row(row) for row in values] if isinstance(values, list) else _clean_row(values)


def _clean_row(row: Any) -> Any:
    if isinstance(row, dict):
        return {name: storable(value) if isinstance(value, str) else value for name, value in row.items()}
    return tuple([storable(value) if isinstance(value, str) else value for value in row])
