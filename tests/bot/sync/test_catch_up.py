"""Catching up finds what deliveries would have told."""

import pytest

from bot.github.errors import GitHubError
from bot.sync.backfill import backfill_step
from bot.sync.catch_up import catch_up, fetch_thread


@pytest.fixture
def caught_up(github, remote, workspace, repository, client):
    for _ in range(40):
        github.clock.advance(hours=1)
        remote.open_issue().comment("Details")
    remote.open_pull("A fix", "Fixes #3")
    backfill_step(workspace, repository, client)
    github.clock.advance(days=1)
    return lambda **options: catch_up(workspace, repository, client, **options)


def test_a_quiet_round_costs_three_requests(github, caught_up):
    github.requests.clear()
    assert caught_up() == []
    assert len(github.requests) == 3


def test_edits_deleted_comments_and_merges_arrive_once(remote, threads, caught_up):
    remote.issues[1].edit(body="Now with a traceback")
    remote.issues[2].comments[0].delete()
    remote.issues[41].merge()
    assert caught_up() == [1, 2, 3, 41]
    assert (threads.get(1).body, threads.get(2).comments, threads.get(3).state) == (
        "Now with a traceback",
        (),
        "closed",
    )
    assert caught_up() == []


def test_a_change_in_the_same_second_as_the_last_round_is_found(remote, caught_up):
    remote.issues[1].comment("First")
    caught_up()
    remote.issues[2].comment("Second")
    assert caught_up() == [2]


def test_a_round_that_fails_halfway_loses_nothing(github, remote, threads, caught_up):
    for number in range(1, 41):
        github.clock.advance(hours=1)
        remote.issues[number].label("bug")
    github.faults.fail("POST", "graphql", status=422, after=2)
    with pytest.raises(GitHubError):
        caught_up()
    caught_up()
    assert all(thread.labels == ("bug",) for thread in threads.each(threads.numbers()))


def test_deleted_and_transferred_issues_are_removed_even_when_new_ones_hide_the_count(github, remote, caught_up):
    remote.issues[5].delete()
    remote.issues[6].transfer(github.create_repository("example/elsewhere"))
    remote.open_issue()
    remote.open_issue()
    removed = []
    assert caught_up(erase=lambda *gone: removed.append(gone)) == [42, 43]
    assert removed == [(5, None), (6, None)]


def test_switching_the_tracker_off_removes_nothing(remote, threads, caught_up):
    remote.has_issues = False
    caught_up()
    assert len(threads.numbers()) == 40


def test_an_empty_repository_gets_its_first_issue(remote, workspace, repository, client):
    assert not backfill_step(workspace, repository, client).more
    remote.open_issue()
    assert catch_up(workspace, repository, client) == [1]


def test_one_thread_is_fetched_and_stored(remote, workspace, repository, client, threads):
    remote.open_issue(labels=["bug"]).comment("More")
    thread = fetch_thread(workspace, repository, client, 1)
    assert thread == threads.get(1)
    assert ([comment.body for comment in thread.comments], thread.events[0].name) == (["More"], "bug")
    assert fetch_thread(workspace, repository, client, 2) is None
