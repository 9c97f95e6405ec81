from contextlib import closing

import pytest

from index.code.facts import Fix
from index.packages import DependencySource, Packages
from tests.support.git_repository import GitRepository, Pin

LOADER = """\
#include "loader.h"

void load(const model & m) {
    open_file(m.path);
    check(m.experts <= %d);
    read_tensors(m);
}
"""
OLD, NEW = LOADER % 160, LOADER % 256
UPSTREAM_FIX = Fix(pulls=(7,), repository="team/engine.cpp")


@pytest.fixture
def engine(tmp_path):
    engine = GitRepository(tmp_path / "engine")
    engine.commit("Start", {"CMakeLists.txt": "project(engine.cpp)", "src/loader.cpp": OLD}, date="2023-12-01")
    engine.tag("b1")
    engine.commit("Allow more experts (#7)", {"src/loader.cpp": NEW})
    engine.commit("Describe it", {"README.md": "Hello"})
    engine.tag("b3")
    return engine


@pytest.fixture
def packages(codebase, engine, tmp_path):
    with closing(Packages(codebase, tmp_path, {"engine-cpp": DependencySource(git=engine.path)})) as packages:
        yield packages


def fetched_by_cmake(engine, tag):
    other = "FetchContent_Declare(json GIT_REPOSITORY https://example.org/json GIT_TAG b1)\n"
    own = f"FetchContent_Declare(e GIT_REPOSITORY https://example.org/team/engine.cpp GIT_TAG {tag})\n"
    return {"cmake/deps.cmake": own + other}


WAYS = {
    "submodule": lambda engine, tag: {"vendor/engine": Pin(engine.sha(tag))},
    "copy": lambda engine, tag: {"vendor/engine/loader.cpp": engine.read("src/loader.cpp", tag)},
    "version file": lambda engine, tag: {"ENGINE_CPP_VERSION": f"{tag}\n"},
    "hash in a makefile": lambda engine, tag: {"Makefile.sync": f"FROM=team/engine.cpp\nAT={engine.sha(tag)}\n"},
    "cmake": fetched_by_cmake,
}


def answers(codebase, fix, *versions):
    return [codebase.contains(fix, codebase.build_of(version)).answer for version in versions]


@pytest.mark.parametrize("carry", WAYS.values(), ids=WAYS)
def test_a_fix_arrives_in_the_release_that_moved_the_pin_or_the_copy(repository, engine, packages, codebase, carry):
    repository.commit("Start (#7)", {"setup.py": "setup(name='acme')", "acme/__init__.py": ""} | carry(engine, "b1"))
    repository.tag("v1.0")
    assert packages.status(UPSTREAM_FIX).merged is False
    moved = repository.commit("Update the engine", carry(engine, "b3"))
    codebase.refresh()
    assert packages.status(UPSTREAM_FIX).is_unreleased
    repository.commit("Release", {"acme/__init__.py": "# 1.1"})
    repository.tag("v1.1")
    codebase.refresh()
    status = packages.status(UPSTREAM_FIX)
    assert (packages.fixed_by(UPSTREAM_FIX), status.commit, status.first_release) == ([codebase], moved, "1.1")
    assert answers(codebase, UPSTREAM_FIX, "1.0", "1.1") == ["lacks", "contains"]


def test_a_patched_copy_outranks_the_commit_that_it_was_taken_from(repository, engine, packages, codebase):
    repository.commit("Start", WAYS["version file"](engine, "b1") | {"engine/loader.cpp": "// Copied.\n" + NEW})
    repository.tag("v1.0")
    assert answers(codebase, UPSTREAM_FIX, "1.0") == ["contains"]


def test_the_inner_tree_follows_the_pin_and_an_unknown_pin_shows_nothing(repository, engine, packages, codebase):
    for version, commit in (("v1.0", engine.sha("b1")), ("v1.1", "ab" * 20)):
        repository.commit("Pin", {"vendor/engine": Pin(commit)})
        repository.tag(version)
    (carried,), trees = packages.carried(), codebase.trees()
    assert carried.tree(trees.release("1.0")).search("160").paths == ["src/loader.cpp"]
    assert carried.build([trees.release("1.0")]).commits == (engine.sha("b1"),) * 2
    assert carried.tree(trees.release("1.1")) is None
    assert answers(codebase, carried.fix(carried.history.trunk[1]), "1.0", "1.1") == ["lacks", "unknown"]


def test_a_dependency_that_is_not_inside_answers_for_itself(repository, packages):
    repository.commit("Start", {"acme/__init__.py": ""})
    assert packages.carried() == []
    assert packages.status(UPSTREAM_FIX).first_release == "b3"
