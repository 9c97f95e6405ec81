"""Each suggested command is read as pip would read it, and must install code that has the fix."""

import re
import shlex
from urllib.parse import urlsplit

import pytest
from packaging.requirements import Requirement

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.repository import RepositorySettings
from tests.support import sample_project as project
from tests.support.git_repository import GitRepository
from tests.support.threads import day


@pytest.fixture
def comment_on(workspace):
    def comment_on(history, text):
        return diagnose(project.register(workspace, history), Question("It fails", text), RepositorySettings()).comment

    return comment_on


def pip_argument(comment):
    command = re.search(r"```sh\n(.*pip install.*)\n```", comment)
    return shlex.split(command[1])[-1] if command else None


def installed(comment, published):
    requirement = Requirement(pip_argument(comment))
    return requirement.name, list(requirement.specifier.filter(published))[-1]


def test_the_latest_release_is_installed_where_it_has_the_fix(tmp_path, comment_on):
    history = project.build_history(tmp_path / "git")
    history.tag("v1.2.0", history.commit("Work", {"README.md": "Hello"}))
    assert installed(comment_on(history, project.report()), ["1.0.0", "1.1.0", "1.2.0"]) == ("tinyserve", "1.2.0")


def test_a_backport_is_pinned_while_the_latest_release_lacks_the_fix(tmp_path, comment_on):
    history = project.build_history(tmp_path / "git", until=2)
    history.branch("release")
    history.tag("v1.1.0", history.commit("Feature", {"tinyserve/new.py": "A = 1\n"}, date=day(3)))
    project.advance(history, since=3, until=10)
    history.tag("v1.0.1", history.cherry_pick(history.sha(), branch="release"))
    assert installed(comment_on(history, project.report()), ["1.0.0", "1.0.1", "1.1.0"]) == ("tinyserve", "1.0.1")


def test_a_plug_in_at_the_same_version_is_not_upgraded_in_its_place(tmp_path, comment_on):
    listing = "```\n$ pip freeze\nnumpy==1.26.4\ntinyserve==1.0.0\ntinyserve-dashboard==1.0.0\n```\n"
    comment = comment_on(project.build_history(tmp_path / "git"), listing + project.report(None))
    assert installed(comment, ["1.0.0", "1.1.0"]) == ("tinyserve", "1.1.0")


def test_a_build_number_is_not_given_to_pip(tmp_path, comment_on):
    history = project.build_history(tmp_path / "git")
    history.tag("b100", "v1.0.0")
    history.tag("b200")
    history.git("tag", "--delete", "v1.0.0", "v1.1.0")

    comment = comment_on(history, project.report(None))
    assert pip_argument(comment) is None
    assert "Upgrade to b200 or later." in comment


def test_a_git_install_names_the_folder_of_the_packaging_file(tmp_path, comment_on):
    history = GitRepository(tmp_path / "git")
    files = {"pyproject.toml": '[project]\nname = "tinyserve"\n', "tinyserve/__init__.py": ""}
    files["tinyserve/loader.py"] = project.BUGGY_LOADER
    history.tag("v1.0.0", history.commit("Start", {f"python/{path}": text for path, text in files.items()}))
    fix = history.commit("Tidy (#8)", {"python/tinyserve/loader.py": project.FIXED_LOADER}, date=day(10))

    url = urlsplit(pip_argument(comment_on(history, project.report())))
    assert fix.startswith(url.path.rpartition("@")[2])
    assert history.read(f"{url.fragment.removeprefix('subdirectory=')}/pyproject.toml")


@pytest.mark.parametrize("report", [project.report("1.1.0", fixed=True), project.report(None)])
def test_with_no_tags_nobody_is_told_that_the_fix_is_unreleased(tmp_path, comment_on, report):
    history = project.build_history(tmp_path / "git")
    history.git("tag", "--delete", "v1.0.0", "v1.1.0")
    assert "not yet released" not in (comment_on(history, report) or "")
