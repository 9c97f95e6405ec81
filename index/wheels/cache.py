"""What was fetched from an index, kept on disk. It may be deleted at any time."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from index.checksums import sealed, unsealed

logger = logging.getLogger(__name__)

MAX_BYTES = 2 * 1024**3


class FileCache:
    """Several processes may share it: an entry appears whole or not at all."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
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
        return unsealed(content)

    def put(self, key: str, content: bytes) -> None:
        """A cache that cannot be written only makes the next run slower."""
        try:
            self.put_stream(key, [sealed(content)])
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
