"""Keeps on disk what was derived from commits. Losing it costs only time, so no fault here is an error."""

import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from index.checksums import sealed, unsealed

_BATCH_SIZE = 500
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

logger = logging.getLogger(__name__)


class SqliteCache:
    """Bytes by key, shared between threads and processes. What another `maker` stored is not seen."""

    def __init__(self, file: Path, maker: str) -> None:
        self._file = file
        self._maker = maker
        self._warned = False

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with self._forgiving(), self._connect() as connection:
            for start in range(0, len(keys), _BATCH_SIZE):
                batch = keys[start : start + _BATCH_SIZE]
                query = f"SELECT key, value FROM entries WHERE maker = ? AND key IN ({','.join('?' * len(batch))})"
                rows = connection.execute(query, [self._maker, *batch])
                found |= {key: value for key, stored in rows if (value := unsealed(stored)) is not None}
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._forgiving(), self._connect() as connection:
            rows = [(key, self._maker, sealed(value)) for key, value in values.items()]
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._file)) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, maker TEXT, value BLOB)")
            yield connection

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) in _DAMAGED:
                with suppress(OSError):
                    self._file.unlink()
            if not self._warned:
                logger.warning("cannot use the cache %s, so working without it: %s", self._file, error)
                self._warned = True
