"""A fix's own lines: what it leaves in a file, by which it is known under any commit message."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from index.code.source import SourceFile

Mark = tuple[str, ...]
"""One line, or a few in a row."""
Versions = tuple[SourceFile | None, SourceFile | None]
"""A file before and after a commit. None where it does not exist."""
_Normalise = Callable[[SourceFile | None], list[str]]

_EDGE = "\n"
"""Stands for the start and the end of a file, so that a change there has neighbours too."""
_LONGEST_MARK = 3
_LONGEST_MARK_IN_REPETITIVE_CODE = 12
_NEARLY_ALL = 0.85
_HARDLY_ANY = 0.15


@dataclass(frozen=True, slots=True)
class Reading:
    """How many of a fix's marks some code has, and out of how many."""

    new: int = 0
    of_new: int = 0
    old: int = 0
    of_old: int = 0
    old_lines: int = 0
    """The old marks that are single lines, and so do not depend on their neighbours."""
    of_old_lines: int = 0
    new_lines: int = 0

    def __add__(self, other: "Reading") -> "Reading":
        return Reading(*(getattr(self, count) + getattr(other, count) for count in self.__slots__))

    @property
    def is_blank(self) -> bool:
        return not self.of_new and not self.of_old

    @property
    def is_after(self) -> bool:
        """The code is as the fix left it."""
        return not self.is_blank and self.new >= _NEARLY_ALL * self.of_new and self.old <= _HARDLY_ANY * self.of_old

    @property
    def is_before(self) -> bool:
        """The code is as the fix found it."""
        return not self.is_blank and self.lacks_new_lines and self.old >= _NEARLY_ALL * self.of_old

    @property
    def has_old_lines(self) -> bool:
        """The lines that the fix removed are there and its own are not, though the code around them may differ."""
        return self.lacks_new_lines and self.old_lines >= max(1, _NEARLY_ALL * self.of_old_lines)

    @property
    def lacks_new_lines(self) -> bool:
        return self.new <= _HARDLY_ANY * self.of_new

    @property
    def progress(self) -> float:
        """From 0 before the fix to 1 after it."""
        return self.new / self.of_new if self.of_new else 0.0


class FileMarks:
    """The lines that only the fixed file has, and those that only the broken one has.

    Where single lines do not tell the two apart, as when a line is moved, added a second time or taken from
    between two others, two or three lines in a row do.
    """

    def __init__(self, before: SourceFile | None, after: SourceFile | None, normalise: _Normalise) -> None:
        self._normalise = normalise
        old_lines, new_lines = self._lines(before), self._lines(after)
        self.new = _only_in(new_lines, old_lines)
        self.old = _only_in(old_lines, new_lines)
        self._lengths = {len(mark) for mark in self.new | self.old}

    def read(self, source: SourceFile | None) -> Reading:
        lines = self._lines(source)
        new: set[Mark] = set()
        old: set[Mark] = set()
        for length in self._lengths:
            runs = set(_runs(lines, length))
            new |= self.new & runs
            old |= self.old & runs
        single_lines = map(_single_lines, (old, self.old, new))
        return Reading(len(new), len(self.new), len(old), len(self.old), *single_lines)

    def _lines(self, source: SourceFile | None) -> list[str]:
        return [_EDGE, *self._normalise(source), _EDGE]


def marks_of(files: Mapping[str, Versions]) -> dict[str, FileMarks]:
    """Comments and indentation are passed over, unless they are all that changed."""
    for normalise in (code_lines, _exact_lines):
        marks = {path: FileMarks(before, after, normalise) for path, (before, after) in files.items()}
        if marks := {path: found for path, found in marks.items() if found.new or found.old}:
            return marks
    return {}


def code_lines(source: SourceFile | None) -> list[str]:
    stripped = map(str.strip, source.lines if source else ())
    return [line for line in stripped if line and not line.startswith(("# ", "// "))]


def _exact_lines(source: SourceFile | None) -> list[str]:
    return list(source.lines) if source else []


def _single_lines(marks: set[Mark]) -> int:
    return sum(len(mark) == 1 for mark in marks)


def _only_in(lines: list[str], other_lines: list[str]) -> set[Mark]:
    """The shortest runs of `lines` that `other_lines` lacks."""
    marks: set[Mark] = set()
    shorter: set[Mark] = set()
    for length in range(1, _LONGEST_MARK_IN_REPETITIVE_CODE + 1):
        if marks and length > _LONGEST_MARK:
            break
        missing = set(_runs(lines, length)).difference(_runs(other_lines, length))
        marks |= {run for run in missing if run[1:] not in shorter and run[:-1] not in shorter}
        shorter = missing
    return marks


def _runs(lines: Sequence[str], length: int) -> Iterable[Mark]:
    return zip(*(lines[start:] for start in range(length)), strict=False)
