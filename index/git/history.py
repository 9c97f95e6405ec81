"""A repository's commits in memory, so that questions of ancestry and content start no process."""

import threading
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from index.caches import MAX_HISTORY_BYTES, FileCache
from index.git.command import Git, GitError
from index.git.commits import COMMIT, SUBMODULE, Commit, read_commits
from index.git.refs import Refs, read_refs
from index.git.remotes import last_fetched
from index.git.search import BlobSearch
from index.syntax.source import SOURCES, SourceFile

_DIFF_OPTIONS = ("-r", "-p", "--no-commit-id", "--root", "--no-ext-diff", "--no-textconv", "--no-color")
# The hash of the empty file, in SHA-1 and in SHA-256 repositories.
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a3")
_FRESH_FOR = timedelta(hours=1)


@dataclass
class _SideLine:
    """Consecutive commits off the trunk, and the indices of those that change each path."""

    commits: list[Commit] = field(default_factory=list)
    touches: dict[str, list[int]] = field(default_factory=dict)


class History:
    """The default branch and the tags.

    The *trunk* is the default branch's first-parent line, and a *position* counts along it from the oldest commit.
    Any other commit is the trunk commit that it forked from, plus the changes of its *branch*.
    """

    def __init__(self, git: Git, cache: Path | None = None) -> None:
        """The `cache` folder keeps the commits for the next process."""
        self.git = git
        self._cache = FileCache(cache / "histories", MAX_HISTORY_BYTES) if cache else None
        self.refs = Refs()
        self.fetched: datetime | None = None
        """When a clone last fetched from its remote. None without a remote."""
        self._lock = threading.RLock()
        self._files = lru_cache(maxsize=8)(self._list_files)
        self.blobs = BlobSearch(git)
        self._forget()
        self.refresh()

    def refresh(self) -> bool:
        """Read what is new, and say whether anything was."""
        fetched, refs = last_fetched(self.git), read_refs(self.git)
        with self._lock:
            self.fetched = fetched
            if refs == self.refs:
                return False
            if refs.shallow != self.refs.shallow:
                self._forget()  # Deepening a clone gives known commits new parents.
            self._load(filter(None, [refs.tip, *(tag.commit for tag in refs.tags)]))
            self._advance_trunk(refs.tip)
            self.refs = refs
            return True

    def may_be_behind(self, moment: datetime | None = None) -> bool:
        """Whether the remote may have had commits and tags by then that this clone has not fetched."""
        return self.fetched is not None and (moment or datetime.now(UTC)) - self.fetched > _FRESH_FOR

    # Commits

    def __getitem__(self, sha: str) -> Commit:
        return self._commits[sha]

    def __contains__(self, sha: str) -> bool:
        return sha in self._commits

    def commits(self, moment: datetime | None = None) -> list[Commit]:
        """The trunk as it stood then, oldest first."""
        return self.trunk[: self.length(moment)]

    def length(self, moment: datetime | None = None) -> int:
        return len(self.trunk) if moment is None else bisect_right(self._arrivals, moment)

    def find(self, name: str, moment: datetime | None = None) -> Commit | None:
        """A commit of any branch, by its hash or an unambiguous start of it."""
        sha = self.git.find_commit(name) if COMMIT.fullmatch(name) else None
        if sha is None or not sha.startswith(name):
            return None
        with self._lock:
            self._load([sha])
        commit = self._commits[sha]
        return commit if moment is None or commit.date <= moment else None

    def with_pull(self, number: int) -> list[Commit]:
        """The commits whose subjects say that they merged this pull request."""
        return list(self._by_pull.get(number, ()))

    # Ancestry

    def position(self, sha: str) -> int | None:
        return self._positions.get(sha)

    def landing(self, sha: str) -> int | None:
        """The first position that has this commit: its own, or that of the merge that brought it."""
        return self._landings.get(sha)

    def branch(self, sha: str) -> tuple[int, list[Commit]]:
        """The position that a commit forked from (-1 for none), and the first-parent line from there to it."""
        commits = []
        current: str | None = sha
        while current is not None and current not in self._positions:
            commits.append(self._commits[current])
            current = commits[-1].parent
        return (-1 if current is None else self._positions[current]), commits[::-1]

    def is_ancestor(self, ancestor: str, sha: str) -> bool:
        """A commit counts as its own ancestor."""
        if self.reach(sha) >= self._landings.get(ancestor, len(self.trunk)):
            return True
        return ancestor not in self._positions and any(commit.sha == ancestor for commit in self._down_to_trunk(sha))

    def reach(self, sha: str) -> int:
        """The last position among a commit's ancestors, or -1."""
        if sha in self._positions:
            return self._positions[sha]
        with self._lock:
            waiting = [sha]
            while waiting:
                parents = self._commits[waiting[-1]].parents
                known = {parent: self._positions.get(parent, self._reaches.get(parent)) for parent in parents}
                if unknown := [parent for parent, reach in known.items() if reach is None]:
                    waiting += unknown
                else:
                    self._reaches[waiting.pop()] = max((reach or 0 for reach in known.values()), default=-1)
            return self._reaches[sha]

    # Files

    @property
    def paths(self) -> list[str]:
        """Every path that a commit of the trunk or a tag has had."""
        with self._lock:
            return list(self._paths)

    def touching(self, path: str) -> Sequence[int]:
        """The positions that changed a path, in order."""
        return self._touches.get(path, ())

    def blob_at(self, sha: str, path: str) -> str | None:
        while (position := self._positions.get(sha)) is None:
            line, index = self._lines.get(sha) or self._add_to_a_line(sha)
            changed = line.touches.get(path, ())
            if earlier := bisect_right(changed, index):
                return line.commits[changed[earlier - 1]].changes[path]
            if line.commits[0].parent is None:
                return None
            sha = line.commits[0].parent
        touches = self.touching(path)
        earlier = bisect_right(touches, position)
        return self.trunk[touches[earlier - 1]].changes[path] if earlier else None

    def files(self, sha: str) -> Mapping[str, str]:
        """Return each path that a commit has, with its blob."""
        return self._files(sha)

    def text(self, sha: str, path: str) -> str:
        """Return a file's text, which is empty if the commit has no such file or it cannot be read."""
        source = self.find_source(self.blob_at(sha, path))
        return "\n".join(source.lines) if source else ""

    def find_source(self, blob: str | None) -> SourceFile | None:
        """Return None for a submodule, and for a file that the clone lacks or that is past the size limit."""
        if blob is None or blob.startswith(SUBMODULE):
            return None
        try:
            source = self.source(blob)
        except GitError:
            return None
        return None if source.lines == ("",) and not blob.startswith(_EMPTY_BLOBS) else source

    def source(self, blob: str) -> SourceFile:
        return SOURCES.get(blob, lambda: blob.encode() if blob.startswith(SUBMODULE) else self.git.blob(blob))

    def read(self, sha: str, path: str) -> SourceFile | None:
        """A file as a commit has it."""
        blob = self.blob_at(sha, path)
        return self.source(blob) if blob else None

    def diff(self, sha: str, paths: Sequence[str] = (), context: int = 3) -> str:
        """What a commit changed against its first parent, as a unified diff with paths from the repository's top."""
        commit = self._commits[sha]
        ends = filter(None, (commit.parent, commit.sha))
        return self.git.text("diff-tree", *_DIFF_OPTIONS, f"-U{context}", *ends, "--", *paths)

    # Loading

    def _forget(self) -> None:
        self._commits: dict[str, Commit] = {}
        self._tips: set[str] = set()
        self._lines: dict[str, tuple[_SideLine, int]] = {}
        self._paths: set[str] = set()
        self._by_pull: defaultdict[int, list[Commit]] = defaultdict(list)
        self._forget_trunk()

    def _forget_trunk(self) -> None:
        self.trunk: list[Commit] = []
        self._arrivals: list[datetime] = []
        self._positions: dict[str, int] = {}
        self._landings: dict[str, int] = {}
        self._reaches: dict[str, int] = {}
        self._touches: defaultdict[str, list[int]] = defaultdict(list)

    def _load(self, tips: Iterable[str]) -> None:
        new_tips = {sha for sha in tips if sha not in self._commits}
        if not new_tips:
            return
        for commit in read_commits(self.git, new_tips, self._tips, None if self._commits else self._cache):
            if commit.sha in self._commits:
                continue
            self._commits[commit.sha] = commit
            self._paths.update(commit.changes)
            self._tips.difference_update(commit.parents)
            self._tips.add(commit.sha)
            if commit.pull is not None:
                self._by_pull[commit.pull].append(commit)

    def _advance_trunk(self, tip: str | None) -> None:
        fork, new_commits = self.branch(tip) if tip else (-1, [])
        if fork != len(self.trunk) - 1:  # The default branch was rewritten.
            new_commits = self.trunk[: fork + 1] + new_commits
            self._forget_trunk()
        if any(commit.sha in self._reaches for commit in new_commits):  # A branch has become part of the trunk.
            self._reaches.clear()
        for commit in new_commits:
            self._append_to_trunk(commit)

    def _append_to_trunk(self, commit: Commit) -> None:
        position = len(self.trunk)
        self.trunk.append(commit)
        self._positions[commit.sha] = position
        for path in commit.changes:
            self._touches[path].append(position)
        waiting = [commit.sha]
        while waiting:
            sha = waiting.pop()
            if sha not in self._landings:
                self._landings[sha] = position
                waiting += self._commits[sha].parents
        # A commit arrived no later than its children, whatever its author's clock said.
        too_late = bisect_left(self._arrivals, commit.date)
        self._arrivals[too_late:] = [commit.date] * (position + 1 - too_late)

    def _list_files(self, sha: str) -> dict[str, str]:
        return {path: blob for path in self.paths if (blob := self.blob_at(sha, path))}

    def _add_to_a_line(self, sha: str) -> tuple[_SideLine, int]:
        """Index a commit and its first parents, each once, however many of its descendants are asked about."""
        with self._lock:
            commits = []
            known: str | None = sha
            while known is not None and known not in self._positions and known not in self._lines:
                commits.append(self._commits[known])
                known = commits[-1].parent
            line = self._lines[known][0] if known in self._lines else _SideLine()
            if line.commits and line.commits[-1].sha != known:
                line = _SideLine()
            for commit in reversed(commits):
                line.commits.append(commit)
                for path in commit.changes:
                    line.touches.setdefault(path, []).append(len(line.commits) - 1)
                self._lines[commit.sha] = line, len(line.commits) - 1
            return self._lines[sha]

    def _down_to_trunk(self, sha: str) -> Iterator[Commit]:
        """A commit and its ancestors, as far as the first trunk commit along each line."""
        waiting, seen = [sha], {sha}
        while waiting:
            commit = self._commits[waiting.pop()]
            yield commit
            if commit.sha not in self._positions:
                waiting += [parent for parent in commit.parents if parent not in seen]
                seen.update(commit.parents)
