"""One version of one file, and a bounded memory of those read lately."""

import re
import sys
import threading
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_CACHED_LINES = 8_000_000
"""Versions of a file share most of their lines, so a cached line costs little more than its pointer."""

_DEFINITION = re.compile(r"([ \t]*)(?:async\s+def|def|class)\s+(\w+)")


class _Definition(NamedTuple):
    line: int
    indent: int
    name: str


class Source:
    """A file's lines, numbered as Python numbers them."""

    def __init__(self, content: bytes) -> None:
        text = content.decode("utf-8-sig", errors="replace")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        self.lines = tuple(map(sys.intern, text.split("\n")))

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
    """Sources by a key that names their content. The least recently used go first."""

    def __init__(self, max_lines: int = MAX_CACHED_LINES) -> None:
        self._sources: OrderedDict[str, Source] = OrderedDict()
        self._room = max_lines
        self._lock = threading.Lock()

    def get(self, key: str, read: Callable[[], bytes]) -> Source:
        with self._lock:
            if key in self._sources:
                self._sources.move_to_end(key)
                return self._sources[key]
        source = Source(read())
        with self._lock:
            if key not in self._sources:
                self._sources[key] = source
                self._room -= len(source.lines)
            while self._room < 0:
                self._room += len(self._sources.popitem(last=False)[1].lines)
        return source
