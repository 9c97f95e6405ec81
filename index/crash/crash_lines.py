"""Finds the change that rewrote the crashing statement, and tells it from a move or a rewording."""

import ast
import re
from collections.abc import Sequence

from index.code.source import SourceFile
from index.crash.file_versions import Edit, edits_of, moved_elsewhere, same_scope
from index.crash.site import CrashSite, own_parts
from index.git.commits import Commit
from index.git.history import History
from index.ranking.commit_terms import subject_of
from index.search.keywords import keywords

_LONGEST_LINE = 300


def change_of_line(site: CrashSite, history: History, later: Sequence[Commit]) -> Commit | None:
    """The first of the `later` commits after which the crashing function lacks the statement.

    None where the statement only moved, or where a check that stopped the program still stands in other words.
    """
    first_line = site.source.line(site.statement.lineno)
    wanted = _meaning(site.statement)
    lines = site.source.lines[site.statement.lineno - 1 : max(site.line, _last_own_line(site.statement))]
    for edit in edits_of(site.path, history, later):
        if _count(lines, edit.after) >= max(1, _count(lines, edit.before)):
            continue
        scope = same_scope(site, edit.after)
        if scope is None:
            return None
        statements = [node for node in ast.walk(scope) if isinstance(node, ast.stmt)]
        if any(_meaning(node) == wanted for node in statements):
            continue
        has_moved = moved_elsewhere(edit, history, re.compile(re.escape(first_line[:_LONGEST_LINE])))
        return None if has_moved or _check_stands(site, edit, statements) else edit.commit
    return None


def renaming_of_method(site: CrashSite, history: History, later: Sequence[Commit]) -> Commit | None:
    """The change that renamed a method which another package called as its own: it overrode theirs by accident."""
    function, caller = site.function, site.caller
    if function is None or caller is None or f"self.{function.name}(" not in (caller.source or ""):
        return None
    crashed = site.source.line(site.line)
    for edit in edits_of(site.path, history, later):
        if not edit.after.defines(function.name):
            is_named = set(keywords(function.name)) - {function.name} <= set(keywords(subject_of(edit.commit)))
            return edit.commit if is_named and crashed in map(str.strip, edit.after.lines) else None
    return None


def _last_own_line(statement: ast.stmt) -> int:
    return max((getattr(node, "end_lineno", 0) for node in own_parts(statement)), default=statement.lineno)


def _count(lines: Sequence[str], source: SourceFile) -> int:
    return "\n".join(source.lines).count("\n".join(lines))


def _meaning(statement: ast.stmt) -> str:
    """The same for two statements that differ only in layout, or in the message of an `assert`."""
    if isinstance(statement, ast.Assert):
        return f"assert {ast.dump(statement.test)}"
    parts = (child for child in ast.iter_child_nodes(statement) if not isinstance(child, ast.stmt | ast.ExceptHandler))
    return " ".join([type(statement).__name__, *map(ast.dump, parts)])


def _check_stands(site: CrashSite, edit: Edit, after: Sequence[ast.stmt]) -> bool:
    """Whether the `assert` or `raise` that crashed was replaced by another, which may refuse the same input."""
    if not isinstance(site.statement, ast.Assert | ast.Raise):
        return False
    scope = same_scope(site, edit.before)
    before = {_meaning(node) for node in ast.walk(scope) if isinstance(node, ast.stmt)} if scope else set()
    new = [node for node in after if _meaning(node) not in before]
    tested = _names(site.statement)
    return any(isinstance(node, ast.Raise) or (isinstance(node, ast.Assert) and _names(node) & tested) for node in new)


def _names(statement: ast.stmt) -> set[str]:
    return {node.id for node in own_parts(statement) if isinstance(node, ast.Name)}
