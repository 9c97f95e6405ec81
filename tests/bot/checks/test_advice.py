"""Each suggested command is read as pip would read it, and must install code that has the fix."""

import re
import shlex
from urllib.parse import urlsplit

import pytest
from packaging.requirements import Requirement

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from tests.support import acme
from tests.support import sample_project as project
from tests.support.git_repository import GitRepository
from tests.support.threads import day
from tests.support.wheels import WheelIndex, build_wheel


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


FUSE = {"acme/__init__.py": "def fuse():\n    pass\n"}
ADD_FUSE = "Add fuse (#12)", FUSE
NO_FUSE = f"ImportError: cannot import name 'fuse' from 'acme' ({acme.SITE}/acme/__init__.py)"
COMPILED = {"CMakeLists.txt": "project(acme)\n", "acme/run.py": "from acme import fuse as _\n"}


def advice_on(workspace, history, stated="acme==1.0.0", words="", error=NO_FUSE):
    comment = acme.ask(acme.register(workspace, history), acme.crash(error, stated=stated, words=words)).comment
    return comment.partition("<details>")[0]


def test_a_release_that_their_python_cannot_install_is_named_with_what_it_needs(workspace, tmp_path):
    newer = {"pyproject.toml": acme.pyproject() + 'requires-python = ">=3.12"\n'}
    history = acme.project(tmp_path / "git", {}, ("Add fuse (#12)", FUSE | newer), "v1.1.0")
    said = advice_on(workspace, history, "acme==1.0.0\nPython 3.11.9")
    assert "acme 1.1.0 needs Python `>=3.12`, and you have 3.11.9." in said
    assert "pip install" not in said
    no_python = f"acme==1.0.0\n\n{NO_FUSE.replace('python3.11', 'env')}"
    assert "needs Python `>=3.12`.\n\n```sh" in acme.ask(acme.register(workspace, history), no_python).comment


@pytest.mark.parametrize(
    ("published", "yanked", "why", "wanted"),
    [
        (["1.0.0", "1.1.0", "1.2.0"], ["1.1.0"], "1.1.0 was yanked", "acme>=1.2.0"),
        (["1.0.0", "1.1.0", "1.2.0"], ["1.1.0", "1.2.0"], "1.1.0 was yanked", "git+"),
        (["1.0.0"], [], "1.1.0 is not on the package index", "git+"),
        (["7.0", "8.0"], [], "Upgrade to 1.1.0 or later.", None),
        ([], [], "Upgrade to 1.1.0 or later.", None),
    ],
)
def test_pip_is_asked_only_for_what_the_index_will_give(tmp_path, published, yanked, why, wanted):
    history = acme.project(tmp_path / "git", {}, ADD_FUSE, "v1.1.0", ("Work", {"NEWS": "."}), "v1.2.0")
    names = {version: build_wheel(tmp_path / "wheels", "acme", version, {}).name for version in published}
    with (
        WheelIndex(tmp_path / "wheels", yanked=[names[version] for version in yanked]) as index,
        Workspace(OperatorSettings(package_index=index.url)) as workspace,
    ):
        said = advice_on(workspace, history)
    assert why in said
    assert pip_argument(said).startswith(wanted) if wanted else pip_argument(said) is None


@pytest.mark.parametrize(
    ("stated", "words", "released", "unreleased"),
    [
        ("acme==1.0.0", "", 'pip install -U "acme>=1.1.0"', "build commit"),
        ("acme==1.0.0", "I run it on a Jetson.", "the Jetson build of 1.1.0", "build commit"),
        ("acme==1.0.0+cu118", "", "the cu118 build of 1.1.0", "build commit"),
        ("acme==1.0.0\ntorch==2.4.0+rocm6.1", "", "your vendor's build of 1.1.0", "build commit"),
        ("acme==1.0.0", "I use the official docker image.", "an image of 1.1.0", "an image that is built from commit"),
        ("acme==1.0.0", "I built it from source.", "tag v1.1.0 && git checkout v1.1.0\n", "&& git checkout "),
    ],
)
def test_a_compiled_package_comes_in_the_way_that_they_got_it(workspace, tmp_path, stated, words, released, unreleased):
    history = acme.project(tmp_path / "git", COMPILED, ADD_FUSE)
    said = advice_on(workspace, history, stated, words)
    assert unreleased in said
    assert "pip install" not in said

    history.tag("v1.1.0", date=day(3))
    acme.register(workspace, history).codebase.refresh()
    said = advice_on(workspace, history, stated, words)
    assert released in said
    assert ("pip install" in said) == released.startswith("pip")


def test_a_pure_package_is_upgraded_with_pip_on_any_hardware(workspace, tmp_path):
    history = acme.project(tmp_path / "git", {}, ADD_FUSE, "v1.1.0", needs=["torch>=2"])
    assert pip_argument(advice_on(workspace, history, "acme==1.0.0\ntorch==2.4.0+rocm6.1")) == "acme>=1.1.0"


def test_a_version_that_the_frames_dispute_is_not_called_theirs(tmp_path, comment_on):
    report = project.report().replace("line 6, in start", "line 60, in start")
    comment = comment_on(project.build_history(tmp_path / "git"), report)
    assert "Your report states 1.0.0, though not all of its frames fit" in comment
    assert "You are running" not in comment


def test_the_extra_that_their_packages_show_is_upgraded_too(workspace, tmp_path):
    common = ["orjson", "pyzmq", "uvloop", "aiohttp", "psutil", "outlines"]
    extras = f"""[project.optional-dependencies]
common = {common}
serve = ["acme[common]", "xformers==0.0.27"]
serve-rocm = ["acme[common]", "xformers"]
all = ["acme[serve]", "gradio", "timm"]
"""
    history = acme.project(tmp_path / "git", {"pyproject.toml": acme.pyproject() + extras}, ADD_FUSE, "v1.1.0")
    listing = "".join(f"{name}==1.0.0\n" for name in ["acme", "xformers", *common])
    assert pip_argument(advice_on(workspace, history, listing)) == "acme[serve]>=1.1.0"


def test_an_index_of_nightlies_does_not_show_that_a_release_is_unpublished(workspace, tmp_path):
    history = acme.project(tmp_path / "git", {}, ADD_FUSE, "v1.1.0")
    build_wheel(tmp_path / "wheels", "acme", "1.2.0.dev20240105", FUSE)
    with WheelIndex(tmp_path / "wheels") as index:
        found = acme.ask(acme.register(workspace, history, wheels=index.url), acme.crash(NO_FUSE))
    assert pip_argument(found.comment) == "acme>=1.1.0"
