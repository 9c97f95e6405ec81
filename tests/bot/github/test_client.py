"""The client against a GitHub that misbehaves."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from bot.github.app import GitHubApp
from bot.github.client import GitHubClient
from bot.github.errors import GitHubError, NoAccess, NotFound, RateLimited, Unavailable
from signatures.errors import FixtrailError

COMMENTS = "/repos/acme/engine/issues/1/comments"


@pytest.fixture
def issue(github):
    return github.create_repository().open_issue()


@pytest.fixture
def client(github, issue):
    return GitHubApp(github.url, github.app.id, github.app.private_key).installation(issue.repository.installation.id)


@pytest.mark.parametrize("status", [502, None])
def test_a_write_whose_reply_is_lost_is_not_sent_again(github, client, issue, status):
    github.faults.lose_reply("POST", "/comments$", status=status)
    with pytest.raises(Unavailable):
        client.send("POST", COMMENTS, {"body": "once"})
    assert [comment.body for comment in issue.comments] == ["once"]


def test_a_read_outlasts_a_passing_error(github, client):
    github.faults.fail("GET", "/issues/1$")
    assert client.get("/repos/acme/engine/issues/1")["number"] == 1


def test_a_token_is_kept_until_github_rejects_it(github, client, issue):
    client.get(COMMENTS)
    client.get(COMMENTS)
    assert len(github.requests_to("POST", "access_tokens")) == 1
    github.app.expire_tokens()
    client.send("POST", COMMENTS, {"body": "after renewal"})
    assert len(issue.comments) == 1
    assert len(github.requests_to("POST", "access_tokens")) == 2


def test_a_token_is_renewed_before_its_hour_ends(github, client):
    github.app.token_seconds = 60
    client.get(COMMENTS)
    client.get(COMMENTS)
    assert len(github.requests_to("POST", "access_tokens")) == 2


@pytest.mark.parametrize(
    ("status", "retry_after", "wait"), [(403, 7, 7), (429, 9, 9), (429, None, 60), (403, None, 60)]
)
def test_a_secondary_limit_stops_all_asking_for_as_long_as_it_says(github, client, status, retry_after, wait):
    github.faults.secondary_limit("GET", "/comments", status=status, retry_after=retry_after)
    with pytest.raises(RateLimited) as limit:
        client.get(COMMENTS)
    assert limit.value.wait_seconds == wait
    asked = len(github.requests)
    with pytest.raises(RateLimited):
        client.get(COMMENTS)
    assert len(github.requests) == asked


def test_a_limit_that_names_no_wait_gets_a_growing_one_until_a_write_succeeds(github, client, monkeypatch):
    clock = Mock(monotonic=iter(range(0, 10**9, 10_000)).__next__)
    monkeypatch.setattr("bot.github.client.time", clock)
    waits = []
    for times in (3, 1):
        github.faults.secondary_limit("POST", "/comments", retry_after=None, times=times)
        for _ in range(times):
            with pytest.raises(RateLimited) as limit:
                client.send("POST", COMMENTS, {"body": "refused"})
            waits.append(limit.value.wait_seconds)
        client.send("POST", COMMENTS, {"body": "taken"})
    assert waits == [60, 120, 240, 60]


def test_each_hourly_quota_is_waited_for_apart(github, client):
    github.faults.primary_limit("graphql", reset_in=500)
    with pytest.raises(RateLimited) as limit:
        client.graphql("{ rateLimit { remaining } }")
    assert 400 < limit.value.wait_seconds <= 500
    assert client.get(COMMENTS) == []
    assert client.quota["core"] > 0


def test_a_write_to_a_renamed_repository_lands(client, issue):
    issue.repository.rename("acme/motor")
    assert client.send("POST", COMMENTS, {"body": "moved"})["id"] == issue.comments[0].id


def test_a_redirect_to_another_host_is_not_followed(github, client, issue):
    github.faults.redirect("POST", "/comments$", to=github.url.replace("127.0.0.1", "localhost") + COMMENTS)
    with pytest.raises(GitHubError, match="another host"):
        client.send("POST", COMMENTS, {"body": "stray"})
    assert issue.comments == []


def test_a_missing_installation_is_not_mistaken_for_a_missing_issue(github, client, issue):
    with pytest.raises(NotFound):
        client.get("/repos/acme/engine/issues/99")
    issue.repository.installation.delete()
    with pytest.raises(NoAccess):
        client.get("/repos/acme/engine/issues/1")


def test_pages_are_followed_to_the_end_with_a_plain_token(github, issue):
    for count in range(7):
        issue.comment(str(count))
    client = GitHubClient.with_token(github.url + "/api/v3", github.token())
    assert [comment["body"] for comment in client.pages(COMMENTS, per_page=3)] == list("0123456")


def test_threads_that_share_a_client_get_their_own_replies(client, issue):
    numbers = [issue.repository.open_issue().number for _ in range(8)] * 8
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda number: client.get(f"/repos/acme/engine/issues/{number}")["number"], numbers)
    assert list(replies) == numbers


def test_a_bad_key_is_named_without_being_shown(github):
    with pytest.raises(FixtrailError, match="not an RSA key") as error:
        GitHubApp(github.url, 1, "hunter2")
    assert "hunter2" not in str(error.value)
