"""A private dependency's name reaches no public index, and a namesake there is not read as that dependency."""

from contextlib import closing

import pytest

from index.code.codebase import Codebase
from index.packages import Packages
from tests.support.acme import project, pyproject
from tests.support.wheels import WheelIndex, build_wheel

PLAIN = pyproject("acme", "vault-client", "torch")
BY_PLATFORM = """\
from setuptools import setup
setup(name="acme", install_requires=read("requirements-cpu.txt") if is_cpu() else read("requirements-cuda.txt"))
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for name in ("vault-client", "torch", "acme"):
        build_wheel(folder, name, "1.0.0", {})
    with WheelIndex(folder) as served:
        yield served


@pytest.fixture
def names_told(index, tmp_path):
    def names_told(files, **options):
        history = project(tmp_path / "git", {"pyproject.toml": PLAIN} | files)
        main = Codebase(git=history.path, wheels=None, package="acme", cache=tmp_path)
        index.requests.clear()
        with closing(Packages(main, tmp_path, index=index.url, **options)) as packages:
            read = {name for name in ("vault-client", "torch") if packages.named(name).releases()}
            for name in ("vault-client", "torch", "acme"):
                packages.published(packages.named(name))
        told = {path.split("/")[2] for path in index.requests}
        assert read == told - {"acme"}
        return told

    return names_told


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": pyproject("acme", "Vault_Client[fast] @ git+ssh://git.example.org/vault.git", "torch")},
        {"pyproject.toml": PLAIN + "[tool.uv.sources]\nvault-client = { index = 'ours' }\n"},
        {"pyproject.toml": PLAIN + "[tool.uv.sources]\nvault-client = [{ workspace = true }]\n"},
        {"pyproject.toml": PLAIN + "[[tool.uv.index]]\nurl = 'https://wheels.example.org/simple'\n"},
        {"pyproject.toml": PLAIN + "[tool.uv]\nextra-index-url = [\n  'https://wheels.example.org/simple',\n]\n"},
        {"pyproject.toml": PLAIN + "[[tool.poetry.source]]\nurl = 'https://wheels.example.org/simple'\n"},
        {"pyproject.toml": PLAIN + "[tool.poetry.dependencies]\nvault-client = { path = '../vault' }\n"},
        {"requirements.txt": "--extra-index-url https://wheels.example.org/simple\nvault-client\n"},
        {"requirements.txt": "-i ${OUR_INDEX}\n"},
        {"requirements.txt": "-e git+https://git.example.org/vault.git#egg=vault_client\n"},
        {"requirements.txt": "git+https://git.example.org/team/vault-client.git@v2\n"},
        {"requirements.txt": "-i https://wheels.example.org/simple\n".encode("utf-16")},
        {"pip.conf": "[global]\nindex-url = https://wheels.example.org/simple\n"},
        {"setup.py": "setup(dependency_links=['https://wheels.example.org'])\n"},
    ],
)
def test_a_requirement_from_a_place_of_its_own_is_not_looked_up(names_told, files):
    assert names_told(files) - {"acme"} == {"torch"}


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"requirements.txt": "# --extra-index-url https://wheels.example.org/simple\n"},
        {"pyproject.toml": PLAIN + "[[tool.uv.index]]\nurl = 'https://wheels.example.org'\nexplicit = true\n"},
        {
            "pyproject.toml": "",
            "setup.py": BY_PLATFORM,
            "requirements-cuda.txt": "vault-client\ntorch\n",
            "requirements-cpu.txt": "-f https://wheels.example.org\nvault-client\n",
        },
    ],
)
def test_an_ordinary_requirement_is_looked_up(names_told, files):
    assert names_told(files) == {"acme", "vault-client", "torch"}


def test_a_private_repository_tells_only_of_well_known_packages(names_told):
    assert names_told({}, is_secret=True) == {"torch"}
