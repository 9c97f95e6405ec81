"""Commits, as read from `git log`."""

import marshal
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from index.caches import FileCache
from index.git.command import Git

_LOG_OPTIONS = (
    *("--stdin", "--ignore-missing", "--topo-order", "--reverse", "--encoding=UTF-8", "--no-color", "--no-notes"),
    *("-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-relative", "--diff-merges=first-parent"),
    "--format=%H %ct %at %P%x00%aN%x00%s%x00%b",
)
_SUBMODULE_MODE = "160000"
_MERGED_PULL = re.compile(r"Merge (?:pull request|PR) #(\d{1,9})\b")
_SQUASHED_PULL = re.compile(r"\(#(\d{1,9})\)\.?(?:\s*\[[\w -]+\])?$")

_Row = tuple[str, str, str, str, dict[str, str | None]]
"""A commit's hashes and times, author, subject, body and changes, in types that `marshal` can store."""

COMMIT = re.compile(r"[0-9a-f]{7,64}")
SUBMODULE = "submodule:"
"""Stands before the commit that a submodule points to, where a file would have its blob."""


@dataclass(frozen=True, slots=True, eq=False)
class Commit:
    sha: str
    parents: tuple[str, ...]
    date: datetime
    """When it was committed, which for a squashed or rebased pull request is when that merged."""
    authored: datetime
    subject: str
    body: str
    pull: int | None
    changes: Mapping[str, str | None]
    """The new blob of each path that differs from the first parent; None where the file was deleted."""
    author: str = ""
    """The name alone, after `.mailmap`."""

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(self.changes)

    @property
    def parent(self) -> str | None:
        return self.parents[0] if self.parents else None


def read_commits(
    git: Git, tips: Iterable[str], known: Iterable[str], cache: FileCache | None = None
) -> Iterator[Commit]:
    """Yield the commits that `tips` reach and `known` do not, parents first."""
    revisions = "".join([*(f"{sha}\n" for sha in sorted(tips)), *(f"^{sha}\n" for sha in known)])
    rows = _cached_rows(git, revisions, cache) if cache else _read_rows(git, revisions)
    for header, author, subject, body, changes in rows:
        sha, committed, authored, *parents = header.split()
        yield Commit(
            sha, tuple(parents), _date(committed), _date(authored), subject, body, _pull(subject), changes, author
        )


def _cached_rows(git: Git, revisions: str, cache: FileCache) -> list[_Row]:
    """A repository has one entry, which is replaced when anything that the log depends on has changed."""
    key = f"{git.folder} {marshal.version}"
    request = repr((_LOG_OPTIONS, revisions, sorted(git.shallow_commits()), git.find_blob("HEAD:.mailmap"))).encode()
    stored = cache.get(key)
    if stored and stored.startswith(request):
        return list(marshal.loads(memoryview(stored)[len(request) :]))
    rows = _read_rows(git, revisions)
    cache.put(key, request + marshal.dumps(rows))
    return rows


def _read_rows(git: Git, revisions: str) -> list[_Row]:
    fields = git.text("log", *_LOG_OPTIONS, stdin=revisions).split("\0")
    rows, at = [], 0
    while at + 4 <= len(fields):
        header, author, subject, body = fields[at : at + 4]
        at += 4
        changes = {}
        while at < len(fields) and fields[at].startswith((":", "\n:")):
            changes[sys.intern(fields[at + 1])] = _new_blob(fields[at])
            at += 2
        rows.append((header, sys.intern(author), subject, body, changes))
    return rows


def _new_blob(raw_change: str) -> str | None:
    _, mode, _, blob, status = raw_change.split()
    if status == "D":
        return None
    return SUBMODULE + blob if mode == _SUBMODULE_MODE else blob


def _date(seconds: str) -> datetime:
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)


def _pull(subject: str) -> int | None:
    found = _MERGED_PULL.match(subject) or _SQUASHED_PULL.search(subject)
    return int(found[1]) if found else None
