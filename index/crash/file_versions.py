"""Follows the crashing file through the commits that a build lacks."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from index.code.source import SourceFile
from index.code.syntax import parse
from index.crash.site import CrashSite, Function
from index.git.commits import Commit
from index.git.history import History
from index.ranking.diffs import MAX_FILES, code_paths

MAX_EDITS = 200
"""A file is followed through this many changes."""


@dataclass(frozen=True, slots=True)
class Edit:
    commit: Commit
    path: str
    before: SourceFile
    after: SourceFile


def edits_of(path: str, history: History, later: Sequence[Commit]) -> Iterator[Edit]:
    """Each change to a file, oldest first, until it is renamed or deleted."""
    for commit in [commit for commit in later if path in commit.changes][:MAX_EDITS]:
        before = history.read(commit.parent, path) if commit.parent else None
        after = history.read(commit.sha, path)
        if before is None or after is None or after.lines == ("",):
            return
        yield Edit(commit, path, before, after)


def same_scope(site: CrashSite, source: SourceFile) -> ast.AST | None:
    """The crashing function, or the module if there is none, in another version of the file."""
    scope: ast.AST | None = parse(source)
    for name in (node.name for node in site.nesting if isinstance(node, Function | ast.ClassDef) and site.function):
        definitions = (node for node in ast.walk(scope) if isinstance(node, Function | ast.ClassDef)) if scope else ()
        scope = next((node for node in definitions if node.name == name and node is not scope), None)
    return scope


def moved_elsewhere(edit: Edit, history: History, text: re.Pattern[str]) -> bool:
    """Whether the commit put the text into another file of code. A sweep is assumed to have."""
    commit = edit.commit

    def count(sha: str | None, path: str) -> int:
        source = history.read(sha, path) if sha else None
        return len(text.findall("\n".join(source.lines))) if source else 0

    others = [path for path in code_paths(commit) if path != edit.path and path.endswith(".py")]
    return len(others) > MAX_FILES or any(count(commit.sha, path) > count(commit.parent, path) for path in others)
