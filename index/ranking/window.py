"""The commits that one search is among, and what was rare in their time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from index.ranking.commit_terms import TermKind, term_ids
from index.search.postings import Mask, Postings
from index.search.similarity import Scores, rarity
from index.search.terms import TermIds

Positions = NDArray[np.intp]
WindowQuery = tuple[TermKind, Sequence[tuple[Collection[str], float]]]
"""Groups of words, each with its weight."""
# BM25's, for terms that a commit has once: how much of the damping is in proportion to its length.
_LENGTH_WEIGHT = 0.45


@dataclass(frozen=True)
class Window:
    """Scores come in the order of `positions`."""

    positions: Positions
    postings: Postings
    visible: Mask
    """The positions that count in the statistics."""
    lengths: NDArray[np.float32]
    """For each kind and position, how many terms the commit has."""
    edited_lines: Mapping[int, TermIds]
    """For each position, the lines in and around the commit's hunks, as whoever added them would have them."""

    def relevance(self, queries: Sequence[WindowQuery]) -> Scores:
        """A row of BM25 scores for each query, in units of one word that no other commit has."""
        groups = [(row, kind, *group) for row, (kind, groups) in enumerate(queries) for group in groups]
        terms = np.concatenate([np.sort(term_ids(kind, words)) for _, kind, words, _ in groups])
        sizes = [len(words) for _, _, words, _ in groups]
        rows = np.repeat([row for row, _, _, _ in groups], sizes)
        hits = self.postings.hits(terms, self.visible)
        weights = np.repeat([weight for _, _, _, weight in groups], sizes)
        weights = weights * self._rarity(np.bincount(hits.positions, minlength=len(terms)))
        width = len(self.visible)
        sums = np.bincount(rows[hits.positions] * width + hits.slots, weights[hits.positions], len(queries) * width)
        lengths = self.lengths[[kind for kind, _ in queries]]
        averages = np.maximum(1, lengths.sum(axis=1, where=self.visible, keepdims=True) / self._size)
        damping = 1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths[:, self.positions] / averages
        return np.asarray(sums.reshape(-1, width)[:, self.positions] / damping)

    def having(self, *wanted: tuple[TermKind, Sequence[str]]) -> list[Mask]:
        """For each list, a row for each word and a column for each position, in the window or not."""
        terms = np.concatenate([term_ids(kind, words) for kind, words in wanted])
        hits = self.postings.hits(terms, self.visible)
        found = np.zeros((len(terms), len(self.visible)), np.bool_)
        found[hits.positions, hits.slots] = True
        return np.split(found, np.cumsum([len(words) for _, words in wanted[:-1]], dtype=np.intp))

    def weigh(self, found: Mask) -> Scores:
        """For each row, how rare it is, at the commits that it found."""
        return found[:, self.positions] * self._rarity(np.count_nonzero(found, axis=1))[:, None]

    def count(self, kind: TermKind) -> Scores:
        """How many terms of a kind each commit has."""
        return np.asarray(self.lengths[kind, self.positions], float)

    def rarities(self, kind: TermKind, words: Collection[str]) -> dict[str, float]:
        """From 0 for a word that every commit has to 1 for a word that at most one has."""
        distinct = list(dict.fromkeys(words))
        frequencies = self.postings.frequencies(term_ids(kind, distinct), self.visible)
        return dict(zip(distinct, self._rarity(frequencies).tolist(), strict=True))

    def newer_shares(self, positions: Positions) -> Scores:
        """For each of these commits, the share of the lines it edits that an earlier one in the window added."""
        lines = [self.edited_lines[position] for position in positions.tolist()]
        sizes = np.array([len(own) for own in lines])
        owners = np.repeat(np.arange(len(lines)), sizes)
        inside = np.zeros(len(self.visible), np.bool_)
        inside[self.positions] = True
        hits = self.postings.hits(np.concatenate(lines), inside)
        newer = np.unique(hits.positions[hits.slots < positions[owners[hits.positions]]])
        return np.asarray(np.bincount(owners[newer], minlength=len(lines)) / np.maximum(sizes, 1))

    def _rarity(self, frequencies: NDArray[np.intp]) -> Scores:
        return rarity(np.maximum(frequencies, 1), self._size) / self._rarest

    @cached_property
    def _size(self) -> int:
        return int(self.visible.sum())

    @cached_property
    def _rarest(self) -> float:
        return float(rarity(np.ones(1, np.intp), self._size)[0])
