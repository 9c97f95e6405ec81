"""Threads come out of GraphQL whole, and as REST would have described them."""

import re
from dataclasses import replace
from pathlib import Path

import graphql
import pytest

from bot.github.client import GitHubClient
from bot.github.errors import GitHubError, NotFound
from bot.github.history.reader import HistoryReader
from index.store.repositories import Repository
from index.threads.model import Actor
from index.threads.records import thread_from_json
from tests.support.fake_github import nodes, payloads, published
from tests.support.fake_github.issue import FakeEvent


@pytest.fixture
def remote(github):
    github.clock.set("2024-03-01")
    return github.create_repository()


@pytest.fixture
def reader(github, remote):
    client = GitHubClient.with_token(github.url, github.token())
    return HistoryReader(client, Repository(1, remote.name, github_id=remote.id))


def referred_to_from(github, issue, other):
    issue.events.append(FakeEvent(github.next_id(), "cross-referenced", "bystander", github.clock.now(), other=other))


@pytest.mark.parametrize("schema", [lambda: None, published.graphql_schema], ids=["own schema", "published schema"])
def test_a_thread_equals_its_rest_view(github, remote, reader, schema):
    github.graphql_schema = schema()
    issue = remote.open_issue("崩溃", "It crashes\r\n", labels=["bug"])
    for step in (
        lambda: issue.comment("Seen here too", by=None),
        lambda: issue.comment("This issue is stale", by="github-actions[bot]"),
        lambda: issue.comment("Looking", by="maintainer").edit("Looking now"),
        lambda: issue.assign("maintainer"),
        lambda: issue.unlabel("bug"),
        lambda: issue.close("github-actions[bot]", reason="not_planned"),
        lambda: issue.reopen(),
        lambda: remote.open_pull("Try a fix", "See #1"),
        lambda: referred_to_from(github, issue, github.create_repository("other/app").open_issue()),
        lambda: issue.close(commit="a" * 40),
    ):
        github.clock.advance(hours=1)
        step()
    rest = payloads.issue(issue) | {
        "comment_data": [payloads.comment(comment) for comment in issue.comments],
        "event_data": [payloads.event(issue, event) for event in issue.events],
    }
    thread = reader.thread(1)
    # Only GraphQL says whether a comment is hidden.
    comments = tuple(replace(each, is_hidden=None) for each in thread.comments)
    assert replace(thread, comments=comments) == thread_from_json(rest, remote.name)
    assert (len(thread.comments), len(thread.events)) == (3, 8)


def test_it_names_the_pull_request_that_closed_an_issue_and_who_merged_it(remote, reader):
    remote.open_issue()
    remote.open_pull("Stop the crash", "Fixes #1", by="contributor").merge("b" * 40)
    remote.open_pull("Still open")
    closing, merged, unmerged = reader.thread(1).events[-1], reader.thread(2), reader.thread(3)
    assert (closing.kind, closing.number) == ("closed", 2)
    assert (merged.kind, merged.state, merged.merge_commit) == ("pull", "closed", "b" * 40)
    assert [(event.kind, event.actor) for event in merged.events] == [("merged", Actor("maintainer"))]
    assert (unmerged.kind, unmerged.state, unmerged.merge_commit) == ("pull", "open", None)


def test_links_point_at_the_other_thread_whichever_end_github_puts_it(remote, reader):
    original, copy, pull = remote.open_issue(), remote.open_issue(), remote.open_pull()
    copy.mark_duplicate(original)
    copy.link_pull(pull)
    copy.close(duplicate_of=original)
    found = [(event.kind, event.name, event.number) for event in reader.thread(2).events]
    assert found == [("marked_as_duplicate", None, 1), ("connected", None, 3), ("closed", "duplicate", 1)]


def test_long_threads_are_read_to_their_end(github, remote, reader):
    issue, pull = remote.open_issue(), remote.open_pull()
    for count in range(205):
        issue.comment(f"Comment {count}")
        pull.comment(f"Review {count}")
    for _ in range(60):
        github.clock.advance(minutes=1)
        issue.label("stale")
        issue.unlabel("stale")
    (read,) = reader.page("issue", "CREATED_AT", None).threads
    assert [comment.body for comment in read.comments] == [f"Comment {count}" for count in range(205)]
    assert len(read.events) == 120
    assert len(reader.page("pull", "CREATED_AT", None).threads[0].comments) == 205


def test_a_page_that_times_out_is_asked_for_in_a_smaller_size(github, remote, reader):
    for _ in range(7):
        remote.open_issue()
    github.faults.fail("POST", "graphql", status=502, times=1)
    page = reader.page("issue", "CREATED_AT", None)
    assert [thread.number for thread in page.threads] == [7, 6, 5, 4, 3]
    assert [thread.number for thread in reader.page("issue", "CREATED_AT", page.cursor).threads] == [2, 1]


def test_a_reference_from_a_hidden_place_costs_only_that_reference(github, remote, reader):
    issue = remote.open_issue(labels=["bug"])
    referred_to_from(github, issue, github.create_repository("other/secret", private=True).open_issue())
    assert [event.kind for event in reader.page("issue", "CREATED_AT", None).threads[0].events] == ["labeled"]


def test_a_missing_permission_is_not_taken_for_an_empty_list(github, remote):
    client = GitHubClient.with_token(github.url, github.token(permissions={"issues": "read"}))
    with pytest.raises(GitHubError, match="not accessible"):
        HistoryReader(client, Repository(1, remote.name)).page("pull", "CREATED_AT", None)


def test_an_older_enterprise_server_is_read_without_the_field_that_it_lacks(github, remote):
    current = (Path(nodes.__file__).parent / "schema.graphql").read_text()
    github.graphql_schema = graphql.build_schema(re.sub(r", duplicateOf: \w+", "", current))
    remote.open_issue().close()
    client = GitHubClient.with_token(f"{github.url}/api/v3", github.token())
    assert HistoryReader(client, Repository(1, remote.name)).thread(1).events[0].kind == "closed"


def test_a_rename_is_followed_but_not_to_a_newcomer_with_the_old_name(github, remote, reader):
    remote.open_issue("Ours")
    before = reader.thread(1)
    remote.rename("acme/motor")
    assert reader.thread(1) == before
    github.create_repository("acme/engine").open_issue("Theirs")
    with pytest.raises(NotFound, match="another repository"):
        reader.thread(1)
