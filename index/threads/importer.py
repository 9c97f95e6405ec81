"""Loads threads from JSON or JSON Lines files, gzipped or not. A broken record costs only itself."""

import codecs
import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from index.threads.model import Thread
from index.threads.records import InvalidRecord, thread_from_json
from signatures.errors import FixtrailError

MAX_RECORD_CHARACTERS = 64_000_000
_CHUNK = 1 << 20
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}

OnProblem = Callable[[str], None]


def read_threads(name: str, repository: str, on_problem: OnProblem) -> Iterator[Thread]:
    """`name` is a path, or `-` for standard input. `on_problem` hears of each record that is passed over."""
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
            for line, record in _Records(_text(raw), lambda line, why: on_problem(f"{name}, line {line}: {why}")):
                try:
                    yield thread_from_json(record, repository)
                except InvalidRecord as error:
                    on_problem(f"{name}, line {line}: {error}")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            on_problem(f"{name}: the gzip data is damaged ({error}); the rest of the file was not read")
        except OSError as error:
            raise FixtrailError(f"cannot read {name}: {error.strerror}") from None


def _text(raw: BinaryIO) -> TextIO:
    stream: io.BufferedReader[Any] = io.BufferedReader(raw)  # type: ignore[type-var]
    if stream.peek(2).startswith(b"\x1f\x8b"):
        stream = io.BufferedReader(gzip.GzipFile(fileobj=stream))
    start = stream.peek(4)[:4]
    encoding = next((name for mark, name in _ENCODINGS.items() if start.startswith(mark)), None)
    if encoding is None and b"\0" in start:
        encoding = "utf-16-be" if start.startswith(b"\0") else "utf-16-le"
    return io.TextIOWrapper(stream, encoding or "utf-8-sig", errors="surrogateescape" if not encoding else "replace")


class _Records:
    """Yields each top-level object with its line number, holding only a little of the file at a time.

    Brackets and commas between objects are skipped, which covers an array, JSON Lines, and the arrays that
    `gh api --paginate` prints one after another.
    """

    def __init__(self, text: TextIO, on_problem: Callable[[int, str], None]) -> None:
        self._text = text
        self._on_problem = on_problem
        self._decoder = json.JSONDecoder(strict=False)
        self._buffer = ""
        self._position = 0
        self._line = 1

    def __iter__(self) -> Iterator[tuple[int, object]]:
        while self._skip_to_record():
            try:
                record, end = self._decoder.raw_decode(self._buffer, self._position)
            except (ValueError, RecursionError) as error:
                self._recover(error)
                continue
            yield self._line, record
            self._advance(end)

    def _skip_to_record(self) -> bool:
        while True:
            gap = _BETWEEN_RECORDS.match(self._buffer, self._position)
            self._advance(gap.end() if gap else self._position)
            if self._position < len(self._buffer):
                return True
            if not self._read_more():
                return False

    def _recover(self, error: ValueError | RecursionError) -> None:
        """Either the record is not all in the buffer yet, or it is broken and the next one starts on a later line."""
        following = self._next_record()
        if following is None and self._read_more():
            return
        why = (
            error.msg.removesuffix(" at").removesuffix(" starting")
            if isinstance(error, json.JSONDecodeError)
            else error
        )
        self._on_problem(self._line, f"not valid JSON ({why})")
        self._advance(len(self._buffer) if following is None else following)

    def _next_record(self) -> int | None:
        """Where the next object starts that is indented no deeper than this one."""
        line_start = self._buffer.rfind("\n", 0, self._position) + 1
        indent = min(self._position - line_start, 8)
        found = re.compile(rf"\n[ \t\ufeff\[]{{0,{indent}}}(?=\{{)").search(self._buffer, self._position)
        return found.end() if found else None

    def _read_more(self) -> bool:
        waiting = len(self._buffer) - self._position
        if waiting > MAX_RECORD_CHARACTERS:
            raise FixtrailError(f"line {self._line}: a record is longer than {MAX_RECORD_CHARACTERS:,} characters")
        more = self._text.read(max(_CHUNK, waiting))
        kept = max(0, self._position - 9)  # enough to tell the record's indentation
        self._buffer, self._position = self._buffer[kept:] + _as_windows_text(more), self._position - kept
        return bool(more)

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position


def _as_windows_text(text: str) -> str:
    """Bytes that are not UTF-8 come from a file that an editor saved in Windows-1252."""
    return re.sub("[\udc80-\udcff]", lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), text)
