"""Fixes and names in a repository's further packages, and in its dependencies."""

import pytest

from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support.acme import SITE, ask, claim, crash, frame, project, pyproject, register
from tests.support.threads import MAINTAINER, issue, said
from tests.support.wheels import WheelIndex, build_wheel

ERROR = "RuntimeError: expert_count does not divide the router_width"
MOE = "def route(tokens):\n    return tokens.{}()\n"
RUN = "from acme_kernel.moe import route\n\n\ndef step(tokens):\n    return route({})\n"
KERNEL = {
    "acme/run.py": RUN.format("tokens"),
    "kernel/pyproject.toml": pyproject("acme-kernel"),
    "kernel/acme_kernel/__init__.py": "",
    "kernel/acme_kernel/moe.py": MOE.format("split"),
}
KERNEL_FIX = {"kernel/acme_kernel/moe.py": MOE.format("pad_and_split")}
IMPORT = "ImportError: cannot import name '{}' from 'hub' (/venv/hub/__init__.py)"
LOAD = {"acme/load.py": "from hub import cached_download\n"}


def kernel_report(history, kernel="0.1.0", tag="acme-kernel-v0.1.0"):
    frames = (
        frame(history, "acme/run.py", "return route", "step"),
        frame(history, "kernel/acme_kernel/moe.py", "tokens.", "route", tag, module="acme_kernel/moe.py"),
    )
    return crash(ERROR, *frames, stated=f"acme==1.0.0\nacme-kernel=={kernel}")


def fixed(body, words):
    return [issue(7, "Routing stops", body, said(MAINTAINER, words, 1.5), on=1)]


def test_a_fix_in_the_kernel_package_means_upgrading_that_one(workspace, tmp_path):
    steps = "acme-kernel-v0.1.0", ("Pad (#8)", KERNEL_FIX), "acme-kernel-v0.1.1", "v1.0.1"
    history = project(tmp_path / "acme", KERNEL, *steps)
    knowledge = register(workspace, history, fixed(kernel_report(history), "Fixed by #8."))
    found = ask(knowledge, kernel_report(history).replace("acme==1.0.0", "acme==1.0.1"))
    assert found.comment.startswith("**Fixed in acme-kernel 0.1.1.** You are running acme-kernel 0.1.0.")
    assert 'pip install -U "acme-kernel>=0.1.1"' in found.comment
    assert claim(found)["package"] == "acme-kernel"
    assert knowledge.packages.own[1].history is knowledge.codebase.history


def test_a_fix_in_two_packages_needs_both(workspace, tmp_path):
    both = "Pad (#8)", KERNEL_FIX | {"acme/run.py": RUN.format("tokens.flat")}
    history = project(tmp_path / "acme", KERNEL, "acme-kernel-v0.1.0", both, "acme-kernel-v0.1.1", "v1.0.1")
    knowledge = register(workspace, history, fixed(kernel_report(history), "Fixed by #8."))
    comment = ask(knowledge, kernel_report(history)).comment
    assert all(f'pip install -U "{needed}"' in comment for needed in ("acme>=1.0.1", "acme-kernel>=0.1.1"))
    with_new_kernel = ask(knowledge, kernel_report(history, "0.1.1", "acme-kernel-v0.1.1"))
    assert (with_new_kernel.verdict, with_new_kernel.fix.package, with_new_kernel.fix.others) == ("upgrade", None, ())


def test_a_version_keeps_its_package(workspace, tmp_path):
    steps = "acme-kernel-v0.1.0", ("Pad", KERNEL_FIX), "acme-kernel-v1.0.1", "v1.0.1"
    history = project(tmp_path / "acme", KERNEL, *steps)
    knowledge = register(workspace, history, fixed(kernel_report(history), "Fixed in acme-kernel 1.0.1."))
    assert ask(knowledge, kernel_report(history)).comment.startswith("**Fixed in acme-kernel 1.0.1.**")
    assert [each.trees().layout.roots for each in knowledge.packages.own] == [["acme"], ["acme_kernel"]]


def test_the_settings_name_a_package_that_cannot_be_detected(workspace, tmp_path):
    files = KERNEL | {"kernel/pyproject.toml": "[build-system]\n"}
    history = project(tmp_path / "acme", files, "ops-v0.1.0")
    knowledge = register(workspace, history, packages={"acme-kernel": {"folder": "kernel/", "tag": "ops"}})
    releases = {each.package: [release.version for release in each.releases()] for each in knowledge.packages.own}
    assert releases == {"acme": ["1.0.0"], "acme-kernel": ["0.1.0"]}


def library_report(version):
    library = f'  File "{SITE}/transformers/rope.py", line 2, in scale\n    return config.rope()\n'
    own = f'  File "{SITE}/acme/load.py", line 2, in load\n    return scale(config)\n'
    return crash("KeyError: 'rope_type'", own, library, stated=f"acme==1.0.0\ntransformers=={version}")


@pytest.mark.parametrize(
    "words", ["Fixed in transformers 4.45.0.", "Fixed by https://github.com/example/transformers/pull/8."]
)
def test_a_fix_in_a_dependency_is_checked_against_their_version_of_it(workspace, tmp_path, words):
    rope = "def scale(config):\n    return config.rope()\n"
    change = "Default the type (#8)", {"transformers/rope.py": rope + "\n\nDEFAULT = 1\n"}
    library = project(
        tmp_path / "lib", {"transformers/rope.py": rope}, "v4.44.0", change, "v4.45.0", name="transformers"
    )
    history = project(tmp_path / "acme", {}, needs=["transformers"])
    threads = fixed(library_report("4.44.0"), words)
    knowledge = register(workspace, history, threads, dependencies={"transformers": str(library.path)})
    found = ask(knowledge, library_report("4.44.0"))
    assert found.comment.startswith("**Fixed in transformers 4.45.0.** You are running transformers 4.44.0.")
    assert " #8" not in found.comment
    assert ask(knowledge, library_report("4.45.0")).verdict in ("has-fix", "known")


@pytest.fixture
def index(tmp_path):
    """Forty releases of `hub`: `cached_download` goes in 0.26.0, and `stream` comes in 0.30.0."""
    for minor in range(40):
        names = ["cached_download"] * (minor < 26) + ["stream"] * (minor >= 30) + ["download"]
        source = "".join(f"def {name}():\n    pass\n" for name in names)
        build_wheel(tmp_path / "wheels", "hub", f"0.{minor}.0", {"hub/__init__.py": source})
    with WheelIndex(tmp_path / "wheels") as served:
        yield served


@pytest.fixture
def online(index):
    with Workspace(OperatorSettings(package_index=index.url)) as workspace:
        yield workspace


def test_a_name_that_a_dependency_removed(online, index, tmp_path):
    stop = "Use download (#8)", {"acme/load.py": "from hub import download\n"}
    history = project(tmp_path / "acme", LOAD, stop, "v1.1.0", needs=["hub>=0.20"])
    body = crash(
        IMPORT.format("cached_download"), frame(history, "acme/load.py", "hub"), stated="acme==1.0.0 hub==0.38.0"
    )
    found = ask(register(online, history), body)
    assert found.comment.startswith("**Fixed in acme 1.1.0.**")
    assert "`hub.cached_download` was removed in hub 0.26.0." in found.comment
    assert "`acme` stopped using it in 1.1.0." in found.comment
    assert 0 < len({path for path in index.requests if path.endswith(".whl")}) <= 15


@pytest.mark.parametrize(("needs", "offers_old"), [("hub>=0.20", True), ("hub>=0.26", False)])
def test_a_removed_name_that_the_package_still_uses(online, tmp_path, needs, offers_old):
    history = project(tmp_path / "acme", LOAD, needs=[needs])
    own = frame(history, "acme/load.py", "hub")
    found = ask(
        register(online, history), crash(IMPORT.format("cached_download"), own, stated="acme==1.0.0 hub==0.38.0")
    )
    assert ('pip install "hub<0.26.0"' in (found.comment or "")) == offers_old


def test_a_name_that_a_dependency_added(online, tmp_path):
    knowledge = register(online, project(tmp_path / "acme", {}, needs=["hub"]))
    found = ask(knowledge, crash(IMPORT.format("stream"), stated="acme==1.0.0 hub==0.28.0"))
    assert claim(found) == {
        "check": "name",
        "package": "hub",
        "subject": "stream",
        "change": "added",
        "release": "0.30.0",
    }
    assert 'pip install -U "hub>=0.30.0"' in found.comment


def test_a_package_that_only_the_report_names_is_never_fetched(online, index, tmp_path):
    knowledge = register(online, project(tmp_path / "acme", {}))
    assert ask(knowledge, crash(IMPORT.format("stream"), stated="acme==1.0.0 hub==0.28.0")).verdict == "none"
    assert index.requests == []


@pytest.mark.expects_failing_check
def test_an_index_that_is_down_costs_only_its_finding(tmp_path):
    history = project(tmp_path / "acme", LOAD, needs=["hub<0.26"])
    body = crash(
        IMPORT.format("cached_download"), frame(history, "acme/load.py", "hub"), stated="acme==1.0.0 hub==0.38.0"
    )
    with Workspace(OperatorSettings(package_index="http://127.0.0.1:9/simple")) as workspace:
        found = ask(register(workspace, history), body)
    assert (claim(found)["check"], found.horizon.is_partial) == ("requirement", True)
