"""One version of one file, and a bounded memory of those read lately."""

import re
import sys
import threading
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_CACHED_BYTES = 256 * 1024 * 1024

_BYTES_PER_SOURCE = 500
_BYTES_PER_LINE = 12  # Its pointer, and its share of the file's definitions.
_BYTES_PER_ENTRY = 40

_DEFINITION = re.compile(r"([ \t]*)(?:async\s+def|def|class)\s+(\w+)")


class _Definition(NamedTuple):
    line: int
    indent: int
    name: str


class SourceFile:
    """A file's lines, numbered as Python numbers them."""

    def __init__(self, content: bytes) -> None:
        text = content.decode("utf-8-sig", errors="replace")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.lines = tuple(text.split("\n"))

    def line(self, number: int) -> str:
        """Stripped, and empty past the end of the file."""
        return self.lines[number - 1].strip() if 0 < number <= len(self.lines) else ""

    def defines(self, name: str) -> bool:
        return any(definition.name == name for definition in self._definitions)

    def is_inside(self, number: int, name: str) -> bool:
        """Whether a line is in a function or class of that name.

        Indentation is enough to tell, works on any Python's syntax, and is far cheaper than parsing.
        """
        if not self.line(number):
            return False
        above = bisect_right(self._definitions, number, key=lambda definition: definition.line)
        depth = sys.maxsize
        for definition in reversed(self._definitions[:above]):
            if definition.indent < depth:
                if definition.name == name:
                    return True
                depth = definition.indent
            if depth == 0:
                break
        return False

    @cached_property
    def _definitions(self) -> list[_Definition]:
        return [
            _Definition(number, len(found[1]), found[2])
            for number, line in enumerate(self.lines, start=1)
            if ("def " in line or "class " in line) and (found := _DEFINITION.match(line))
        ]


class SourceCache:
    """Sources by a key that names their content. When it is full, it starts again from nothing.

    Versions of a file share most of their lines, so each distinct line is kept once. Dropping single sources would
    free next to none of them.
    """

    def __init__(self, max_bytes: int = MAX_CACHED_BYTES) -> None:
        self._sources: dict[str, SourceFile] = {}
        self._lines: dict[str, str] = {}
        self._size = 0
        self._max_bytes = max_bytes
        self._lock = threading.Lock()

    def get(self, key: str, read: Callable[[], bytes]) -> SourceFile:
        if source := self._sources.get(key):
            return source
        source = SourceFile(read())
        with self._lock:
            if self._size > self._max_bytes:
                self._sources, self._lines, self._size = {}, {}, 0
            self._size += self._share_lines(source)
            return self._sources.setdefault(key, source)

    def _share_lines(self, source: SourceFile) -> int:
        """Returns the memory that the source adds."""
        known = len(self._lines)
        source.lines = tuple(map(self._lines.setdefault, source.lines, source.lines))
        new_lines = islice(reversed(self._lines), len(self._lines) - known)
        new_bytes = sum(sys.getsizeof(line) + _BYTES_PER_ENTRY for line in new_lines)
        return _BYTES_PER_SOURCE + _BYTES_PER_LINE * len(source.lines) + new_bytes


SOURCES = SourceCache()
"""One for the whole process, so that its limit holds however many repositories are open."""
