"""Finds the statement of the package's own code at which a traceback ends."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from index.code.dating.frames import find_clues
from index.code.facts import Build
from index.code.source import SourceFile
from index.code.syntax import parse
from index.code.trees import Tree, Trees
from signatures.facts import Failure, Frame

Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True, slots=True)
class CrashSite:
    """The innermost frame that is in the package, in a version of its file that the frame fits."""

    tree: Tree
    path: str
    source: SourceFile
    module: ast.Module
    line: int
    nesting: tuple[ast.stmt, ...]
    """The statements around the line, outermost first."""
    called: tuple[Frame, ...]
    """The frames further in, which are other packages'."""
    caller: Frame | None = None
    """The frame before it, if that is another package's."""

    @property
    def statement(self) -> ast.stmt:
        return self.nesting[-1]

    @property
    def is_import(self) -> bool:
        return isinstance(self.statement, ast.Import | ast.ImportFrom)

    @property
    def function(self) -> Function | None:
        return next((node for node in reversed(self.nesting) if isinstance(node, Function)), None)


def find_crash_site(failure: Failure, build: Build, trees: Trees) -> CrashSite | None:
    """None if no frame is the package's, no version of the build fits it, or its file does not parse."""
    frames, layout = failure.frames, trees.layout
    own = (at for at in reversed(range(len(frames))) if frames[at].language == "python")
    at = next((at for at in own if layout.find_module(frames[at])), None)
    if at is None:
        return None
    place = layout.find_module(frames[at]), frames[at].line
    clue = next((clue for clue in find_clues([failure], layout.find_module) if (clue.module, clue.line) == place), None)
    if clue is None:
        return None
    for tree in trees.of_build(build):
        path = tree.path_of(clue.module)
        source = tree.read(path) if path else None
        if path and source and clue.fits(source):
            module = parse(source)
            nesting = tuple(statements_around(module, clue.line)) if module else ()
            if module is None or not nesting:
                return None
            caller = frames[at - 1] if at and not layout.find_module(frames[at - 1]) else None
            return CrashSite(tree, path, source, module, clue.line, nesting, frames[at + 1 :], caller)
    return None


def statements_around(node: ast.AST, line: int) -> Iterator[ast.stmt]:
    """The statements that hold a line, outermost first."""
    while True:
        inner = next((each for each in _statements_in(node) if each.lineno <= line <= (each.end_lineno or 0)), None)
        if inner is None:
            return
        yield inner
        node = inner


def _statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        elif isinstance(child, ast.ExceptHandler | ast.match_case):
            yield from child.body


def own_parts(statement: ast.stmt) -> Iterator[ast.AST]:
    """The nodes of a statement, without those of the statements in its body."""
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from ast.walk(child)


def imported_names(node: ast.AST) -> dict[str, str]:
    """Each name that the imports under a node bind, with its module. That of a relative import starts with a dot."""
    bound: dict[str, str] = {}
    for each in ast.walk(node):
        if isinstance(each, ast.Import):
            bound |= {alias.asname or alias.name.partition(".")[0]: alias.name for alias in each.names}
        elif isinstance(each, ast.ImportFrom):
            bound |= {alias.asname or alias.name: "." * each.level + (each.module or "") for alias in each.names}
    return bound
