"""Objects, read through a long-lived `git cat-file`: a process for each would cost fifty times as much."""

import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from index.syntax.source import MAX_FILE_BYTES

MAX_RUNNING = 8
"""For all repositories together. A reader that was stopped starts again when it is next asked."""


class GitObject(NamedTuple):
    sha: str
    content: bytes | None
    """None past the size limit."""


class ObjectReader:
    def __init__(self, start: Callable[[], subprocess.Popen[bytes]]) -> None:
        self._start = start
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def read(self, name: str) -> GitObject | None:
        """Raises `EOFError` where git dies, as it does on an object that a partial clone has yet to fetch."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._stop()
                self._process = self._start()
            _running.note_use(self)
            try:
                return self._exchange(self._process, name)
            except BaseException:
                self._stop()  # Half a reply would be taken for the answer to the next request.
                raise

    def close(self, *, wait: bool = True) -> None:
        if self._lock.acquire(blocking=wait):
            try:
                self._stop()
            finally:
                self._lock.release()

    def _exchange(self, process: subprocess.Popen[bytes], name: str) -> GitObject | None:
        assert process.stdin is not None and process.stdout is not None
        with suppress(BrokenPipeError):
            process.stdin.write(f"{name}\n".encode())
            process.stdin.flush()
        header = process.stdout.readline().split()
        if not header:
            raise EOFError
        if not header[-1].isdigit():
            return None
        sha, size = header[0].decode(), int(header[-1])
        if size > MAX_FILE_BYTES:
            self._stop()
            return GitObject(sha, None)
        content = process.stdout.read(size + 1)
        if len(content) <= size:
            raise EOFError
        return GitObject(sha, content[:-1])

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            _running.remove(self)
            with suppress(BrokenPipeError), process:
                process.kill()


class _RunningReaders:
    """The least recently used first."""

    def __init__(self) -> None:
        self._readers: dict[ObjectReader, None] = {}
        self._lock = threading.Lock()

    def note_use(self, reader: ObjectReader) -> None:
        with self._lock:
            self._readers.pop(reader, None)
            self._readers[reader] = None
            surplus = list(self._readers)[:-MAX_RUNNING]
        for other in surplus:
            other.close(wait=False)  # One that is busy is left for later, as waiting could deadlock.

    def remove(self, reader: ObjectReader) -> None:
        with self._lock:
            self._readers.pop(reader, None)


_running = _RunningReaders()
