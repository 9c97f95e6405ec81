import pytest

from index.code.facts import Build
from index.syntax.source import MAX_FILE_BYTES
from tests.support.git_repository import Pin, moment
from tests.support.wheels import build_wheel

HUGE = "#" * (MAX_FILE_BYTES + 1)


@pytest.fixture
def commits(repository):
    first = repository.commit(
        "Start", {"acme/__init__.py": "", "acme/a.py": "one", "README.md": "Hi"}, date="2024-01-01"
    )
    repository.tag("v1.0")
    moved = {"acme/__init__.py": None, "acme/a.py": None, "src/acme/__init__.py": "", "src/acme/a.py": "two"}
    second = repository.commit("Move", moved, date="2024-02-01")
    third = repository.commit("Grow", {"src/acme/a.py": "three", "src/acme/huge.py": HUGE}, date="2024-03-01")
    return first, second, third


def test_a_module_is_found_wherever_that_version_keeps_it(commits, codebase):
    trees = codebase.trees()
    old, new = trees.release("1.0"), trees.default_branch()
    assert (old.path_of("acme/a.py"), old.read_module("acme/a.py").line(1)) == ("acme/a.py", "one")
    assert (new.path_of("acme/a.py"), new.read_module("acme/a.py").line(1)) == ("src/acme/a.py", "three")
    assert old.paths() == ["README.md", "acme/__init__.py", "acme/a.py"]
    assert new.modules() == ["acme/__init__.py", "acme/a.py", "acme/huge.py"]


def test_only_what_existed_at_the_moment_is_seen(commits, codebase):
    assert codebase.trees(moment("2024-02-15")).default_branch().commit == commits[1]
    earlier = codebase.trees(moment("2023-01-01"))
    assert (earlier.default_branch(), earlier.release("1.0")) == (None, None)


def test_a_build_is_its_releases_and_the_ends_of_its_stretches(commits, codebase):
    trees = codebase.trees()
    build = Build(releases=("1.0",), stretches=((commits[0], commits[2]),))
    assert [tree.commit for tree in trees.of_build(build)] == [commits[0], commits[2]]
    assert trees.of_build(Build(releases=("1.0",), incomplete=True)) == []


def test_a_file_over_the_size_limit_exists_but_is_not_read(commits, codebase, open_codebase, tmp_path):
    build_wheel(tmp_path / "wheels", "acme", "1.0", {"acme/__init__.py": "", "acme/huge.py": HUGE})
    wheel = open_codebase(wheels=tmp_path / "wheels").trees().release("1.0")
    for tree in (codebase.trees().default_branch(), wheel):
        assert tree.path_of("acme/huge.py")
        assert tree.read_module("acme/huge.py") is None
        assert tree.read_module("acme/__init__.py").lines == ("",)


def test_a_release_with_a_tag_and_a_wheel_can_be_read_from_either(commits, repository, open_codebase, tmp_path):
    build_wheel(tmp_path / "wheels", "acme", "1.0", {"acme/__init__.py": "", "acme/_version.py": ""})
    trees = open_codebase(repository, tmp_path / "wheels").trees()
    assert trees.release("1.0").commit == commits[0]
    assert trees.wheel("1.0").modules() == ["acme/__init__.py", "acme/_version.py"]
    assert trees.wheel("1.0").read("acme-1.0.dist-info/METADATA").line(2) == "Name: acme"


def test_a_search_covers_every_language_and_follows_each_commit(repository, codebase):
    files = {"src/arch.cpp": '"old"', "go/arch.go": '"old"', "model.gguf": '"old"', "table.dat": b'\0"old"'}
    first = repository.commit("Start", files)
    second = repository.commit("Rename", {"src/arch.cpp": '"new"', "go/arch.go": None})
    before, after = map(codebase.trees().commit, (first, second))
    assert before.search('"old"') == (["go/arch.go", "src/arch.cpp"], [])
    assert before.search('"old"', within=lambda path: path.endswith(".go")).paths == ["go/arch.go"]
    assert after.search('"old"').is_absent


def test_a_search_names_what_it_could_not_see(repository, codebase):
    modules = '[submodule "engine"]\n\tpath = vendor/engine\n\turl = https://example.org/team/engine.git\n'
    files = {"vendor/engine": Pin("ab" * 20), "huge.h": HUGE, "lib/core.so": b"\0", "lost.c": "int lost;"}
    repository.commit("Start", files | {".gitmodules": modules})
    tree = codebase.trees().default_branch()
    blob = tree.key("lost.c")
    (repository.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    found = tree.search("gemma")
    assert (found.unseen, found.is_absent) == (sorted(files), False)
    assert [tree.read(path) for path in ("vendor/engine", "huge.h", "lost.c")] == [None] * 3
    assert tree.submodules() == [("vendor/engine", "ab" * 20, "https://example.org/team/engine.git")]


def test_a_wheel_is_searched_too(open_codebase, tmp_path):
    build_wheel(tmp_path / "wheels", "acme", "1.0", {"acme/__init__.py": "", "acme/a.cu": "gemma", "acme/_C.so": ""})
    found = open_codebase(wheels=tmp_path / "wheels").trees().release("1.0").search("gemma")
    assert found == (["acme/a.cu"], ["acme/_C.so"])
