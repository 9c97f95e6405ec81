"""The backfill ends whole, whatever interrupts it."""

from contextlib import suppress
from dataclasses import replace

import pytest

from bot.github import client as client_module
from bot.github.errors import Unavailable
from bot.sync.backfill import Step, backfill_step
from bot.sync.catch_up import catch_up
from bot.sync.progress import progress_of, save_progress
from index.store.threads import ThreadStore

ISSUES, PULLS = 80, 60


@pytest.fixture(autouse=True)
def _tracker(github, remote):
    for count in range(ISSUES):
        github.clock.advance(hours=1)
        remote.open_issue(f"Report {count}", labels=["bug"]).comment("Any news?")
    for count in range(PULLS):
        remote.open_pull(f"Change {count}").merge()


def assert_whole(threads):
    issues = list(threads.each(threads.numbers()))
    assert (len(issues), len(threads.numbers("pull"))) == (ISSUES, PULLS)
    assert all(len(issue.comments) == len(issue.events) == 1 for issue in issues)


def test_it_goes_on_where_it_stopped_and_writes_nothing(github, remote, client, workspace_on_each_database):
    workspace = workspace_on_each_database
    repository = workspace.repositories.add(remote.name)
    assert backfill_step(workspace, repository, client, pages=2) == Step(more=True)
    progress = progress_of(workspace.database, repository)
    assert (progress.read, progress.total, progress.is_finished) == (50, ISSUES + PULLS, False)
    assert backfill_step(workspace, repository, client) == Step(more=False)
    assert backfill_step(workspace, repository, client) == Step(more=False)
    assert_whole(ThreadStore(workspace.database, repository))
    assert len(github.requests_to("POST", "graphql")) == 1 + 4 + 2
    assert github.writes() == []
    workspace.forget(repository)
    assert progress_of(workspace.database, repository) is None


def test_it_survives_failing_calls_and_expired_tokens(github, workspace, repository, client, threads, monkeypatch):
    monkeypatch.setattr(client_module, "READ_RETRY_SECONDS", ())
    github.faults.at_random(0.4, seed=1)
    for _ in range(200):
        github.app.expire_tokens()
        with suppress(Unavailable):
            if not backfill_step(workspace, repository, client, pages=2).more:
                break
    assert_whole(threads)
    assert any(request.status in (None, 500, 502, 503) for request in github.requests)


def test_it_leaves_some_quota_for_new_issues(github, workspace, repository, client, threads):
    github.faults.primary_limit("graphql", remaining=503, reset_in=1200)
    step = backfill_step(workspace, repository, client)
    assert step.more and step.wait_seconds == pytest.approx(1200, abs=60)
    assert backfill_step(workspace, repository, client).wait_seconds > 1000
    assert (github.faults.quota("graphql").remaining, len(threads.numbers())) == (500, 50)


@pytest.mark.parametrize(
    "limit",
    [
        lambda faults: faults.primary_limit("graphql", reset_in=900),
        lambda faults: faults.secondary_limit("POST", "graphql", retry_after=900, after=2),
    ],
    ids=["primary", "secondary"],
)
def test_a_rate_limit_is_a_wait_and_no_failure(github, workspace, repository, client, limit):
    limit(github.faults)
    step = backfill_step(workspace, repository, client)
    assert step.more and step.wait_seconds == pytest.approx(900, abs=60)


def test_a_cursor_that_github_has_forgotten_restarts_the_list(workspace, repository, client, threads):
    backfill_step(workspace, repository, client, pages=1)
    progress = progress_of(workspace.database, repository)
    save_progress(workspace.database, repository, replace(progress, cursor="from long ago"))
    assert not backfill_step(workspace, repository, client).more
    assert_whole(threads)
    assert progress_of(workspace.database, repository).read == ISSUES + PULLS


def test_what_happens_meanwhile_is_caught_up(github, remote, workspace, repository, client, threads):
    backfill_step(workspace, repository, client, pages=1)
    github.clock.advance(hours=1)
    remote.issues[ISSUES].comment("On a thread that was read already")
    remote.issues[ISSUES - 1].delete()
    newcomer = remote.open_issue()
    github.clock.advance(hours=1)
    backfill_step(workspace, repository, client)
    assert catch_up(workspace, repository, client) == [ISSUES, newcomer.number]
    assert threads.numbers() == [*range(1, ISSUES - 1), ISSUES, newcomer.number]
