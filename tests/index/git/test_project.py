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
