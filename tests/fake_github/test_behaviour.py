"""The fake behaves as GitHub does in the ways that other tests rely on."""

import hashlib
import hmac

import pytest
import requests
from github import Auth, Github, GithubIntegration

COMMENTS = "/repos/acme/engine/issues/1/comments"
UNHURRIED = {"seconds_between_requests": None, "seconds_between_writes": None, "retry": None}


@pytest.fixture
def issue(github):
    return github.create_repository().open_issue("Crash")


@pytest.fixture
def call(github):
    token = github.token()

    def send(method, path, token=token, headers=None, **options):
        headers = {"Authorization": f"Bearer {token}", **(headers or {})}
        return requests.request(method, github.url + path, headers=headers, allow_redirects=False, **options)

    return send


def installation_token(github, repository, permissions=None):
    app = GithubIntegration(auth=Auth.AppAuth(github.app.id, github.app.private_key), base_url=github.url, **UNHURRIED)
    return app.get_access_token(repository.installation.id, permissions).token


def test_pygithub_comments_as_the_app(github, issue):
    client = Github(auth=Auth.Token(installation_token(github, issue.repository)), base_url=github.url, **UNHURRIED)
    client.get_repo("acme/engine").get_issue(1).create_comment("Fixed in 1.1")
    assert [comment.body for comment in issue.comments_by("fixtrail[bot]")] == ["Fixed in 1.1"]
    assert github.webhooks.deliveries[-1].payload["sender"]["type"] == "Bot"


def test_tokens_are_narrowed_and_expire(github, issue, call):
    token = installation_token(github, issue.repository, {"issues": "read"})
    assert call("GET", COMMENTS, token).status_code == 200
    assert call("POST", COMMENTS, token, json={"body": "Hello"}).status_code == 403
    github.app.expire_tokens()
    assert call("GET", COMMENTS, token).status_code == 401


def test_deliveries_are_signed_and_keep_their_guid_when_repeated(github, issue):
    received = []
    github.webhooks.receiver = lambda delivery: received.append((delivery.headers, delivery.body)) or 202
    issue.comment("Any news?")
    github.webhooks.send(github.webhooks.deliveries[-1])
    (headers, body), repeated = received
    digest = hmac.new(github.app.webhook_secret.encode(), body, hashlib.sha256).hexdigest()
    assert headers["X-Hub-Signature-256"] == f"sha256={digest}"
    assert repeated == (headers, body)
    assert [attempt.is_redelivery for attempt in github.webhooks.attempts] == [False, True]


def test_comments_and_labels_move_updated_at_but_references_do_not(github, issue):
    for touch in (lambda: issue.comment("Hello"), lambda: issue.label("Stale"), lambda: issue.unlabel("stale")):
        github.clock.advance(days=1)
        touch()
        assert issue.updated_at == github.clock.now()
    github.clock.advance(days=1)
    issue.repository.open_issue("Another", "Like #1, not `#1`")
    assert issue.events[-1].kind == "cross-referenced"
    assert issue.updated_at < github.clock.now()


def test_a_write_happens_when_its_reply_is_lost_but_not_when_it_fails(github, issue, call):
    github.faults.fail("POST", "/comments$", status=503)
    github.faults.lose_reply("POST", "/comments$", status=None)
    assert call("POST", COMMENTS, json={"body": "Failed"}).status_code == 503
    with pytest.raises(requests.ConnectionError):
        call("POST", COMMENTS, json={"body": "Lost"})
    assert [comment.body for comment in issue.comments] == ["Lost"]
    assert [request.status for request in github.writes()] == [503, None]


def test_quotas_run_out_and_an_unchanged_etag_is_free(github, issue, call):
    github.faults.primary_limit(remaining=2)
    etag = call("GET", COMMENTS).headers["ETag"]
    assert call("GET", COMMENTS, headers={"If-None-Match": etag}).status_code == 304
    assert [call("GET", COMMENTS).status_code for _ in range(2)] == [200, 403]
    github.faults.primary_limit("graphql")
    refused = call("POST", "/api/graphql", json={"query": "{ rateLimit { remaining } }"})
    assert (refused.status_code, refused.json()["errors"][0]["type"]) == (200, "RATE_LIMITED")


def test_what_moved_redirects_and_what_was_deleted_is_gone(github, issue, call):
    issue.repository.open_issue().delete()
    issue.repository.open_issue().transfer(github.create_repository("acme/kernels"))
    assert call("GET", "/repos/acme/engine/issues/2").status_code == 410
    assert call("GET", "/repos/acme/engine/issues/3").headers["Location"].endswith("/acme/kernels/issues/1")
    issue.repository.rename("acme/motor")
    moved = call("POST", COMMENTS, json={"body": "Hello"})
    assert (moved.status_code, issue.comments) == (307, [])
    assert call("POST", moved.headers["Location"].removeprefix(github.url), json={"body": "Hello"}).status_code == 201


def test_attachments_come_through_a_redirect(github):
    reply = requests.get(github.attach("server log.txt", "Segmentation fault"))
    assert (reply.text, len(reply.history)) == ("Segmentation fault", 1)
