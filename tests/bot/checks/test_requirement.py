"""A requirement is told only where the failure bears on it."""

import pytest

from tests.support.acme import ask, claim, crash, frame, project, pyproject, register

MISSING = "ImportError: cannot import name 'Cache' from 'hub' (/venv/hub/__init__.py)"
CODE = {"acme/load.py": "from hub import Cache\n\nassert Cache.size, 'empty'\n"}


def report(history, error=MISSING, hub="0.3.0", line="import Cache"):
    return crash(error, frame(history, "acme/load.py", line), stated=f"acme==1.0.0\nhub=={hub}")


def test_a_dependency_below_the_bound(workspace, tmp_path):
    history = project(tmp_path / "acme", CODE, needs=["hub>=0.5"])
    knowledge = register(workspace, history)
    found = ask(knowledge, report(history))
    assert claim(found) == {"check": "requirement", "package": "hub", "subject": ">=0.5"}
    assert "**acme 1.0.0 requires `hub>=0.5`, and you have hub 0.3.0.**" in found.comment
    assert f"/blob/{history.sha()}/pyproject.toml" in found.comment
    assert ask(knowledge, report(history, hub="0.5.1")).verdict == "none"
    assert ask(knowledge, report(history, "AssertionError: empty", line="assert")).verdict == "none"


def test_a_marker_for_another_system_does_not_apply(workspace, tmp_path):
    history = project(tmp_path / "acme", CODE, needs=['hub>=0.5; sys_platform == "win32"'])
    assert ask(register(workspace, history), report(history)).verdict == "none"


@pytest.mark.parametrize(("before", "verdict"), [("hub", "upgrade"), ("hub>=0.2", "none")])
def test_a_first_bound_is_a_fix_and_a_routine_bump_is_not(workspace, tmp_path, before, verdict):
    bump = "Update the requirements (#7)", {"pyproject.toml": pyproject("acme", "hub>=0.5")}
    history = project(tmp_path / "acme", CODE, bump, "v1.0.1", needs=[before])
    found = ask(register(workspace, history), report(history))
    assert found.verdict == verdict
    if found.comment:
        assert (claim(found)["pull"], claim(found)["release"]) == (7, "1.0.1")
        assert 'pip install "hub>=0.5"' in found.comment
