"""A repository on the fake GitHub, and its registration here."""

import pytest

from bot.github.app import GitHubApp
from bot.settings.operator import OperatorSettings
from bot.sync.mirror import github_git_url
from bot.workspace import Workspace
from index.store.threads import ThreadStore
from tests.support import sample_project


@pytest.fixture(autouse=True)
def _point_at_the_fake(_own_environment, github, monkeypatch):
    monkeypatch.setenv("FIXTRAIL_GITHUB_API_URL", github.url)
    monkeypatch.delenv("GH_TOKEN", raising=False)
    github.clock.set("2024-03-01")


@pytest.fixture
def history(tmp_path):
    return sample_project.build_history(tmp_path / "upstream", until=5)


@pytest.fixture
def workspace(_point_at_the_fake):
    with Workspace(OperatorSettings()) as opened:
        yield opened


@pytest.fixture
def remote(github):
    return github.create_repository(sample_project.NAME, private=True)


@pytest.fixture
def client(github, remote):
    return GitHubApp(github.url, github.app.id, github.app.private_key).installation(remote.installation.id)


@pytest.fixture
def repository(workspace, remote):
    git = github_git_url(workspace.settings, remote.name)
    return workspace.repositories.add(remote.name, github_id=remote.id, git=git)


@pytest.fixture
def threads(workspace, repository):
    return ThreadStore(workspace.database, repository)
