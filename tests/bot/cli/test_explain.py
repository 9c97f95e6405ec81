"""`explain` works in a checkout, and keeps only a cache."""

import json

from typer.testing import CliRunner

from bot.cli.main import app
from tests.support.acme import crash, project

ERROR = "ModuleNotFoundError: No module named 'acme.cache'"


def test_a_traceback_on_standard_input_is_explained_from_the_current_folder(tmp_path, monkeypatch):
    history = project(tmp_path / "acme", {}, ("Add a cache (#5)", {"acme/cache.py": "SIZE = 1\n"}))
    history.git("remote", "add", "origin", "git@github.com:example/acme.git")
    history.git("fetch", ".")  # A clone that has not fetched lately calls nothing unreleased.
    monkeypatch.chdir(history.path)
    printed = " ".join(CliRunner().invoke(app, ["explain", "-"], input=crash(ERROR)).output.split())
    assert "The module acme.cache was added to acme by #5, and is in no release yet." in printed
    assert "git+https://github.com/example/acme.git@" in printed
    assert "<details>" not in printed
    assert "I will comment" not in printed
    answer = json.loads(CliRunner().invoke(app, ["explain", "--json", "-"], input=crash(ERROR)).output)
    assert (answer["verdict"], answer["fix"]["pull"]) == ("unreleased", 5)
    assert [path.name for path in (tmp_path / "home").iterdir()] == ["cache"]


def test_a_failure_that_the_code_says_nothing_of_is_a_result(tmp_path):
    history = project(tmp_path / "acme", {})
    result = CliRunner().invoke(app, ["explain", "--git", str(history.path), "-"], input=crash("KeyError: 'a'"))
    assert (result.exit_code, "The code proves nothing about this." in result.output) == (0, True)


def test_a_mistake_in_the_committed_settings_is_named(tmp_path):
    history = project(tmp_path / "acme", {".github/fixtrail.yml": "mode: shadow\npackge: acme\n"})
    result = CliRunner().invoke(app, ["explain", "--git", str(history.path), "-"], input=crash(ERROR))
    printed = str(result.exception)
    assert (result.exit_code, ".github/fixtrail.yml" in printed) == (1, True)
    assert "line 2: packge: unknown key; did you mean package?" in printed
