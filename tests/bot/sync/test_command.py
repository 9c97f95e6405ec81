"""`fixtrail sync`, as a newcomer and an operator use it."""

import json

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.github import client as client_module
from bot.github.errors import Unavailable
from bot.sync.foreground import RETRY_SECONDS, ForegroundSync
from signatures.errors import FixtrailError
from tests.support import sample_project
from tests.support.fake_github.exports import load_threads
from tests.support.fake_github.faults import FOREVER

NAME = sample_project.NAME


@pytest.fixture
def remote(github, history):
    sample_project.advance(history, since=5, until=30)
    repository = github.create_repository(NAME, git=history.path, installed=False)
    load_threads(repository, [sample_project.resolved_thread()])
    repository.open_issue("Does not start", sample_project.report(), by="bystander", number=9)
    return repository


@pytest.fixture
def with_token(github, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", github.token("bystander") + "\n")


@pytest.fixture
def with_app(github, monkeypatch):
    for name, value in github.environment().items():
        monkeypatch.setenv(name, value)


def run(*arguments):
    return json.loads(CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout)


def test_one_command_with_a_plain_token_is_enough_for_a_diagnosis(github, remote, with_token):
    synced = run("sync", NAME.upper())
    assert synced == {"repository": NAME, "issues": 2, "pulls": 0, "releases": 2, "read": 2, "requests": 8}
    assert run("diagnose", NAME, "9")["verdict"] == "upgrade"
    assert github.writes() == []


def test_later_runs_read_what_changed_or_everything_if_asked(remote, with_token):
    run("sync", NAME)
    remote.issues[9].comment("Any news?")
    assert [run("sync", NAME, *options)["read"] for options in ([], [], ["--full"])] == [1, 0, 2]


def test_the_app_reads_a_private_repository_where_it_is_installed(remote, with_app):
    remote.private = True
    with pytest.raises(FixtrailError, match="not installed on example/tinyserve"):
        run("sync", NAME)
    remote.install()
    assert run("sync", NAME)["releases"] == 2


def test_a_checkout_given_with_add_stays_through_a_rename(remote, with_token, workspace, history):
    run("add", NAME, "--git", str(history.path))
    remote.rename("example/bigserve")
    assert run("sync", NAME)["repository"] == "example/bigserve"
    assert [(each.name, each.git) for each in workspace.repositories.all()] == [("example/bigserve", str(history.path))]


def test_two_repositories_that_had_one_name_are_not_mixed(github, remote, with_token):
    run("sync", NAME)
    remote.rename("example/archive")
    github.create_repository(NAME)
    with pytest.raises(FixtrailError, match="must not mix"):
        run("sync", NAME)
    run("sync", "example/archive")
    assert run("sync", NAME)["issues"] == 0


@pytest.mark.parametrize(
    ("name", "token", "cause"),
    [
        (NAME, "", "set GITHUB_TOKEN"),
        (NAME, "ghp_revoked", "refused the token in GITHUB_TOKEN"),
        (NAME, "“ghp_pasted”", "characters that no token has"),
        ("example/missing", None, "no repository example/missing"),
        ("tinyserve", None, "OWNER/NAME"),
    ],
)
def test_a_mistake_names_its_cause_and_registers_nothing(github, remote, workspace, monkeypatch, name, token, cause):
    monkeypatch.setenv("GITHUB_TOKEN", github.token() if token is None else token)
    with pytest.raises(FixtrailError, match=cause):
        run("sync", name)
    assert workspace.repositories.all() == []


def test_it_says_when_it_waits_for_the_rate_limit(github, remote, with_token, workspace):
    said = []
    github.faults.secondary_limit("POST", "graphql", retry_after=1, after=1)
    assert ForegroundSync(workspace, said.append, lambda *_: None).run(NAME).read == 2
    assert "rate limit" in said[-1]


def test_an_outage_is_retried_then_reported_and_the_next_run_goes_on(
    github, remote, with_token, workspace, monkeypatch
):
    monkeypatch.setattr(client_module, "READ_RETRY_SECONDS", ())
    pauses = []
    sync = ForegroundSync(workspace, lambda _: None, lambda *_: None, pauses.append)
    github.faults.fail("POST", "graphql", status=503, after=2, times=FOREVER)
    with pytest.raises(Unavailable, match="run this again"):
        sync.run(NAME)
    assert tuple(pauses) == RETRY_SECONDS
    github.faults.clear()
    assert sync.run(NAME).read == 0
    assert workspace.knowledge(workspace.repositories.named(NAME)).threads.numbers() == [7, 9]
