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


SETUP = "import re, sys\nfrom setuptools import setup\n{}\nsetup(name='acme', install_requires=needs)\n"
READ = "needs = open('requirements.txt').read().splitlines()"
WITH_EXTRA = pyproject("acme", "other") + "[project.optional-dependencies]\nall = ['acme[fast]']\nfast = ['hub>=0.5']\n"
MANY = ["orjson", "pyzmq", "uvloop", "aiohttp", "psutil", "outlines"]
WITH_LONG_EXTRA = pyproject("acme") + f"[project.optional-dependencies]\nserve = {['hub>=0.5', *MANY]}\n"


def scripted(lines):
    return {"pyproject.toml": "[build-system]\n", "setup.py": SETUP.format(lines), "requirements.txt": "hub==0.5\n"}


@pytest.mark.parametrize(
    ("files", "words", "is_required"),
    [
        (scripted(READ), "", True),
        (scripted("needs = ['hub>=0.5']\nneeds = needs + ['other']"), "", True),
        (scripted("needs = ['hub>=0.5']\nif sys.version_info >= (3, 10):\n    needs = ['hub']"), "", False),
        (scripted(f"needs = []\nif sys.platform == 'win32':\n    {READ}"), "", False),
        (scripted(f"{READ}\nneeds = [each.replace('==', '<=') for each in needs]"), "", False),
        (scripted(f"{READ}\nneeds = [re.split('[<>=]', each)[0] for each in needs]"), "", False),
        (scripted(f"{READ}\nneeds = [each for each in needs if not each.startswith('hub')]"), "", False),
        (scripted("needs = ['hub>=0.5', 'other']\nneeds.remove('hub>=0.5')"), "", False),
        (scripted("needs = []"), "", False),
        (scripted(READ) | {"pyproject.toml": pyproject("acme", "hub")}, "", False),
        ({"requirements.txt": "hub==0.5\n"}, "", False),
        ({"pyproject.toml": WITH_EXTRA}, "", False),
        ({"pyproject.toml": WITH_EXTRA}, 'I ran pip install "other[all]".', False),
        ({"pyproject.toml": WITH_EXTRA}, 'I ran pip install "acme[all]".', True),
        ({"pyproject.toml": WITH_LONG_EXTRA}, "orjson==3.1.0\n", False),
        ({"pyproject.toml": WITH_LONG_EXTRA}, "".join(f"{name}==3.1.0\n" for name in MANY), True),
    ],
)
def test_only_what_that_install_requires_is_told(workspace, tmp_path, files, words, is_required):
    history = project(tmp_path / "acme", CODE | files)
    comment = ask(register(workspace, history), words + report(history)).comment or ""
    assert ("acme 1.0.0 requires `hub" in comment) == is_required


def test_a_later_pin_that_their_build_forbids_means_upgrading_the_build(workspace, tmp_path):
    bump = "Import Cache from the new hub (#7)", {"pyproject.toml": pyproject("acme", "hub>=0.5")}
    history = project(tmp_path / "acme", CODE, bump, "v1.0.1", needs=["hub<0.4"])
    comment = ask(register(workspace, history), report(history)).comment
    assert 'pip install -U "acme>=1.0.1"' in comment
    assert 'pip install "hub' not in comment


@pytest.mark.parametrize(
    ("declared", "stated", "command"),
    [
        (WITH_EXTRA, "", 'pip install "acme[fast]"'),
        (pyproject("acme", "hub>=0.5"), "", 'pip install "acme"'),
        (WITH_EXTRA, "hub==0.5.0", None),
        (WITH_EXTRA, "torch==2.4.0+rocm6.1", None),
        (WITH_EXTRA.replace("fast", "test"), "", None),
        (pyproject("acme", "other"), "", None),
    ],
)
def test_a_module_that_is_not_installed_gets_the_extra_that_brings_it(workspace, tmp_path, declared, stated, command):
    history = project(tmp_path / "acme", CODE | {"pyproject.toml": declared})
    failing = frame(history, "acme/load.py", "import Cache")
    body = crash("ModuleNotFoundError: No module named 'hub'", failing, stated=f"acme==1.0.0\n{stated}")
    comment = ask(register(workspace, history), body).comment
    assert f"```sh\n{command}\n```" in comment if command else comment is None
