import gzip
import json

import pytest
from typer.testing import CliRunner

from bot.cli import importing
from bot.cli.main import app
from index.knowledge import Knowledge
from signatures.errors import FixtrailError
from tests.support import sample_project
from tests.support.sample_project import NAME
from tests.support.wheels import build_wheel

ISSUE = {"number": 7, "title": "Fails", "createdAt": "2024-01-06T00:00:00Z", "body": sample_project.report()}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def test_add_finds_the_releases_and_a_second_add_changes_only_what_it_names(workspace, tmp_path):
    history = sample_project.build_history(tmp_path / "code")
    assert run("add", NAME, "--git", "code").stdout == f"Added {NAME}: package tinyserve, 2 releases up to 1.1.0.\n"
    (tmp_path / "wheels").mkdir()
    build_wheel(tmp_path / "wheels", "tinyserve", "1.2.0", {"tinyserve/__init__.py": ""})
    assert json.loads(run("add", NAME, "--wheels", "wheels", "--json").stdout)["releases"][-1] == "1.2.0"
    before = workspace.repositories.named(NAME)
    assert (before.git, before.wheels) == (str(history.path), str(tmp_path / "wheels"))

    with pytest.raises(FixtrailError, match="cannot fetch"):
        run("add", NAME, "--git", (tmp_path / "missing").as_uri())
    assert workspace.repositories.named(NAME) == before
    assert run("add", NAME, "--git", history.path.as_uri()).stdout.startswith(f"Updated {NAME}: package tinyserve")
    assert workspace.mirror_path(before).is_dir()


def test_an_add_that_fails_says_why_and_stores_nothing(workspace, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.whl").touch()
    for arguments, message in [
        (["tinyserve"], "OWNER/NAME"),
        ([NAME, "--git", "missing"], "no such folder"),
        ([NAME, "--git", ""], "no such folder"),
        ([NAME, "--git", "empty"], "git repository"),
        ([NAME, "--git", (tmp_path / "empty").as_uri()], "cannot fetch"),
        ([NAME, "--git", "https://me:hunter2@127.0.0.1:9/a.git"], "holds credentials"),
        ([NAME, "--wheels", "a.whl"], "give the folder"),
        ([NAME, "--wheels", "s3://bucket"], "http or https"),
        ([NAME, "--package", "tinyserve==1.0"], "name that pip installs"),
    ]:
        with pytest.raises(FixtrailError, match=message) as refusal:
            run("add", *arguments)
        assert "hunter2" not in str(refusal.value)
        assert workspace.repositories.all() == []
    assert list(workspace.settings.home.glob("mirrors/*")) == []


def test_import_gives_a_line_for_each_file_and_makes_its_threads_searchable(workspace, tmp_path):
    knowledge = workspace.knowledge(workspace.repositories.add(NAME))
    (tmp_path / "issues.jsonl").write_text(f"{json.dumps(ISSUE | {'comments': 3})}\n{{oops\n")
    pulls = gzip.compress(json.dumps([ISSUE | {"number": 8, "body": "Fixes #7", "state": "MERGED"}]).encode())
    result = run("import", NAME, "issues.jsonl", "-", "--json", stdin=pulls)
    assert (result.exit_code, [json.loads(line) for line in result.stdout.splitlines()]) == (
        0,
        [
            {"file": "issues.jsonl", "read": 1, "changed": 1, "skipped": 1},
            {"file": "-", "read": 1, "changed": 1, "skipped": 0},
        ],
    )
    assert "issues.jsonl, line 2: not valid JSON" in result.stderr
    assert "comments of 1 of these issues are not in the export" in result.stderr
    assert (list(knowledge.documents.digests([7])), knowledge.threads.pulls_closing(7)) == ([(7, 0)], [8])
    assert run("import", NAME, "issues.jsonl").stdout == "issues.jsonl: 1 read, 0 new or changed, 1 skipped.\n"


def test_a_mistaken_import_fails_and_names_the_mistake(workspace, tmp_path):
    knowledge = workspace.knowledge(workspace.repositories.add(NAME))
    (tmp_path / "good.json").write_text(json.dumps(ISSUE))
    for arguments, message in [
        (["example/other", "good.json"], "run `fixtrail add example/other` first"),
        ([NAME, "good.json", "typo.json"], "cannot read typo.json: No such file"),
        ([NAME, "."], "is a folder"),
        (["good.json", NAME], "the repository comes first"),
    ]:
        with pytest.raises(FixtrailError, match=message):
            run("import", *arguments)
    assert knowledge.threads.numbers() == []
    flood = run("import", NAME, "-", stdin="{}\n" * 300)
    assert (flood.exit_code, len(flood.stderr.splitlines())) == (1, importing.PROBLEMS_SHOWN + 1)
    empty = run("import", NAME, "-", stdin="")
    assert (empty.exit_code, "holds no records" in empty.stderr) == (0, True)


def test_an_import_shows_progress_and_goes_on_after_an_interruption(workspace, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    workspace.repositories.add(NAME)
    (tmp_path / "issues.json").write_text(json.dumps([ISSUE | {"unused": "x" * 2000}]))
    monkeypatch.setattr("bot.cli.output._SECONDS_BETWEEN_LINES", -1)
    with monkeypatch.context() as patch:
        patch.setattr(Knowledge, "update_index", interrupt)
        stopped = run("import", NAME, "issues.json")
    assert stopped.exit_code == 130
    assert "Loading (kB): 2 of 2" in stopped.stderr
    assert "Reading: 1 of 1" in run("import", NAME, "issues.json").stderr
