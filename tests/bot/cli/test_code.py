import json
import os

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from signatures.errors import FixtrailError
from tests.support.git_repository import GitRepository, Pin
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


@pytest.mark.parametrize("remote", [None, "https://github.com/acme/acme.git", "git@github.com:Acme/acme"])
def test_contains_refuses_another_repository_s_pull_request(repository, remote):
    if remote:
        repository.git("remote", "add", "origin", remote)
    with pytest.raises(FixtrailError, match="is of other/project"):
        run("contains", "https://github.com/other/project/pull/12", "1.1.0")
    assert records("contains", "https://github.com/acme/acme/pull/12", "1.1.0")[0]["answer"] == "contains"


def test_contains_follows_a_dependency_s_pull_request_through_a_submodule(repository, tmp_path):
    engine = GitRepository(tmp_path / "engine")
    for version, message in (("1.2.0", "Start"), ("1.3.0", "Mend (#12)")):
        pinned = engine.commit(message, {"main.c": f"int limit = {version[2]};"}, date="2023-01-01")
        repository.commit("Update the engine", {"vendor/engine": Pin(pinned)})
        repository.tag(version)
    url = "https://github.com/team/engine/pull/12"
    found = records("contains", url, "1.2.0", "1.3.0", "--dependency", f"engine={engine.path}")
    assert [one["answer"] for one in found] == ["lacks", "contains"]
    assert found[1]["evidence"] == [f"1.3.0 pins `engine` at `{pinned[:9]}`, which has its commit `{pinned[:9]}`."]


def test_a_clone_that_is_behind_does_not_call_a_released_fix_unreleased(repository, tmp_path):
    from bot.cli.code import open_codebase, read_fix

    def is_unreleased():
        with open_codebase(clone, None, None) as codebase:
            return codebase.status(read_fix("13")).is_unreleased

    repository.commit("Mend more (#13)", package_files(engine=3, model=3))
    clone = tmp_path / "clone"
    repository.git("clone", "--quiet", "--no-checkout", repository.path, clone)
    assert is_unreleased()
    repository.tag("v1.2.0")
    assert "no release in this clone has it" in run("contains", "13", "--git", clone)
    os.utime(clone / ".git/packed-refs", (1e9, 1e9))
    assert not is_unreleased()
    repository.git("-C", clone, "fetch", "--quiet")
    assert "First released in 1.2.0" in run("contains", "13", "--git", clone)


def test_contains_finds_the_turning_points_among_many_builds(repository, monkeypatch):
    monkeypatch.setattr("bot.cli.code._MOST_RELEASES_ASKED", 10)
    monkeypatch.setattr("bot.cli.code._SAMPLES", 3)
    for build in range(1, 21):
        limit = 256 if 6 <= build < 15 else 160
        repository.tag(f"b{build}", repository.commit(f"Work (#{100 + build})", {"limit.c": f"int limit = {limit};"}))
    found = [(one["version"], one["answer"]) for one in records("contains", "106")]
    assert found == [("b5", "lacks"), ("b6", "contains"), ("b14", "contains"), ("b15", "lacks"), ("b20", "lacks")]
