import numpy as np
import pytest

from index.search.postings import LARGE_REPOSITORY, Postings
from index.search.terms import TERM_TYPE


def filled(size):
    """Document n has term t where t divides n."""
    postings = Postings()
    for start in range(0, size, 700):
        documents = [[term for term in (1, 7, 997) if n % term == 0] for n in range(start, min(start + 700, size))]
        terms = np.array([(term, 1, 1) for document in documents for term in document], TERM_TYPE)
        postings.add(start, terms, [len(document) for document in documents])
    return postings


TERMS = np.array([997, 5, 7, 1], np.uint32)


def test_only_visible_documents_are_counted_and_found():
    postings, visible = filled(3000), np.arange(3000) < 1000
    assert list(postings.frequencies(TERMS, visible)) == [2, 0, 143, 1000]
    hits = postings.hits(TERMS, visible)
    assert sorted(hits.slots[hits.positions == 0]) == [0, 997]
    assert np.count_nonzero(hits.positions == 3) == 1000


def test_in_a_large_repository_common_terms_are_estimated_and_not_searched():
    seen = 2 * LARGE_REPOSITORY
    postings, visible = filled(seen + 5000), np.arange(seen + 5000) < seen
    rare, absent, frequent, everywhere = postings.frequencies(TERMS, visible)
    assert (rare, absent) == (seen // 997 + 1, 0)
    assert (frequent, everywhere) == pytest.approx((seen / 7, seen), rel=0.05)
    assert set(postings.hits(TERMS, visible).positions) == {0, 2}
