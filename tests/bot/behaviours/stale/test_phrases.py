from bot.behaviours.stale.moves import PHRASES
from tests.support.phrase_examples import unmatched_examples


def test_every_rule_matches_its_example():
    assert unmatched_examples(PHRASES) == []
