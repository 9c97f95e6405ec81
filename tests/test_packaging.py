"""The built wheel works away from the checkout, and declares all that it imports."""

import ast
import json
import os
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import distributions, packages_distributions
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from index.extras import MODULES_OF_EXTRA
from tests.support import sample_project

ROOT = Path(__file__).parent.parent
PACKAGES = ("bot", "index", "signatures")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PLAIN = list(map(Requirement, PROJECT["dependencies"]))
EXTRAS = {
    extra: [each for each in map(Requirement, PROJECT["optional-dependencies"][extra]) if each.name != "fixtrail"]
    for extra in MODULES_OF_EXTRA
}
DECLARED = [*PLAIN, *(each for needs in EXTRAS.values() for each in needs)]

# Calls the command that the wheel's metadata names, once for each list of arguments.
RUN_INSTALLED = """
import importlib.metadata, importlib.util, json, sys
installed, libraries, absent, commands = json.loads(sys.argv[1])

class Absent:
    def find_spec(self, name, *_):
        if name in absent:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, Absent())
sys.path += libraries
assert importlib.util.find_spec("bot") is None, "the checkout can be imported"
sys.path.insert(0, installed)
[distribution] = importlib.metadata.distributions(path=[installed])
for command in commands:
    sys.argv = ["fixtrail", *command]
    try:
        distribution.entry_points["fixtrail"].load()()
    except SystemExit as ended:
        assert not ended.code, ended.code
"""


def source_files():
    found = (file for package in PACKAGES for file in (ROOT / package).rglob("*"))
    return [file for file in found if file.is_file() and "__pycache__" not in file.parts and file.name[0] != "."]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "installed")
    return folder / "installed"


def test_the_wheel_holds_every_file_of_the_packages_and_nothing_else(installed):
    held = {file.relative_to(installed) for file in installed.rglob("*") if file.is_file()}
    assert {file for file in held if not file.parts[0].endswith(".dist-info")} == {
        file.relative_to(ROOT) for file in source_files()
    }


def run_without_extras(installed, folder, commands, absent=()):
    # Without `site`, no .pth file is read, and so an editable install leads nowhere.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    absent = [*absent, *(module for modules in MODULES_OF_EXTRA.values() for module in modules)]
    given = json.dumps([str(installed), libraries, absent, commands])
    command = [sys.executable, "-I", "-S", "-B", "-c", RUN_INSTALLED, given]
    return subprocess.run(command, cwd=folder, env=os.environ, capture_output=True, text=True, check=False)


def test_explain_imports_no_database_and_no_server_and_a_missing_extra_is_named(installed, tmp_path):
    history = sample_project.build_history(tmp_path / "code")
    (tmp_path / "report.md").write_text(sample_project.report())
    places = (["--git", str(history.path)], ["--python", sys.prefix])
    commands = [*(["explain", "--json", *place, "report.md"] for place in places), ["mcp"]]
    server = ["sqlalchemy", "alembic", "github", "bot.server", "bot.runtime", "bot.store", "index.store"]
    done = run_without_extras(installed, tmp_path, commands, server)
    assert len(done.stdout.splitlines()) == 2, done.stderr
    assert "fixtrail: this needs the extra `mcp`" in done.stderr


def test_each_extra_has_the_modules_that_are_said_to_be_in_it():
    providers = packages_distributions()
    for extra, modules in MODULES_OF_EXTRA.items():
        names = {canonicalize_name(each.name) for each in EXTRAS[extra]}
        assert [each for each in modules if names.isdisjoint(map(canonicalize_name, providers[each]))] == []


def test_the_wheel_diagnoses_away_from_the_checkout(installed, tmp_path):
    history = sample_project.build_history(tmp_path / "code")
    answer = {"author_association": "MEMBER", "body": "Fixed in #8.", "created_at": "2024-01-07"}
    thread = {"number": 7, "title": "Fails", "created_at": "2024-01-06", "body": sample_project.report()}
    (tmp_path / "threads.json").write_text(json.dumps(thread | {"comments": [answer]}))
    (tmp_path / "report.md").write_text(sample_project.report())
    commands = [
        ["add", sample_project.NAME, "--git", str(history.path)],
        ["import", sample_project.NAME, "threads.json"],
        ["diagnose", "--json", sample_project.NAME, "report.md"],
    ]
    done = run_without_extras(installed, tmp_path, commands)
    assert done.returncode == 0, done.stderr
    assert "Fixed in tinyserve 1.1.0" in json.loads(done.stdout.splitlines()[-1])["comment"]


def test_every_library_that_the_source_imports_is_declared():
    imported = set()
    for file in (file for file in source_files() if file.suffix == ".py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    declared = {canonicalize_name(requirement.name) for requirement in DECLARED}
    providers = packages_distributions()
    libraries = imported - set(sys.stdlib_module_names) - set(PACKAGES)
    assert {name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(name, [])))} == set()


def test_every_dependency_is_pinned_at_a_version_that_it_allows():
    lines = (line.partition("==") for line in (ROOT / "constraints.txt").read_text().splitlines())
    pins = {canonicalize_name(name): version for name, _, version in lines}
    assert [each for each in DECLARED if not each.specifier.contains(pins[canonicalize_name(each.name)])] == []


def test_every_pin_installs_on_the_python_of_debian_12():
    pins = {line.replace("_", "-").lower() for line in (ROOT / "constraints.txt").read_text().splitlines()}
    needs = {
        f"{each.name}=={each.version.partition('+')[0]}": each.metadata.get("Requires-Python", "")
        for each in distributions()
    }
    pinned = {pin: need for pin, need in needs.items() if pin.replace("_", "-").lower() in pins}
    checked = {canonicalize_name(pin.partition("==")[0]) for pin in pinned}
    needed = {canonicalize_name(each.name) for each in DECLARED if not each.marker or each.marker.evaluate()}
    assert needed - checked == set(), "these are not installed at their pinned versions"
    assert [pin for pin, need in pinned.items() if "3.11.2" not in SpecifierSet(need)] == []
