import json

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from signatures.errors import FixtrailError
from tests.support.git_repository import GitRepository
from tests.support.tracebacks import package_files, traceback_in
from tests.support.wheels import build_wheel


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """The current folder is a checkout in which #12 came between 1.0.0 and 1.1.0."""
    repository = GitRepository(tmp_path / "acme")
    repository.commit("Start", package_files())
    repository.tag("v1.0.0")
    repository.commit("Mend (#12)", package_files(engine=2, model=2))
    repository.tag("v1.1.0")
    monkeypatch.chdir(repository.path)
    monkeypatch.setenv("FIXTRAIL_HOME", str(tmp_path / "home"))
    return repository


def run(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def records(*arguments, stdin=None):
    return [json.loads(line) for line in run(*arguments, "--json", stdin=stdin).splitlines()]


@pytest.mark.parametrize(
    "fix", ["12", "#12", "https://github.com/acme/acme/pull/12/files", "{sha}", "https://github.com/a/b/commit/{sha}"]
)
def test_contains_answers_for_each_version_in_order(repository, fix):
    found = records("contains", fix.format(sha=repository.sha()), "v1.1.0", "1.0.0", "7.0", "main", "HEAD~1")

    assert [(one["version"], one["answer"]) for one in found] == [
        ("1.1.0", "contains"),
        ("1.0.0", "lacks"),
        ("7.0", "unknown"),
        ("main", "contains"),
        ("HEAD~1", "lacks"),
    ]
    assert {one["first_release"] for one in found} == {"1.1.0"}
    assert found[2]["evidence"][0] == "No tag or wheel is known for 7.0."


def test_contains_prints_a_table():
    heading, row, *_, subject, summary = run("contains", "12", "1.0.0").splitlines()
    assert heading.split() == ["Version", "Answer", "Move", "to", "Evidence"]
    assert row.split()[:3] == ["1.0.0", "lacks", "1.1.0"]
    assert subject.endswith(" Mend (#12)")
    assert summary == "First released in 1.1.0."


def test_without_versions_contains_shows_where_the_answer_changes(repository):
    repository.tag("v0.9.0", "v1.0.0")
    repository.tag("v1.1.1")
    repository.tag("v1.2.0")
    found = [(one["version"], one["answer"]) for one in records("contains", "12")]
    assert found == [("1.0.0", "lacks"), ("1.1.0", "contains"), ("1.2.0", "contains")]


def test_a_fix_that_is_no_fix_is_refused():
    with pytest.raises(FixtrailError, match="'latest' is not a pull request"):
        run("contains", "latest", "1.0.0")


def test_which_version_gives_one_record_for_each_report(repository, tmp_path):
    (tmp_path / "empty.md").touch()
    start = repository.sha("v1.0.0")

    found, nothing = records("which-version", "-", tmp_path / "empty.md", stdin=traceback_in(package_files()))

    assert (found["releases"], found["commits"]) == (["1.0.0"], {"first": start, "last": start})
    assert (nothing["releases"], nothing["commits"]) == ([], None)


def test_which_version_shows_a_contradiction_from_wheels(tmp_path):
    build_wheel(tmp_path / "wheels", "acme", "1.0.0", package_files())
    build_wheel(tmp_path / "wheels", "acme", "1.1.0", package_files(engine=2, model=2))

    report = f"acme==1.1.0\n\n{traceback_in(package_files())}"
    output = run("which-version", "--wheels", tmp_path / "wheels", "-", stdin=report)

    assert output.splitlines()[1].split()[1:3] == ["1.1.0", "1.0.0"]
    assert "contradicts" in output
