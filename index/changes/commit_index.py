"""The terms of a history's commits, read when first needed and searched one window at a time."""

import inspect
import logging
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from index.changes.cache import DiskCache
from index.changes.diffs import read_changes
from index.changes.digest import Kind, digest, terms_of
from index.code.git.command import Git, GitError
from index.code.git.commits import Commit
from index.code.git.history import History
from index.code.layout import is_auxiliary
from index.search.keywords import keywords
from index.search.postings import Mask, Postings
from index.search.similarity import Scores, bm25, rarity
from index.search.terms import Terms, pack, unpack

_BATCH_SIZE = 250
_FEWEST_FOR_STATISTICS = 1000
# What `bm25` gives one word in a text of average length, as a share of the word's rarity.
_ONE_WORD = 0.4

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Window:
    """The commits that a search is among, and what was rare in their time. Scores come in their order."""

    commits: Sequence[Commit]
    positions: NDArray[np.intp]
    postings: Postings
    visible: Mask
    """The positions that count in the statistics."""
    lengths: NDArray[np.float32]
    """For each kind and position, how many terms the commit has."""

    def relevance(self, kind: Kind, words: Collection[str]) -> Scores:
        """BM25, in units of one word that no other commit has."""
        scores = bm25(self.postings, terms_of(kind, sorted(words)), self.visible, self.lengths[kind])
        return scores[self.positions] / (_ONE_WORD * self._rarest)

    def having(self, kind: Kind, word: str) -> Mask:
        """An entry for each position."""
        found = np.zeros(len(self.visible), np.bool_)
        found[self.postings.hits(terms_of(kind, [word])["term"], self.visible).slots] = True
        return found

    def weigh(self, found: Mask) -> Scores:
        """For each commit that was found, how rare that is."""
        return found[self.positions] * self._rarity(np.array([found.sum()]))

    def count(self, kind: Kind) -> Scores:
        """How many terms of a kind each commit has."""
        return np.asarray(self.lengths[kind, self.positions], float)

    def rarities(self, kind: Kind, words: Collection[str]) -> dict[str, float]:
        """From 0 for a word that every commit has to 1 for a word that at most one has."""
        distinct = list(dict.fromkeys(words))
        frequencies = self.postings.frequencies(terms_of(kind, distinct)["term"], self.visible)
        return dict(zip(distinct, self._rarity(frequencies).tolist(), strict=True))

    def _rarity(self, frequencies: NDArray[np.intp]) -> Scores:
        return rarity(np.maximum(frequencies, 1), self._size) / self._rarest

    @cached_property
    def _size(self) -> int:
        return int(self.visible.sum())

    @cached_property
    def _rarest(self) -> float:
        return float(rarity(np.ones(1, np.intp), self._size)[0])


class CommitIndex:
    """Not safe to share between threads, nor are its windows."""

    def __init__(self, cache_file: Path) -> None:
        self._cache_file = cache_file
        self._forget()

    def window(self, history: History, positions: Sequence[int]) -> Window:
        """The statistics take in earlier commits where these are too few, and never a later one."""
        trunk = history.commits()
        self._follow(trunk)
        wanted = np.array([at for at in positions if at < len(trunk)], np.intp)
        visible = np.zeros(len(self._loaded), np.bool_)
        end = int(wanted.max(initial=-1)) + 1
        visible[max(0, end - _FEWEST_FOR_STATISTICS) : end] = True
        visible[wanted] = True
        for batch in _batches(np.flatnonzero(visible & ~self._loaded).tolist()):
            self._add(batch[0], self._digests(history.git, [trunk[at] for at in batch]))
            if self._newest is None or batch[-1] > self._newest[0]:
                self._newest = batch[-1], trunk[batch[-1]]
        return Window([trunk[at] for at in wanted.tolist()], wanted, self._postings, visible, self._lengths)

    def _follow(self, trunk: Sequence[Commit]) -> None:
        if self._newest and (self._newest[0] >= len(trunk) or trunk[self._newest[0]] is not self._newest[1]):
            self._forget()  # The default branch was rewritten, or a shallow clone deepened.
        if (growth := len(trunk) - len(self._loaded)) > 0:
            self._loaded = np.pad(self._loaded, (0, growth))
            self._lengths = np.pad(self._lengths, ((0, 0), (0, growth)))

    def _forget(self) -> None:
        self._postings = Postings()
        self._loaded: Mask = np.zeros(0, np.bool_)
        self._lengths: NDArray[np.float32] = np.zeros((max(Kind) + 1, 0), np.float32)
        self._newest: tuple[int, Commit] | None = None

    def _add(self, first: int, digests: Sequence[Terms]) -> None:
        self._postings.add(first, digests)
        for position, terms in enumerate(digests, first):
            self._lengths[:, position] = np.bincount(terms["field"], minlength=len(self._lengths))
            self._loaded[position] = True

    def _digests(self, git: Git, commits: Sequence[Commit]) -> list[Terms]:
        stored = self._disk.get([_key(commit) for commit in commits])
        if new := [commit for commit in commits if _key(commit) not in stored]:
            stored |= self._derive(git, new)
        return [unpack(stored[_key(commit)]) for commit in commits]

    def _derive(self, git: Git, commits: Sequence[Commit]) -> dict[str, bytes]:
        try:
            changes = read_changes(git, commits)
        except GitError as error:
            logger.warning("searching %d commits by their messages and paths alone: %s", len(commits), error)
            return {_key(commit): digest(commit, ()).tobytes() for commit in commits}
        derived = {_key(commit): digest(commit, changes.get(commit.sha, ())).tobytes() for commit in commits}
        self._disk.put(derived)
        return derived

    @cached_property
    def _disk(self) -> DiskCache:
        return DiskCache(self._cache_file, _maker())


def _batches(positions: Sequence[int]) -> Iterator[list[int]]:
    """Runs of consecutive positions, none longer than a batch."""
    for _, run in groupby(enumerate(positions), lambda pair: (pair[1] - pair[0], pair[0] // _BATCH_SIZE)):
        yield [position for _, position in run]


def _key(commit: Commit) -> str:
    """The oldest commit of a shallow clone gains a parent, and so another diff, when the clone is deepened."""
    return f"{commit.sha} {commit.parent}"


@cache
def _maker() -> str:
    """Changes with the code that makes a digest."""
    files = [Path(inspect.getfile(function)) for function in (digest, read_changes, keywords, pack, is_auxiliary)]
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in files)):08x}"
