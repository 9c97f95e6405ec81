"""Finds the change after which the crashing code stops using the name that the error is about."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from index.code.source import SourceFile
from index.code.syntax import parse
from index.code.trees import Tree
from index.crash.blame import error_text
from index.crash.file_versions import edits_of, moved_elsewhere, same_scope
from index.crash.site import CrashSite, Function, own_parts, statements_around
from index.git.commits import Commit
from index.git.history import History
from signatures.facts import Failure

# An attribute that None or a built-in type lacks is about the value, and any rewrite of the line would drop it.
_BUILT_IN = "NoneType|str|int|float|bool|bytes|list|dict|tuple|set|generator|function"
_IMPORT_OF = r"^[ \t]*(?:from|import) +"
_MISSING = re.compile(
    rf"(?:module '(?P<module>[\w.]+)'|'(?!(?:{_BUILT_IN})')\w+'(?: object)?) has no attribute '(?P<attribute>\w+)'"
    r"|cannot import name '(\w+)'|[Uu]nexpected keyword argument '(\w+)'|^KeyError: '(\w+)'$"
    r"|No module named '(?:\w+\.)*(\w+)'"
)


@dataclass(frozen=True, slots=True)
class NameChange:
    commit: Commit
    name: str
    is_removed: bool
    """Otherwise the use stays, but behind a new condition or inside a function."""


def missing_name(failure: Failure, site: CrashSite) -> str | None:
    """The name in the crashing statement that the error says is missing, or whose import failed."""
    statement = site.statement
    if isinstance(statement, ast.Import | ast.ImportFrom) and site.called:
        module = statement.names[0].name if isinstance(statement, ast.Import) else statement.module or ""
        root = module.partition(".")[0]
        return root if any(frame.file.startswith(f"{root}/") for frame in site.called) else None
    found = _MISSING.search(error_text(failure))
    name = found[found.lastindex] if found and found.lastindex else None
    is_direct = all(frame.function in ("__getattr__", "__getattribute__", "__getitem__") for frame in site.called)
    return name if name and is_direct and _uses(statement, name) else None


def change_of_name(name: str, site: CrashSite, history: History, later: Sequence[Commit]) -> NameChange | None:
    """The first of the `later` commits that takes the name out of the crashing function, or guards it."""
    exposure = _least_guards(site.function or site.module, name)
    is_imported_whole = site.is_import and bool(site.called)
    word = re.compile(rf"{_IMPORT_OF if is_imported_whole else ''}\b{re.escape(name)}\b", re.MULTILINE)

    def uses(source: SourceFile) -> list[str]:
        return [line for line in source.lines if name in line and word.search(line)]

    for edit in edits_of(site.path, history, later):
        if uses(edit.before) == uses(edit.after) or (scope := same_scope(site, edit.after)) is None:
            if uses(edit.after):
                continue
            return None  # The whole function went, which says nothing of the name.
        guards = _least_guards(scope, name)
        if guards is None and len(uses(edit.after)) < len(uses(edit.before)):
            return None if moved_elsewhere(edit, history, word) else NameChange(edit.commit, name, True)
        if guards is None or (exposure is not None and guards > exposure):
            return NameChange(edit.commit, name, False) if guards or _was_made_lazy(site) else None
    return None


def only_use(failure: Failure, tree: Tree) -> CrashSite | None:
    """For an error with no traceback: the one statement of the package that reads the module's missing attribute."""
    found = _MISSING.search(error_text(failure))
    if not found or not found["module"]:
        return None
    expression = f"{found['module']}.{found['attribute']}"
    word = re.compile(rf"\b{re.escape(expression)}\b")
    paths = (path for module in tree.modules() if module.endswith(".py") and (path := tree.path_of(module)))
    hits = [
        (path, source, number)
        for path in paths
        if (source := tree.read(path))
        for number, line in enumerate(source.lines, start=1)
        if expression in line and word.search(line)
    ]
    if len(hits) != 1 or (module := parse(hits[0][1])) is None:
        return None
    path, source, line = hits[0]
    nesting = tuple(statements_around(module, line))
    return CrashSite(tree, path, source, module, line, nesting, ()) if nesting else None


def _was_made_lazy(site: CrashSite) -> bool:
    """An import that left the top of its file was made lazy. Any other use that left its function has only moved."""
    return site.function is None and site.is_import


def _least_guards(scope: ast.AST, name: str) -> int | None:
    """How many `if` and `try` statements stand around the most exposed use in a scope. None if there is no use."""
    return min(_guard_counts(scope, name, 0), default=None)


def _guard_counts(node: ast.AST, name: str, guards: int) -> Iterator[int]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt | ast.ExceptHandler) and not isinstance(child, Function):
            if isinstance(child, ast.stmt) and _uses(child, name):
                yield guards
            yield from _guard_counts(child, name, guards + isinstance(child, ast.If | ast.Try))


def _uses(statement: ast.stmt, name: str) -> bool:
    return any(name in _spelled(node) for node in (statement, *own_parts(statement)))


def _spelled(node: ast.AST) -> list[str]:
    match node:
        case ast.Attribute(attr=text) | ast.keyword(arg=str(text)) | ast.Constant(value=str(text)):
            return [text]
        case ast.alias(name=text) | ast.ImportFrom(module=str(text)):
            return text.split(".")
    return []
