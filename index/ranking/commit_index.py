"""The terms of a history's commits, read when first needed and searched one window at a time."""

import inspect
import logging
import threading
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from itertools import chain, groupby
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from index.caches import SqliteCache
from index.code.fixes.messages import title
from index.code.layout import is_auxiliary
from index.git.command import Git, GitError
from index.git.commits import Commit
from index.ranking.commit_terms import TermKind, digest, edited_lines
from index.ranking.diffs import read_changes
from index.ranking.window import Positions, Window
from index.search.keywords import keywords
from index.search.postings import Postings
from index.search.terms import TermIds, Terms, unpack

MAX_BYTES = 128 * 1024 * 1024
"""For all repositories together. One that is pushed out is read again from the disk."""
_BYTES_PER_TERM = 9
_BYTES_PER_COMMIT = 200
_BATCH_SIZE, _SMALLEST_BATCH = 125, 4
_BATCHES_AT_ONCE = 3
_FEWEST_FOR_STATISTICS = 1000

logger = logging.getLogger(__name__)


class _Loaded:
    """The part of one trunk that is in memory."""

    def __init__(self) -> None:
        self.postings = Postings()
        self.present = np.zeros(0, np.bool_)
        self.lengths = np.zeros((max(TermKind) + 1, 0), np.float32)
        self.edited_lines: dict[int, TermIds] = {}
        self.size = 0
        self._newest: tuple[int, str, str | None] | None = None

    def is_of(self, trunk: Sequence[Commit]) -> bool:
        """Whether this is still the same trunk. It is not after a force-push, or once a shallow clone is deepened."""
        if self._newest is None:
            return True
        position, sha, parent = self._newest
        return position < len(trunk) and (trunk[position].sha, trunk[position].parent) == (sha, parent)

    def grow_to(self, length: int) -> None:
        if (growth := length - len(self.present)) > 0:
            self.present = np.pad(self.present, (0, growth))
            self.lengths = np.pad(self.lengths, ((0, 0), (0, growth)))
            self.size += growth * len(self.lengths) * self.lengths.itemsize

    def add(self, first: int, commits: Sequence[Commit], digests: Sequence[Terms]) -> None:
        self.postings.add(first, unpack(b"".join(each.tobytes() for each in digests)), [len(each) for each in digests])
        for position, terms in enumerate(digests, first):
            self.lengths[:, position] = np.bincount(terms["field"], minlength=len(self.lengths))
            self.present[position] = True
            self.edited_lines[position] = lines = edited_lines(terms)
            self.size += _BYTES_PER_COMMIT + _BYTES_PER_TERM * len(terms) + lines.nbytes
        last = first + len(commits) - 1
        if self._newest is None or last > self._newest[0]:
            self._newest = last, commits[-1].sha, commits[-1].parent


IN_MEMORY: LRUCache[object, _Loaded] = LRUCache(MAX_BYTES, getsizeof=lambda loaded: loaded.size)
_IN_MEMORY_LOCK = threading.Lock()


class CommitIndex:
    def __init__(self, cache_file: Path) -> None:
        self._cache_file = cache_file
        self._owner = object()
        self._lock = threading.Lock()

    @contextmanager
    def window(self, git: Git, trunk: Sequence[Commit], positions: Positions) -> Iterator[Window]:
        """The statistics take in earlier commits where these are too few, and never a later one."""
        with self._lock:
            with _IN_MEMORY_LOCK:  # Taken out while in use, since its size may change.
                loaded = IN_MEMORY.pop(self._owner, None)
            if loaded is None or not loaded.is_of(trunk):
                loaded = _Loaded()
            loaded.grow_to(len(trunk))
            visible = np.zeros(len(loaded.present), np.bool_)
            end = int(positions.max()) + 1
            visible[max(0, end - _FEWEST_FOR_STATISTICS) : end] = True
            visible[positions] = True
            for run in _runs(np.flatnonzero(visible & ~loaded.present).tolist()):
                commits = [trunk[at] for at in run]
                loaded.add(run[0], commits, list(self._digests(git, commits)))
            yield Window(positions, loaded.postings, visible, loaded.lengths, loaded.edited_lines)
            with _IN_MEMORY_LOCK, suppress(ValueError):  # One that exceeds the whole budget is not kept.
                IN_MEMORY[self._owner] = loaded

    def read_ahead(self, git: Git, commits: Sequence[Commit]) -> None:
        """Fill the cache on disk, and keep nothing in memory."""
        deque(self._digests(git, commits), maxlen=0)

    def _digests(self, git: Git, commits: Sequence[Commit]) -> Iterator[Terms]:
        batches = [commits[start : start + _BATCH_SIZE] for start in range(0, len(commits), _BATCH_SIZE)]
        # While Python reads one batch's diffs, git makes the next ones.
        with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
            yield from chain.from_iterable(pool.map(partial(self._batch, git), batches))

    def _batch(self, git: Git, commits: Sequence[Commit]) -> list[Terms]:
        stored = self._disk.get([_key(commit) for commit in commits])
        if new := [commit for commit in commits if _key(commit) not in stored]:
            stored |= self._derive(git, new)
        return [unpack(stored[_key(commit)]) for commit in commits]

    def _derive(self, git: Git, commits: Sequence[Commit]) -> dict[str, bytes]:
        try:
            changes = read_changes(git, commits)
        except GitError as error:
            if len(commits) > _SMALLEST_BATCH:  # One missing file must not cost its neighbours their diffs.
                half = len(commits) // 2
                return self._derive(git, commits[:half]) | self._derive(git, commits[half:])
            logger.warning("searching %d commits by their messages and paths alone: %s", len(commits), error)
            return {_key(commit): digest(commit, ()).tobytes() for commit in commits}
        derived = {_key(commit): digest(commit, changes.get(commit.sha, ())).tobytes() for commit in commits}
        self._disk.put(derived)
        return derived

    @cached_property
    def _disk(self) -> SqliteCache:
        return SqliteCache(self._cache_file, _maker())


def _runs(positions: Sequence[int]) -> Iterator[list[int]]:
    """Of consecutive positions."""
    for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
        yield [position for _, position in run]


def _key(commit: Commit) -> str:
    """The oldest commit of a shallow clone gains a parent, and so another diff, when the clone is deepened."""
    return f"{commit.sha} {commit.parent}"


@cache
def _maker() -> str:
    """Changes with the code that makes a digest."""
    makers = (digest, read_changes, keywords, unpack, is_auxiliary, title)
    files = [Path(inspect.getfile(inspect.unwrap(function))) for function in makers]
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in files)):08x}"
