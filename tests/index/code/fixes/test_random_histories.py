"""On random histories every answer, at every commit, is right or `unknown`."""

from collections import Counter

from tests.support.random_history import RandomHistory

HISTORIES = 25


def test_no_answer_is_wrong_and_nearly_all_are_decided(tmp_path, open_codebase):
    outcomes = Counter()
    for seed in range(HISTORIES):
        history = RandomHistory(tmp_path / f"seed-{seed}", seed)
        for truth, found, question in history.questions(open_codebase(history.repository)):
            assert found.answer in (truth, "unknown"), (seed, question, found.evidence)
            outcomes[found.answer] += 1
    assert min(outcomes["contains"], outcomes["lacks"]) > 300
    assert outcomes["unknown"] < 0.1 * outcomes.total()
