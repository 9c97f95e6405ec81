import json

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from signatures.errors import FixtrailError
from tests.support.live_bot import LiveBot
from tests.support.sample_project import report


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


def test_a_restored_bot_catches_up_and_repeats_no_comment(github, bot, tracker, tmp_path, monkeypatch):
    backup = run("backup", "-")
    assert backup.stderr == "Backed up 2 threads of 1 repository.\n"
    answered = tracker.open_issue("No start", report())
    bot.work()
    github.webhooks.receiver = lambda _: 502
    missed = tracker.open_issue("No start either", report(), by="another-reporter")

    monkeypatch.setenv("FIXTRAIL_HOME", str(tmp_path / "new machine"))
    assert run("restore", "-", stdin=backup.stdout_bytes).stdout.startswith("Restored 2 threads of 1 repository to")
    with Workspace(OperatorSettings()) as workspace:
        restored = LiveBot(github, workspace)
        restored.catch_up()
        for issue in (answered, missed):
            [comment] = restored.comments_on(issue)
            assert "Fixed in tinyserve 1.1.0" in comment


def test_a_folder_gets_a_dated_file_and_mistakes_are_named(workspace, tmp_path):
    written = json.loads(run("backup", tmp_path, "--json").stdout)
    assert written == {"file": str(*tmp_path.glob("fixtrail-2*Z.db")), "repositories": 0, "threads": 0}
    for arguments, message in [
        (["backup", workspace.database.url.database], "exists"),
        (["backup", f"{tmp_path}/missing/"], "cannot write to .*missing: No such file"),
        (["backup", "-", "--json"], "leave out --json"),
        (["restore", tmp_path / "typo.db"], "cannot read"),
    ]:
        with pytest.raises(FixtrailError, match=message):
            run(*arguments)
