"""Finds where a `setup.py` edits or drops requirements after it has read them, so that their text proves nothing."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from packaging.utils import canonicalize_name

from index.requirements.needs import PYTHON, Need

_EDITS = ("replace", "split", "rsplit", "partition", "sub", "remove", "discard")
_TESTS = ("startswith", "match", "search")
_OPERATOR = re.compile(r"[<>~!=]=|^[<>]$|\[[<>~!=; ]{2,}")
_NAME = re.compile(r"\^?([A-Za-z][\w.-]{1,60}?)-?(?:[ \[<>~!=@]|$)")


@dataclass(frozen=True, slots=True)
class Rewrites:
    names: frozenset[str]
    """The packages that the script picks out of a list."""
    changes_versions: bool

    @classmethod
    def in_script(cls, module: ast.Module) -> Self | None:
        edits = [text for node in ast.walk(module) for text in _first_arguments(node, _EDITS)]
        tested = [text for test in _filters(module) for node in ast.walk(test) for text in _compared(node)]
        names = frozenset(canonicalize_name(found[1]) for text in edits + tested if (found := _NAME.match(text)))
        changes_versions = any(_OPERATOR.search(text) and not _NAME.match(text) for text in edits)
        return cls(names, changes_versions) if names or changes_versions else None

    def affects(self, need: Need) -> bool:
        return need.name != PYTHON and (self.changes_versions or need.name in self.names)


def _filters(module: ast.Module) -> Iterator[ast.expr]:
    """The conditions that are tried on each item of a list."""
    in_loops: set[ast.AST] = set()
    for node in ast.walk(module):
        if isinstance(node, ast.comprehension):
            yield from node.ifs
        elif isinstance(node, ast.Lambda):
            yield node.body
        elif isinstance(node, ast.If | ast.IfExp) and node in in_loops:
            yield node.test
        elif isinstance(node, ast.For | ast.ListComp) and node not in in_loops:
            in_loops.update(ast.walk(node))


def _compared(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Compare):
        yield from (text for side in (node.left, *node.comparators) for text in _strings(side))
    yield from _first_arguments(node, _TESTS)


def _first_arguments(node: ast.AST, methods: tuple[str, ...]) -> Iterator[str]:
    match node:
        case ast.Call(func=ast.Attribute(attr=method), args=[first, *_]) if method in methods:
            yield from _strings(first)


def _strings(node: ast.expr) -> Iterator[str]:
    for part in node.elts if isinstance(node, ast.Tuple | ast.List | ast.Set) else [node]:
        if isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part.value
