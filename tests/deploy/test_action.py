"""`fixtrail init`, and the YAML and the requirements that the action is made of."""

import re
import subprocess
import sys
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from typer.testing import CliRunner

from bot.cli.init import WORKFLOW_PATH
from bot.cli.main import app
from bot.settings.file import SETTINGS_PATH, parse_settings
from tests.support.git_repository import GitRepository
from tests.support.runner import ACTION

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
    check("check-jsonschema", "--builtin-schema", "vendor.github-workflows", checkout / WORKFLOW_PATH)
    check("check-jsonschema", "--builtin-schema", "vendor.github-actions", ACTION / "action.yml")
    check("zizmor", "--offline", "--strict-collection", checkout / WORKFLOW_PATH, ACTION / "action.yml")


def test_the_readme_shows_the_workflow_that_init_writes(checkout):
    shown = yaml.safe_load(re.search(r"```yaml\n(.*?)```", (ACTION.parents[1] / "README.md").read_text(), re.S)[1])
    written = yaml.safe_load((checkout / WORKFLOW_PATH).read_text())
    assert shown[True].keys() == written[True].keys()  # YAML reads `on` as true.
    for key in ("concurrency", "permissions"):
        assert shown["jobs"]["fixtrail"][key] == written["jobs"]["fixtrail"][key]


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
