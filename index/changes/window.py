"""The commits that one search is among, and what was rare in their time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from index.changes.digest import Kind, terms_of
from index.search.postings import Mask, Postings
from index.search.similarity import Scores, bm25, rarity
from index.search.terms import TermIds

Positions = NDArray[np.intp]
# What `bm25` gives one word in a text of average length, as a share of the word's rarity.
_ONE_WORD = 0.4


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

    def relevance(self, kind: Kind, words: Collection[str]) -> Scores:
        """BM25, in units of one word that no other commit has."""
        if not words:
            return np.zeros(len(self.positions))
        scores = bm25(self.postings, terms_of(kind, sorted(words)), self.visible, self.lengths[kind])
        return scores[self.positions] / (_ONE_WORD * self._rarest)

    def having(self, kind: Kind, words: Sequence[str]) -> Mask:
        """A row for each word and a column for each position, in the window or not."""
        distinct = {word: row for row, word in enumerate(dict.fromkeys(words))}
        hits = self.postings.hits(terms_of(kind, distinct)["term"], self.visible)
        found = np.zeros((len(distinct), len(self.visible)), np.bool_)
        found[hits.positions, hits.slots] = True
        return found[[distinct[word] for word in words]]

    def weigh(self, found: Mask) -> Scores:
        """For each row, how rare it is, at the commits that it found."""
        return found[:, self.positions] * self._rarity(np.count_nonzero(found, axis=1))[:, None]

    def count(self, kind: Kind) -> Scores:
        """How many terms of a kind each commit has."""
        return np.asarray(self.lengths[kind, self.positions], float)

    def rarities(self, kind: Kind, words: Collection[str]) -> dict[str, float]:
        """From 0 for a word that every commit has to 1 for a word that at most one has."""
        distinct = list(dict.fromkeys(words))
        frequencies = self.postings.frequencies(terms_of(kind, distinct)["term"], self.visible)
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
