"""Finds the JSON objects in a text, holding only a little of it at a time. A broken one costs only itself."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from index.importing.decoding import UnreadableExport

MAX_RECORD_CHARACTERS = 64_000_000
# Skipping these covers an array, JSON Lines, and the arrays that `gh api --paginate` prints one after another.
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff\x1a\x1e]*")
_OBJECT_START = re.compile(r'\n(?P<indent>[ \t]*)[\ufeff\[,]*(?=\{)|[,\[}][ \t]*(?=\{[ \t]*")')
_GOES_ON = re.compile(r"[,}\]]|\S[ \t\r]*\n")
_LOOKAHEAD = 64
"""Longer than any word, number or escape of JSON that the end of a piece may cut in two."""


class Record(NamedTuple):
    place: str
    value: dict[str, Any]
    text: str


class Scanner:
    def __init__(self, pieces: Iterator[str], on_problem: Callable[[str, str], None]) -> None:
        """`on_problem` is told the place and the cause."""
        self._pieces = pieces
        self._on_problem = on_problem
        self._decoder = json.JSONDecoder(strict=False)
        self._buffer = ""
        self._position = 0
        self._line = 1
        self._column = 1
        self._on_this_line = 0
        self._open_arrays = 0
        self._has_skipped = False
        self._damage: UnreadableExport | None = None

    def __iter__(self) -> Iterator[Record]:
        while self._skip_to_record():
            self._on_this_line += 1
            try:
                value, end = self._decode()
            except (ValueError, RecursionError) as error:
                self._recover(error)
                continue
            yield Record(self._place(), value, self._buffer[self._position : end])
            self._advance(end)
        if self._damage:
            raise self._damage
        if self._open_arrays > 0 and not self._has_skipped:
            raise UnreadableExport("the file is cut off: its list of records is never closed")

    def _place(self) -> str:
        """`gh` prints all of its records on one line."""
        return f"line {self._line}" + (f", record {self._on_this_line}" if self._on_this_line > 1 else "")

    def _skip_to_record(self) -> bool:
        while True:
            gap = _BETWEEN_RECORDS.match(self._buffer, self._position)
            self._open_arrays += gap[0].count("[") - gap[0].count("]") if gap else 0
            self._advance(gap.end() if gap else self._position)
            if self._position < len(self._buffer):
                return True
            if not self._read_more():
                return False

    def _decode(self) -> tuple[dict[str, Any], int]:
        if self._buffer[self._position] != "{":
            raise json.JSONDecodeError("expected an object that starts with {", "", 0)
        while True:
            try:
                return self._decoder.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                may_go_on = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - _LOOKAHEAD
                if not (may_go_on and self._read_more()):
                    raise

    def _recover(self, error: ValueError | RecursionError) -> None:
        place, first_line = self._place(), self._line
        if isinstance(error, json.JSONDecodeError):
            why = f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
        else:
            why = "nested too deeply, or holds too long a number"
        rest = self._buffer[error.pos :] if isinstance(error, json.JSONDecodeError) and error.doc else None
        is_cut_off = rest is not None and (str(error).startswith("Unterminated") or not _GOES_ON.search(rest))
        self._has_skipped = True
        self._skip_broken(same_line=isinstance(error, json.JSONDecodeError))
        at_the_end = self._position == len(self._buffer)
        if self._damage and at_the_end:
            return  # The damage cut this record short, and is reported itself.
        if is_cut_off and at_the_end:
            raise UnreadableExport(f"{place}: the file is cut off inside this record")
        if self._line > first_line + 1:
            why += "; no record follows" if at_the_end else f"; reading goes on at line {self._line}"
        self._on_problem(place, why)

    def _skip_broken(self, *, same_line: bool) -> None:
        """Go to an object that starts a line no further right than the broken one did, or to any whole thread."""
        depth = self._column if self._on_this_line == 1 else 1
        while True:
            found = _OBJECT_START.search(self._buffer, self._position)
            if found is None:
                self._advance(max(self._position, len(self._buffer) - _LOOKAHEAD))
                if not self._read_more():
                    return self._advance(len(self._buffer))
                continue
            self._advance(found.end())
            if found["indent"] is not None and len(found["indent"]) < depth:
                return None
            if same_line:
                try:
                    if {"number", "title"} <= self._decode()[0].keys():
                        return None
                except json.JSONDecodeError:
                    pass
                except (ValueError, RecursionError):
                    same_line = False  # Trying each level of it in turn would take minutes.

    def _read_more(self) -> bool:
        """At least doubles what is waiting, so that a long record is decoded only a few times."""
        waiting = len(self._buffer) - self._position
        if waiting > MAX_RECORD_CHARACTERS:
            why = f"a record is longer than {MAX_RECORD_CHARACTERS:,} characters; the rest was not read"
            raise UnreadableExport(f"line {self._line}: {why}")
        more, length = [], 0
        try:
            for piece in self._pieces:
                more.append(piece)
                length += len(piece)
                if length > min(waiting, MAX_RECORD_CHARACTERS - waiting):
                    break
        except UnreadableExport as damage:
            self._damage = damage
        if length:
            self._buffer, self._position = "".join([self._buffer[self._position :], *more]), 0
        return length > 0

    def _advance(self, position: int) -> None:
        last_break = self._buffer.rfind("\n", self._position, position)
        if last_break < 0:
            self._column += position - self._position
        else:
            self._line += self._buffer.count("\n", self._position, position)
            self._column, self._on_this_line = position - last_break, 0
        self._position = position
