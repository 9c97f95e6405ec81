"""The fake's replies and its GraphQL schema, checked against those that GitHub publishes."""

import json

import graphql
import pytest
import requests
from github.Auth import AppAuth

from tests.support.fake_github import payloads, published
from tests.support.fake_github.routes import ROUTES
from tests.support.fake_github.routes.graphql import own_schema

NOT_REST = ("graphql", "site")
BODIES = {"title": "A title", "body": "Some words", "labels": ["bug"], "content": "eyes", "name": "new label"}


def busy_repository(github):
    repository = github.create_repository()
    repository.set_file(".github/workflows/stale.yml", "on: schedule")
    repository.publish_release("v1.0")
    issue = repository.open_issue("Crash", "It crashes", labels=["bug"])
    issue.comment("Me too", by=None)
    issue.comment("Looking", by=github.app.login)
    issue.assign("maintainer")
    issue.set_milestone("1.1")
    issue.close(reason="not_planned")
    issue.reopen()
    repository.open_pull("Stop the crash", "Fixes #1").merge()
    github.webhooks.drop(github.webhooks.take_held())
    github.app.manifests["code"] = {"owner": "acme", "hook_attributes": {"url": None}}
    return repository


@pytest.mark.parametrize("path", [".github/workflows/stale.yml", ".github"])
def test_every_rest_route_answers_as_documented(github, path):
    published.rest_description()
    repository = busy_repository(github)
    values = {
        **{"owner": "acme", "repo": "engine", "issue_number": 1, "pull_number": 2, "name": "bug", "path": path},
        **{"username": "maintainer", "code": "code", "installation_id": repository.installation.id},
        "comment_id": repository.issues[1].comments[1].id,
        "cache_id": 1,
        "delivery_id": github.webhooks.attempts[0].id,
    }
    repository.caches = {1: "fixtrail-7-1"}
    signed = AppAuth(github.app.id, github.app.private_key).create_jwt()
    tokens = f"{github.url}/app/installations/{repository.installation.id}/access_tokens"
    token = requests.post(tokens, headers={"Authorization": f"Bearer {signed}"}).json()["token"]
    routes = [route for route in ROUTES if not route.handler.__module__.endswith(NOT_REST)]
    for route in sorted(routes, key=lambda route: ["POST", "GET", "PATCH", "DELETE"].index(route.method)):
        own = github.token("maintainer", {}) if route.template == "/user" else token
        if route.needs == "actions:write":
            own = github.token("github-actions[bot]", {"actions": "write"})
        headers = {"Authorization": f"Bearer {signed if route.needs == 'jwt' else own}"}
        url = github.url + route.template.format(**values)
        reply = requests.request(route.method, url, headers=headers, json=None if route.method == "GET" else BODIES)
        assert reply.ok, (route.template, reply.text)
        body = json.loads(reply.content or "null")
        published.check_rest_reply(route.method, route.template, reply.status_code, body)


def test_the_check_notices_a_wrong_reply(github):
    issue = payloads.issue(github.create_repository().open_issue()) | {"created_at": None}
    with pytest.raises(AssertionError, match="created_at"):
        published.check_rest_reply("GET", "/repos/{owner}/{repo}/issues/{issue_number}", 200, issue)


def test_the_graphql_schema_is_a_part_of_the_published_one():
    differences = graphql.find_breaking_changes(own_schema(), published.graphql_schema())
    assert [each.description for each in differences if not each.type.name.startswith("DIRECTIVE")] == []
