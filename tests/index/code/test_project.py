import pytest


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project]\nname = "Acme_LLM"\n'},
        {"pyproject.toml": '[tool.poetry]\nname = "acme-llm"\n'},
        {"setup.cfg": "[metadata]\nname = acme.llm\n"},
        {"pyproject.toml": "[not toml", "setup.py": "Extension(name='_core')\nsetup(\n  name='acme-llm')"},
        {"python/setup.py": 'NAME = "acme-llm"\nsetup(name=NAME)', "examples/setup.py": "setup(name='demo')"},
        {"src/acme_llm/__init__.py": ""},
    ],
)
def test_detects_the_package(repository, codebase, files):
    repository.commit("Start", files)
    assert codebase.package == "acme-llm"


def test_a_given_name_wins_and_is_normalised(repository, open_codebase):
    repository.commit("Start", {"setup.py": "setup(name='other')"})
    assert open_codebase(repository, package="Acme_LLM").package == "acme-llm"


SCRIPTS = '[tool.poetry]\nname = "quill-scripts"\n'
HELPER = {"formats/pyproject.toml": '[project]\nname = "formats"\n', "formats/formats/__init__.py": ""}
CMAKE = {"CMakeLists.txt": 'cmake_minimum_required(VERSION 3.14)\nproject("quill.cpp" C CXX)\n'}


@pytest.mark.parametrize(
    ("files", "title"),
    [
        (CMAKE | HELPER | {"pyproject.toml": SCRIPTS, "convert.py": ""}, "quill.cpp"),
        (CMAKE | HELPER, "quill.cpp"),
        ({"go.mod": "module example.org/team/quill/v2\r\n\r\ngo 1.22\r\n"}, "quill"),
        ({"Cargo.toml": '[package]\nversion = "1.0.0"\nname = "quill"\n[lib]\nname = "core"\n'}, "quill"),
        ({"meson.build": "project('quill', 'c')"}, "quill"),
    ],
)
def test_a_native_program_is_the_product_and_its_scripts_are_not(repository, codebase, files, title):
    repository.commit("Start", files)
    repository.tag("b12")
    assert (codebase.title, codebase.package, codebase.is_python_package) == (title, title.replace(".", "-"), False)
    assert [release.version for release in codebase.releases()] == ["b12"]
    assert [each.package for each in codebase.siblings] == ["formats"] * ("formats/pyproject.toml" in files)


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": "setup(name='acme')", "acme/__init__.py": ""},
        {"pyproject.toml": '[build-system]\nrequires = ["scikit-build-core"]\n[project]\nname = "acme"\n'},
        {"CMakeLists.txt": "project(Acme)", "python/setup.py": "setup(name='acme')", "python/acme/__init__.py": ""},
    ],
)
def test_a_python_package_with_native_parts_stays_one_python_package(repository, codebase, files):
    repository.commit("Start", {"CMakeLists.txt": "project(kernels CXX)"} | files)
    assert (codebase.package, codebase.is_python_package, codebase.siblings) == ("acme", True, [])


@pytest.mark.parametrize("files", [{"Makefile": "", "main.c": ""}, {"Cargo.toml": "[workspace]"} | HELPER])
def test_a_program_that_no_file_names_takes_the_given_name(repository, open_codebase, files):
    repository.commit("Start", files)
    codebase = open_codebase(repository, package="quill")
    assert (codebase.package, codebase.is_python_package) == ("quill", False)


@pytest.mark.parametrize(
    ("tags", "releases"), [(["b9", "b10", "v0.1.0"], ["b9", "b10"]), (["v1.0", "b2250", "v1.1"], ["1.0", "1.1"])]
)
def test_build_numbers_and_versions_are_not_mixed(repository, codebase, tags, releases):
    for tag in tags:
        repository.commit(tag, CMAKE)
        repository.tag(tag)
    assert [release.version for release in codebase.releases()] == releases
