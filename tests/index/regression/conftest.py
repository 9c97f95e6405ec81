import pytest

from tests.support.acme import project


@pytest.fixture
def history(tmp_path):
    """1.0.0, then #1 to #4, 1.1.0, #5 to #8, 1.2.0. The patch release 1.1.1 is 1.1.0 with #7 picked onto it."""
    changes = [(f"Change part {n} (#{n})", {f"acme/part{n}.py": f"VALUE = {n}\n"}) for n in range(1, 9)]
    made = project(tmp_path / "acme", {}, *changes[:4], "v1.1.0", *changes[4:], "v1.2.0")
    made.branch("release-1.1", "v1.1.0")
    made.commit(*changes[6], branch="release-1.1")
    made.tag("v1.1.1", "release-1.1")
    return made
