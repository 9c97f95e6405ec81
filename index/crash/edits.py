"""Follows the crashing file and function through the commits that a build lacks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from index.code.printed import is_shipped_source
from index.crash.site import CrashSite
from index.git.command import GitError
from index.git.commits import Commit
from index.git.history import History
from index.syntax import SourceFile, Statement, read_syntax

MAX_EDITS = 200
"""A file is followed through this many changes."""
_MOST_FILES_COMPARED = 100


@dataclass(frozen=True, slots=True)
class FileEdit:
    commit: Commit
    path: str
    before: SourceFile
    after: SourceFile


def edits_of(path: str, history: History, later: Sequence[Commit]) -> Iterator[FileEdit]:
    """Each change to a file, oldest first, until it is renamed or deleted."""
    for commit in [commit for commit in later if path in commit.changes][:MAX_EDITS]:
        before = read_at(history, commit.parent, path)
        after = read_at(history, commit.sha, path)
        if before is None or after is None or after.lines == ("",):
            return
        yield FileEdit(commit, path, before, after)


def read_at(history: History, sha: str | None, path: str) -> SourceFile | None:
    """None also where a partial clone lacks the file."""
    try:
        return history.read(sha, path) if sha else None
    except GitError:
        return None


def same_scope(site: CrashSite, source: SourceFile) -> list[Statement] | None:
    """The statements of the crashing function in another version of its file. None if the function is not there.

    For a crash outside any function, they are those of the file that are in no function.
    """
    syntax, function = read_syntax(source, site.path), site.statement.function
    if syntax is None:
        return None
    if function is None:
        return [each for each in syntax.statements() if each.function is None]
    return [each for found in syntax.find_scope(function.scope) for each in found.walk()] or None


def changes_function(commit: Commit, site: CrashSite, history: History) -> bool:
    """Whether a commit alters the statements of the crashing function."""
    edit = next(edits_of(site.path, history, [commit]), None) if site.function else None
    before, after = (same_scope(site, source) for source in (edit.before, edit.after)) if edit else (None, None)
    return bool(before and after and [each.meaning for each in before] != [each.meaning for each in after])


def moved_elsewhere(edit: FileEdit, history: History, text: re.Pattern[str]) -> bool:
    """Whether the commit put the text into another file of code. A sweep is assumed to have."""
    commit = edit.commit

    def count(sha: str | None, path: str) -> int:
        source = read_at(history, sha, path)
        return len(text.findall("\n".join(source.lines))) if source else 0

    others = [path for path in commit.changes if path != edit.path and is_shipped_source(path)]
    if len(others) > _MOST_FILES_COMPARED:
        return True
    return any(count(commit.sha, path) > count(commit.parent, path) for path in others)
