"""Caches on disk. Each has a size limit and may be deleted at any time, and a damaged entry counts as missing."""

import hashlib
import logging
import os
import sqlite3
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

MAX_WHEEL_BYTES = 1024**3
MAX_HISTORY_BYTES = 256 * 1024**2
MAX_CHANGE_BYTES = 256 * 1024**2

_CHECKSUM_BYTES = 4
_BATCH_SIZE = 500
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_BYTES_IN_USE = (
    "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)
_DELETE_OLDER_HALF = "DELETE FROM entries WHERE rowid <= (SELECT avg(rowid) FROM entries)"

logger = logging.getLogger(__name__)


class FileCache:
    """Several processes may share it: an entry appears whole or not at all."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._size: int | None = None

    def path(self, key: str) -> Path:
        # Keys hold names that an index chose, which must not choose where we write.
        return self._folder / hashlib.sha256(key.encode(errors="replace")).hexdigest()

    def get(self, key: str) -> bytes | None:
        try:
            content = self.path(key).read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self.path(key))  # The least recently used go first.
        return _unsealed(content)

    def put(self, key: str, content: bytes) -> None:
        """A cache that cannot be written only makes the next run slower."""
        try:
            self.put_stream(key, [_sealed(content)])
        except OSError as error:
            logger.warning("cannot write to the cache in %s: %s", self._folder, error)

    def put_stream(self, key: str, chunks: Iterable[bytes]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=self._folder, suffix=".part")
        try:
            with os.fdopen(handle, "wb") as file:
                file.writelines(chunks)
                size = file.tell()
            Path(name).replace(self.path(key))
        finally:
            Path(name).unlink(missing_ok=True)
        if self._size is None or self._size + size > self._max_bytes:
            self._size = self._prune(keep=self.path(key))
        else:
            self._size += size

    def _prune(self, keep: Path) -> int:
        """Delete the oldest entries until the rest fit, and return their size."""
        entries = []
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                entries.append((path.stat(), path))
        size = sum(status.st_size for status, _ in entries)
        for status, path in sorted(entries, key=lambda entry: entry[0].st_mtime_ns):
            if size > self._max_bytes and path != keep:
                path.unlink(missing_ok=True)
                size -= status.st_size
        return size


class SqliteCache:
    """Bytes by key, shared between threads and processes. What another `maker` stored is not seen."""

    def __init__(self, file: Path, maker: str, max_bytes: int = MAX_CHANGE_BYTES) -> None:
        self._max_bytes = max_bytes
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
                found |= {key: value for key, stored in rows if (value := _unsealed(stored)) is not None}
        return found

    def put(self, values: Mapping[str, bytes]) -> None:
        with self._forgiving(), self._connect() as connection:
            rows = [(key, self._maker, _sealed(value)) for key, value in values.items()]
            connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            # Freed pages are used again, so the file stops growing once the older half is gone.
            if connection.execute(_BYTES_IN_USE).fetchone()[0] > self._max_bytes:
                connection.execute(_DELETE_OLDER_HALF)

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


def _sealed(content: bytes) -> bytes:
    return _checksum(content) + content


def _unsealed(stored: bytes) -> bytes | None:
    content = stored[_CHECKSUM_BYTES:]
    return content if stored[:_CHECKSUM_BYTES] == _checksum(content) else None


def _checksum(content: bytes) -> bytes:
    # Not 0 for empty content, since a power cut can leave a file of zeros.
    return zlib.crc32(content, 1).to_bytes(_CHECKSUM_BYTES)
