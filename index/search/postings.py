"""An inverted index that grows cheaply and can be read as of any moment.

A search library's statistics cover every document that it holds, so a look at the past would be ranked with what
came later. Here each read passes a mask of the documents that it may see.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from index.search.terms import TermIds, Terms

Mask = NDArray[np.bool_]
Slots = NDArray[np.int32]
# Merging sorts a copy, so this bounds both the pause and the memory that it takes.
_LARGEST_MERGE = 4_000_000
# In a large repository a common term is not worth reading whole: it finds nothing, and a sample tells how common it is.
LARGE_REPOSITORY = 10_000
_COMMON_TERM = 5000
_SAMPLE = 48
"""Entries of a term, over all segments."""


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
    """Each once, in order."""
    starts: NDArray[np.int32]
    """Where each term's entries start, and where the last one's end."""
    slots: Slots
    counts: NDArray[np.uint8]

    @classmethod
    def sorted(cls, terms: TermIds, slots: Slots, counts: NDArray[np.uint8]) -> "_Segment":
        # Sorting each term packed with its place is stable too, and several times faster than `argsort`.
        order = np.sort(terms.astype(np.uint64) << 32 | np.arange(len(terms), dtype=np.uint64)).astype(np.uint32)
        terms = terms[order]
        starts = np.flatnonzero(np.concatenate([[True], terms[1:] != terms[:-1], [True]])).astype(np.int32)
        return cls(terms[starts[:-1]], starts, slots[order], counts[order])

    def spans(self, terms: TermIds) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each term's entries start, and how many there are."""
        at = np.searchsorted(self.terms[:-1], terms)
        starts = self.starts[at].astype(np.intp)
        return starts, (self.starts[at + 1] - starts) * (self.terms[at] == terms)

    def merged(self, other: "_Segment") -> "_Segment":
        return self.sorted(
            np.concatenate([np.repeat(each.terms, np.diff(each.starts)) for each in (self, other)]),
            np.concatenate([self.slots, other.slots]),
            np.concatenate([self.counts, other.counts]),
        )


class Postings:
    """Sorted segments of falling size: adding a document merges only the small ones."""

    def __init__(self) -> None:
        self._segments: list[_Segment] = []

    def add(self, first_slot: int, terms: Terms, sizes: Sequence[int]) -> None:
        """`terms` are those of several documents, end to end, and `sizes` tells how many each has."""
        if not len(terms):
            return
        slots = np.repeat(np.arange(first_slot, first_slot + len(sizes), dtype=np.int32), sizes)
        segment = _Segment.sorted(terms["term"], slots, terms["count"])
        while self._segments and len(self._segments[-1].slots) <= min(2 * len(segment.slots), _LARGEST_MERGE // 2):
            segment = self._segments.pop().merged(segment)
        self._segments.append(segment)

    def hits(self, terms: TermIds, visible: Mask) -> Hits:
        is_wanted = self.frequencies(terms, visible) <= _COMMON_TERM if _is_large(visible) else True
        found = [Hits(np.empty(0, np.intp), np.empty(0, np.int32), np.empty(0, np.uint8))]
        for segment in self._segments:
            starts, lengths = segment.spans(terms)
            positions, steps = _counted_out(lengths * is_wanted)
            entries = starts[positions] + steps
            seen = visible[segment.slots[entries]]
            found.append(Hits(positions[seen], segment.slots[entries[seen]], segment.counts[entries[seen]]))
        return Hits(
            np.concatenate([each.positions for each in found]),
            np.concatenate([each.slots for each in found]),
            np.concatenate([each.counts for each in found]),
        )

    def frequencies(self, terms: TermIds, visible: Mask) -> NDArray[np.intp]:
        """How many visible documents have each term. An estimate, for a common term in a large repository."""
        total, is_large = np.zeros(len(terms)), _is_large(visible)
        size = sum(len(segment.slots) for segment in self._segments)
        for segment in self._segments:
            starts, lengths = segment.spans(terms)
            read = np.minimum(lengths, math.ceil(_SAMPLE * len(segment.slots) / size)) if is_large else lengths
            strides = lengths / np.maximum(read, 1)
            positions, steps = _counted_out(read)
            entries = starts[positions] + (steps * strides[positions]).astype(np.intp)
            total += strides * np.bincount(positions[visible[segment.slots[entries]]], minlength=len(terms))
        return np.minimum(total.round(), np.count_nonzero(visible)).astype(np.intp)


def _is_large(visible: Mask) -> bool:
    return bool(np.count_nonzero(visible) > LARGE_REPOSITORY)


def _counted_out(lengths: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For lengths 2, 0, 1: the positions 0, 0, 2 and the steps 0, 1, 0."""
    positions = np.repeat(np.arange(len(lengths)), lengths)
    return positions, np.arange(len(positions)) - (np.cumsum(lengths) - lengths)[positions]
