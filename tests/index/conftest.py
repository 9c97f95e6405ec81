import pytest

from index.code.codebase import Codebase
from tests.support.git_repository import GitRepository


@pytest.fixture
def repository(tmp_path):
    return GitRepository(tmp_path / "repository")


@pytest.fixture
def open_codebase(tmp_path):
    opened = []

    def open_codebase(git=None, wheels=None, package=None):
        folder = git.path if isinstance(git, GitRepository) else git
        opened.append(Codebase(git=folder, wheels=wheels and str(wheels), package=package, cache=tmp_path / "cache"))
        return opened[-1]

    yield open_codebase
    for codebase in opened:
        codebase.close()


@pytest.fixture
def codebase(repository, open_codebase):
    """Reads the repository when it is first asked."""
    return open_codebase(repository)
