"""Commits, as read from `git log`."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from index.git.command import Git

_LOG_OPTIONS = (
    *("--stdin", "--ignore-missing", "--topo-order", "--reverse", "--encoding=UTF-8", "--no-color", "--no-notes"),
    *("-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-relative", "--diff-merges=first-parent"),
    "--format=%H %ct %at %P%x00%aN%x00%s%x00%b",
)
_SUBMODULE_MODE = "160000"
_MERGED_PULL = re.compile(r"Merge (?:pull request|PR) #(\d{1,9})\b")
_SQUASHED_PULL = re.compile(r"\(#(\d{1,9})\)\.?(?:\s*\[[\w -]+\])?$")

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


def read_commits(git: Git, tips: Iterable[str], known: Iterable[str]) -> Iterator[Commit]:
    """What `tips` reach and `known` do not, parents first."""
    revisions = "".join([*(f"{sha}\n" for sha in tips), *(f"^{sha}\n" for sha in known)])
    fields = git.text("log", *_LOG_OPTIONS, stdin=revisions).split("\0")
    at = 0
    while at + 4 <= len(fields):
        header, author, subject, body = fields[at : at + 4]
        at += 4
        changes = {}
        while at < len(fields) and fields[at].startswith((":", "\n:")):
            changes[sys.intern(fields[at + 1])] = _new_blob(fields[at])
            at += 2
        sha, committed, authored, *parents = header.strip().split(" ")
        dates = _date(committed), _date(authored)
        yield Commit(sha, tuple(parents), *dates, subject, body, _pull(subject), changes, sys.intern(author))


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
