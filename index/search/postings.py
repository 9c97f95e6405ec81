"""An inverted index that grows cheaply and can be read as of any moment.

A search library's statistics cover every document that it holds, so a look at the past would be ranked with what
came later. Here each read passes a mask of the documents that it may see.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from index.search.terms import TermIds, Terms

Mask = NDArray[np.bool_]
Slots = NDArray[np.int32]
# Merging sorts a copy, so this bounds both the pause and the memory that it takes.
_LARGEST_MERGE = 4_000_000


@dataclass(frozen=True, slots=True)
class Hits:
    """One entry for each pair of a term asked for and a visible document that has it."""

    positions: NDArray[np.intp]
    """Into the terms that were asked for."""
    slots: Slots
    counts: NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class _Segment:
    terms: TermIds
    slots: Slots
    counts: NDArray[np.uint8]

    @classmethod
    def sorted(cls, terms: TermIds, slots: Slots, counts: NDArray[np.uint8]) -> "_Segment":
        order = np.argsort(terms, kind="stable")
        return cls(terms[order], slots[order], counts[order])

    def merged(self, other: "_Segment") -> "_Segment":
        return self.sorted(
            np.concatenate([self.terms, other.terms]),
            np.concatenate([self.slots, other.slots]),
            np.concatenate([self.counts, other.counts]),
        )


class Postings:
    """Sorted segments of falling size: adding a document merges only the small ones."""

    def __init__(self) -> None:
        self._segments: list[_Segment] = []

    def add(self, first_slot: int, documents: Sequence[Terms]) -> None:
        if not documents:
            return
        terms = np.concatenate(documents)
        slots = np.arange(first_slot, first_slot + len(documents), dtype=np.int32)
        segment = _Segment.sorted(terms["term"], np.repeat(slots, [len(d) for d in documents]), terms["count"])
        while self._segments and len(self._segments[-1].terms) <= min(2 * len(segment.terms), _LARGEST_MERGE // 2):
            segment = self._segments.pop().merged(segment)
        self._segments.append(segment)

    def hits(self, terms: TermIds, visible: Mask) -> Hits:
        found = list(self._visible_entries(terms, visible))
        if not found:
            return Hits(np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0, np.uint8))
        return Hits(
            np.concatenate([positions for positions, _, _ in found]),
            np.concatenate([segment.slots[entries] for _, segment, entries in found]),
            np.concatenate([segment.counts[entries] for _, segment, entries in found]),
        )

    def frequencies(self, terms: TermIds, visible: Mask) -> NDArray[np.intp]:
        """How many visible documents have each term."""
        total = np.zeros(len(terms), np.intp)
        for positions, _, _ in self._visible_entries(terms, visible):
            total += np.bincount(positions, minlength=len(terms))
        return total

    def _visible_entries(
        self, terms: TermIds, visible: Mask
    ) -> Iterator[tuple[NDArray[np.intp], _Segment, NDArray[np.intp]]]:
        for segment in self._segments:
            starts = np.searchsorted(segment.terms, terms, "left")
            lengths = np.searchsorted(segment.terms, terms, "right") - starts
            positions = np.repeat(np.arange(len(terms)), lengths)
            entries = np.arange(len(positions)) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
            seen = visible[segment.slots[entries]]
            yield positions[seen], segment, entries[seen]
