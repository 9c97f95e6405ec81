"""A small fault run of the action."""

from benchmarks.action_fault_run import action_fault_run


def test_each_deserved_comment_is_there_exactly_once(tmp_path):
    result = action_fault_run(tmp_path, events=12, seed=1)
    assert result["deserved"] > 3 and result["runs at once"]
    assert (result["missing"], result["surplus"]) == (0, 0)
