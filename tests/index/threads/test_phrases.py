import pytest

from index.search import keywords
from index.threads.labels import LABELS
from index.threads.phrases import PHRASES, normalised
from tests.support.phrase_examples import unmatched_examples


@pytest.mark.parametrize("phrases", [PHRASES, LABELS, keywords.PHRASES], ids=["threads", "labels", "search"])
def test_every_rule_matches_its_example(phrases):
    assert unmatched_examples(phrases) == []


def test_typos_are_corrected_and_real_words_are_kept():
    assert normalised("**Fxied**, the  resolver is reslved") == "fixed, the resolver is resolved"
