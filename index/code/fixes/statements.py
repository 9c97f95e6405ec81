"""Split a file into functions and their statements, in a form that reformatting does not change.

A tokenizer is used in place of `ast`: it reads the syntax of any Python, and caches its work line by line.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from index.code.fixes.tokens import Statement, code_statement, python_statements, scan_line, text_statement
from index.code.source import SourceFile

TOP = ""
"""The scope of what stands outside every function and class, and of a whole file in another language."""

_PYTHON = (".py", ".pyi", ".pyx")
_DEFINITION = re.compile(r"\s*(async\s+def|def|class)\s+(\w+)")
_LONGEST_CALL = 40


class Place(NamedTuple):
    path: str
    scope: str
    """A function or class with those around it, as `Engine.load`."""

    @property
    def name(self) -> str:
        return self.scope.rpartition(".")[2]


class Body(NamedTuple):
    """The statements of one scope, without those of the functions inside it. Empty for a scope that is not there."""

    statements: tuple[Statement, ...] = ()
    depths: tuple[int, ...] = ()

    def headers(self, index: int) -> Iterator[int]:
        """The `if`, `for` and other statements around one, innermost first."""
        depth = self.depths[index]
        while depth and index:
            index -= 1
            if self.depths[index] < depth:
                depth = self.depths[index]
                yield index


class Outline:
    """The scopes of a file. With `as_text`, every line counts as written, comments included."""

    def __init__(self, source: SourceFile | None, is_python: bool, as_text: bool) -> None:
        self._lines = source.lines if source else ()
        self._is_python, self._as_text = is_python and not as_text, as_text
        self._spans: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._functions: set[str] = set()
        self._bodies: dict[str, Body] = {}
        if self._is_python:
            self._find_scopes()
        self.scopes = list(dict.fromkeys([TOP, *self._spans])) if source else []

    def body(self, scope: str) -> Body:
        if scope not in self._bodies:
            if self._is_python:
                self._bodies[scope] = self._python_body(scope)
            else:
                statements = tuple(filter(None, self._other_statements())) if scope == TOP else ()
                self._bodies[scope] = Body(statements, (0,) * len(statements))
        return self._bodies[scope]

    def written(self, scope: str) -> list[tuple[str, ...]]:
        """A scope's lines as they stand, which are much cheaper to compare than its statements."""
        if not self._is_python:
            return [self._lines] if scope == TOP else []
        return [self._lines[start:end] for start, end, _ in self._spans.get(scope, ())]

    def _find_scopes(self) -> None:
        around = [(-1, TOP)]
        decorators = []
        for span in self._logical_lines():
            line = self._lines[span[0]]
            while span[2] <= around[-1][0]:
                around.pop()
            if line[span[2]] == "@":
                decorators.append(span)
                continue
            if line[span[2]] in "dca" and (found := _DEFINITION.match(line)):
                scope = f"{around[-1][1]}.{found[2]}".lstrip(".")
                around.append((span[2], scope))
                self._spans[scope] += decorators
                decorators = []
                if found[1] != "class":
                    self._functions.add(scope)
            self._spans[around[-1][1]].append(span)

    def _logical_lines(self) -> Iterator[tuple[int, int, int]]:
        """The start, end and indentation of each statement."""
        start, indent, brackets, quote = -1, 0, 0, ""
        for number, line in enumerate(self._lines):
            column, opened, quote, is_continued = scan_line(line, quote)
            if start < 0:
                if column < 0:
                    continue
                start, indent, brackets = number, column, 0
            brackets += opened
            if brackets <= 0 and not quote and not is_continued:
                yield start, number + 1, indent
                start = -1

    def _python_body(self, scope: str) -> Body:
        statements: list[Statement] = []
        depths = []
        indents: list[int] = []
        for start, end, indent in self._spans.get(scope, ()):
            while indents and indents[-1] >= indent:
                indents.pop()
            for statement, deeper in python_statements(self._lines[start:end], scope in self._functions):
                statements.append(statement)
                depths.append(len(indents) + deeper)
            indents.append(indent)
        return Body(tuple(statements), tuple(depths))

    def _other_statements(self) -> Iterator[Statement]:
        """A statement is a line, or the lines of a call that was wrapped."""
        if self._as_text:
            yield from map(text_statement, self._lines)
            return
        pending: list[Statement] = []
        brackets = 0
        for statement, opened in map(code_statement, self._lines):
            pending.append(statement)
            brackets += opened
            if brackets <= 0 or len(pending) > _LONGEST_CALL:
                yield "\0".join(filter(None, pending))
                pending, brackets = [], 0
        yield from pending


def outline(source: SourceFile | None, path: str, as_text: bool = False) -> Outline:
    return _outline(source, path.endswith(_PYTHON), as_text)


_outline = lru_cache(maxsize=256)(Outline)
