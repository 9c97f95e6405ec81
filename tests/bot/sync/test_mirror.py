"""The mirror holds branches and tags, and its token goes nowhere but to GitHub."""

import base64
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from bot.sync.mirror import MirrorError, update_mirror
from tests.support import sample_project
from tests.support.fake_github import FakeGitHub


@pytest.fixture
def remote(github, history):
    return github.create_repository(sample_project.NAME, git=history.path, private=True)


def in_mirror(workspace, repository, *arguments):
    return subprocess.check_output(["git", "-C", workspace.mirror_path(repository), *arguments], text=True).split()


def releases(workspace, repository):
    return [release.version for release in workspace.knowledge(repository).codebase.releases()]


def test_new_releases_reach_the_codebase(workspace, repository, client, history):
    assert update_mirror(workspace, repository, client)
    assert releases(workspace, repository) == ["1.0.0"]
    assert not update_mirror(workspace, repository, client)
    sample_project.advance(history, since=5, until=30)
    assert update_mirror(workspace, repository, client)
    assert releases(workspace, repository) == ["1.0.0", "1.1.0"]


def test_it_follows_the_default_branch_and_deletions_but_no_pull_request(workspace, repository, client, history):
    history.git("update-ref", "refs/pull/8/head", "main")
    update_mirror(workspace, repository, client)
    history.branch("trunk")
    history.git("symbolic-ref", "HEAD", "refs/heads/trunk")
    history.git("tag", "--delete", "v1.0.0")
    update_mirror(workspace, repository, client)
    refs = in_mirror(workspace, repository, "for-each-ref", "--format=%(HEAD)%(refname)")
    assert refs == ["refs/heads/main", "*refs/heads/trunk"]


def test_the_token_is_in_no_file_and_no_command_line(workspace, repository, client, tmp_path, monkeypatch):
    spy, log = tmp_path / "bin" / "git", tmp_path / "commands"
    spy.parent.mkdir()
    spy.write_text(f'#!/bin/sh\necho "$@" >> {log}\nexec {shutil.which("git")} "$@"\n')
    spy.chmod(0o755)
    monkeypatch.setenv("PATH", f"{spy.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("GIT_TRACE_CURL", str(log))
    monkeypatch.setenv("GIT_TRACE_REDACT", "0")
    update_mirror(workspace, repository, client)
    written = b"".join(file.read_bytes() for file in [log, *workspace.settings.home.rglob("*")] if file.is_file())
    assert b"fetch" in log.read_bytes()
    assert client.token().encode() not in written
    assert base64.b64encode(f"x-access-token:{client.token()}".encode()) not in written


def test_a_revoked_token_is_replaced(github, workspace, repository, client):
    client.token()
    github.app.expire_tokens()
    assert update_mirror(workspace, repository, client)


def test_without_credentials_a_private_repository_fails_clearly(workspace, repository):
    with pytest.raises(MirrorError, match="needs credentials"):
        update_mirror(workspace, repository)


def test_another_host_must_be_allowed_and_gets_no_token(workspace, repository, client, history):
    with FakeGitHub() as elsewhere:
        foreign = replace(repository, git=elsewhere.create_repository(git=history.path).clone_url)
        with pytest.raises(MirrorError, match="FIXTRAIL_ALLOWED_HOSTS"):
            update_mirror(workspace, foreign, client)
        assert elsewhere.requests == []
        workspace.settings.allowed_hosts = ("127.0.0.1",)
        assert update_mirror(workspace, foreign, client)
        assert not any("authorization" in request.headers for request in elsewhere.requests)


def test_a_redirect_is_not_followed(github, workspace, repository, client):
    with FakeGitHub() as elsewhere:
        github.faults.redirect("GET", "info/refs", to=f"{elsewhere.url}/a/b.git/info/refs", status=302)
        with pytest.raises(MirrorError, match="302"):
            update_mirror(workspace, repository, client)
        assert elsewhere.requests == []


def test_a_file_url_is_fetched_only_on_the_operators_word(workspace, repository, history):
    local = replace(repository, git=history.path.as_uri())
    with pytest.raises(MirrorError):
        update_mirror(workspace, local)
    assert update_mirror(workspace, local, any_host=True)


@pytest.mark.parametrize("account", ["user:hunter2", "hunter2"])
def test_credentials_in_a_url_are_refused_and_not_repeated(github, workspace, repository, account):
    url = repository.git.replace("://", f"://{account}@")
    with pytest.raises(MirrorError, match="holds credentials") as refused:
        update_mirror(workspace, replace(repository, git=url), any_host=True)
    assert "hunter2" not in str(refused.value)


def test_the_lock_of_a_killed_git_is_cleared(workspace, repository, client, history):
    update_mirror(workspace, repository, client)
    lock = workspace.mirror_path(repository) / "refs" / "heads" / "main.lock"
    lock.touch()
    os.utime(lock, (0, 0))
    sample_project.advance(history, since=5, until=15)
    update_mirror(workspace, repository, client)
    assert in_mirror(workspace, repository, "rev-parse", "HEAD") == [history.sha()]
