"""How alike two reports are, each measure weighted by what was rare in the repository at the time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from index.search.postings import Mask, Postings
from index.search.terms import Field, TermIds, Terms, in_field

Scores = NDArray[np.float64]
_BM25_SATURATION = 1.5
_BM25_LENGTH_WEIGHT = 0.75


def rarity(frequencies: NDArray[np.intp], documents: int) -> Scores:
    return np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5))


def bm25(postings: Postings, query: Terms, visible: Mask, lengths: NDArray[np.float32]) -> Scores:
    """A score for every slot."""
    hits = postings.hits(query["term"], visible)
    if not len(hits.slots):
        return np.zeros(len(visible))
    weights = rarity(np.bincount(hits.positions, minlength=len(query)), int(visible.sum())) * (
        1 + np.log(query["count"], dtype=float)
    )
    relative_length = lengths / max(1.0, float(lengths[visible].mean()))
    damping = _BM25_SATURATION * (1 - _BM25_LENGTH_WEIGHT + _BM25_LENGTH_WEIGHT * relative_length)
    gains = weights[hits.positions] * hits.counts / (hits.counts + damping[hits.slots])
    return np.bincount(hits.slots, gains, minlength=len(visible)).astype(float)


class Rarities:
    """The rarity of each term of a query and its candidates, looked up once."""

    def __init__(self, postings: Postings, documents: Sequence[Terms], visible: Mask) -> None:
        terms = np.concatenate(documents)
        self._terms = np.unique(terms["term"][terms["field"] != Field.LINE])
        self._rarity = rarity(postings.frequencies(self._terms, visible), int(visible.sum()))

    def of(self, terms: TermIds) -> Scores:
        return self._rarity[np.searchsorted(self._terms, terms)]

    def cosines(self, field: Field, query: Terms, candidates: Sequence[Terms]) -> Scores:
        """TF-IDF cosine of the query with each candidate."""
        own = in_field(query, field)
        if not len(own):
            return np.zeros(len(candidates))
        own_weights = np.zeros(len(self._terms))
        own_weights[np.searchsorted(self._terms, own["term"])] = self._weights(own)
        terms = np.concatenate(candidates)
        owners = np.repeat(np.arange(len(candidates)), [len(candidate) for candidate in candidates])
        wanted = terms["field"] == field
        terms, owners = terms[wanted], owners[wanted]
        weights = self._weights(terms)
        shared = np.bincount(
            owners, weights * own_weights[np.searchsorted(self._terms, terms["term"])], len(candidates)
        )
        norms = np.sqrt(np.bincount(owners, weights**2, len(candidates))) * np.linalg.norm(own_weights)
        return np.asarray(shared / np.maximum(norms, 1e-9))

    def _weights(self, terms: Terms) -> Scores:
        return np.asarray(self.of(terms["term"]) * (1 + np.log(terms["count"], dtype=float)))
