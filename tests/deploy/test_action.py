"""`fixtrail init`, and the YAML and the requirements that the action is made of."""

import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from typer.testing import CliRunner

from bot.cli.init import SCHEDULE_PATH, WORKFLOW_PATH
from bot.cli.main import app
from bot.settings.file import SETTINGS_PATH, parse_settings
from tests.support import sample_project
from tests.support.fake_github.fixtures import github
from tests.support.git_repository import GitRepository
from tests.support.runner import ACTION

__all__ = ["github"]
SOURCE = f"example/fixtrail@{'a' * 40}"


def init(folder, *options):
    return CliRunner().invoke(app, ["init", str(folder), *options])


@pytest.fixture
def checkout(tmp_path):
    folder = GitRepository(tmp_path / "checkout").path
    assert init(folder, "--action", SOURCE).exit_code == 0
    return folder


def check(tool, *arguments):
    done = subprocess.run([Path(sys.executable).with_name(tool), *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_workflow_and_the_action_pass_the_schemas_and_zizmor(checkout):
    workflows = checkout / WORKFLOW_PATH, checkout / SCHEDULE_PATH
    check("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *workflows)
    check("check-jsonschema", "--builtin-schema", "vendor.github-actions", ACTION / "action.yml")
    check("zizmor", "--offline", "--strict-collection", *workflows, ACTION / "action.yml")


def test_the_readme_shows_the_workflow_that_init_writes(checkout):
    shown = re.search(r"```yaml\n(.*?)```", (ACTION.parents[1] / "README.md").read_text(), re.S)[1]
    written = (checkout / WORKFLOW_PATH).read_text()
    assert shown == written.replace("example/", "OWNER/").replace("a" * 40, "COMMIT")


def test_the_schedule_is_apart_so_that_a_quiet_repository_keeps_its_issue_triggers(checkout):
    events, timed = (yaml.safe_load((checkout / path).read_text()) for path in (WORKFLOW_PATH, SCHEDULE_PATH))
    assert "schedule" not in events[True] and list(timed[True]) == ["schedule"]  # YAML reads `on` as true.
    caller = timed["jobs"]["fixtrail"]
    assert (caller["uses"], caller["permissions"]) == (f"./{WORKFLOW_PATH}", events["jobs"]["fixtrail"]["permissions"])


@pytest.mark.skipif(not (shutil.which("jq") or os.environ.get("CI")), reason="needs jq")
def test_the_schedule_deletes_every_copy_of_our_cache_but_the_newest(github, checkout):
    repository = github.create_repository()
    repository.caches = {1: "fixtrail-7-1", 2: "fixtrail-docs", 3: "pip-3.11", 4: "fixtrail-8-1", 5: "fixtrail-8-2"}
    [step] = yaml.safe_load((checkout / SCHEDULE_PATH).read_text())["jobs"]["drop-old-caches"]["steps"]
    token = github.token("github-actions[bot]", {"actions": "write"})
    given = {
        "GITHUB_API_URL": github.url,
        "GITHUB_REPOSITORY": repository.name,
        "TOKEN": token,
        "GITHUB_REF": "refs/heads/main",
    }
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], env=os.environ | given, check=True)
    assert list(repository.caches) == [2, 3, 5]


def test_a_new_set_up_starts_in_shadow_mode_and_is_told_what_was_found(tmp_path):
    history = sample_project.build_history(tmp_path / "engine")
    stale = "on: {schedule: [{cron: '0 0 * * *'}]}\njobs: {a: {steps: [{uses: actions/stale@v9}]}}"
    (history.path / ".github/workflows").mkdir(parents=True)
    (history.path / ".github/workflows/stale.yml").write_text(stale)
    said = init(history.path).stdout
    assert "It is in shadow mode" in said and "mode: shadow" in (history.path / WORKFLOW_PATH).read_text()
    assert "Package: tinyserve" in said and "up to 1.1.0" in said and "after 60 idle days" in said


def test_an_existing_set_up_keeps_its_mode(checkout):
    assert "It is live" in init(checkout, "--force", "--mode", "live").stdout
    assert "It is live" in init(checkout, "--force").stdout and "mode: live" in (checkout / WORKFLOW_PATH).read_text()


def test_every_commented_setting_is_valid(checkout):
    text = (checkout / SETTINGS_PATH).read_text()
    assert parse_settings(text) == parse_settings("")
    assert parse_settings(re.sub(r"(?m)^# ", "", text.split("\n", 2)[2])).triage.paths


def test_it_replaces_nothing_unasked(checkout, tmp_path):
    (checkout / SETTINGS_PATH).write_text("mode: shadow")
    assert "--force" in str(init(checkout).exception)
    assert init(checkout / ".github", "--force", "--mode", "shadow").exit_code == 0
    assert "mode: shadow" in (checkout / WORKFLOW_PATH).read_text()
    assert (checkout / SETTINGS_PATH).read_text() == "mode: shadow"
    assert "OWNER/NAME@COMMIT" in str(init(checkout, "--action", "x\n  run: y").exception)
    assert "not in a git checkout" in str(init(tmp_path).exception)


def test_the_action_imports_only_what_it_installs():
    waiting = [Requirement(line) for line in (ACTION / "requirements.txt").read_text().splitlines()[1:]]
    installed = set()
    while waiting:
        wanted = waiting.pop()
        installed.add(canonicalize_name(wanted.name))
        for needed in map(Requirement, requires(wanted.name) or ()):
            if not needed.marker or any(needed.marker.evaluate({"extra": each}) for each in ("", *wanted.extras)):
                waiting.append(needed)
    absent = [name for name, by in packages_distributions().items() if installed.isdisjoint(map(canonicalize_name, by))]
    blocked = set(absent) - {"bot", "index", "signatures", *sys.stdlib_module_names}
    assert {"torch", "fastapi", "dbos"} <= blocked
    code = f"import sys; sys.modules.update(dict.fromkeys({blocked})); import bot.action.run"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_init_again_keeps_the_pin_and_tells_which_file_holds_it_in_shadow_mode(checkout, monkeypatch):
    monkeypatch.setattr("bot.cli.init._own_source", lambda: None)
    (checkout / SETTINGS_PATH).write_text("mode: shadow")
    said = CliRunner().invoke(app, ["init", str(checkout), "--force", "--mode", "live"]).stdout
    assert f"example/fixtrail/deploy/action@{'a' * 40}" in (checkout / WORKFLOW_PATH).read_text()
    assert f"until you take `mode: shadow` out of {SETTINGS_PATH}" in said and "OWNER" not in said
