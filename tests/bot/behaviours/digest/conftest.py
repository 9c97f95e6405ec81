import pytest

from tests.support import sample_project


@pytest.fixture(scope="session")
def history(tmp_path_factory):
    return sample_project.build_history(tmp_path_factory.mktemp("digest") / "origin")


@pytest.fixture
def project(workspace, history):
    """Registers the sample project, with its fixed issue and these threads."""
    return lambda *threads: sample_project.register(workspace, history, [sample_project.resolved_thread(), *threads])


@pytest.fixture
def without_git(workspace):
    return lambda *threads: sample_project.register(workspace, None, list(threads))
