"""The App's own routes: installations, tokens, the webhook and its deliveries."""

import time
from datetime import UTC, datetime, timedelta

from tests.support.fake_github import payloads
from tests.support.fake_github.app import Caller
from tests.support.fake_github.clock import stamp
from tests.support.fake_github.http import Refusal, Reply, paged, route

DELIVERIES_KEPT = timedelta(days=3)


@route("GET", "/app", "jwt")
def get_app(github, request):
    return Reply(payloads.app(github.app))


@route("GET", "/app/installations", "jwt")
def list_installations(github, request):
    return paged(github, request, list(github.app.installations.values()), payloads.installation)


@route("GET", "/app/installations/{installation_id}", "jwt")
def get_installation(github, request, installation_id):
    return Reply(payloads.installation(_installation(github, installation_id)))


@route("GET", "/repos/{owner}/{repo}/installation", "jwt")
def get_repository_installation(github, request, repository):
    if repository.installation is None:
        raise Refusal(404, "Not Found")
    return Reply(payloads.installation(repository.installation))


@route("POST", "/app/installations/{installation_id}/access_tokens", "jwt")
def create_token(github, request, installation_id):
    installation = _installation(github, installation_id)
    if installation.suspended_at:
        raise Refusal(403, "This installation has been suspended")
    permissions = request.json.get("permissions") or dict(installation.permissions)
    if any(installation.permissions.get(name) not in (level, "write") for name, level in permissions.items()):
        raise Refusal(422, "The permissions requested are not granted to this installation.")
    expires = time.time() + github.app.token_seconds
    caller = Caller(github.app.login, False, installation, {"metadata": "read"} | permissions, expires)
    details = {"expires_at": stamp(datetime.fromtimestamp(expires, UTC)), "permissions": permissions}
    return Reply({"token": github.app.issue_token(caller), "repository_selection": "selected", **details}, 201)


@route("GET", "/installation/repositories", "token")
def list_repositories(github, request):
    if request.caller.installation is None:
        raise Refusal(403, "You must authenticate with an installation access token.")
    repositories = request.caller.installation.repositories
    reply = paged(github, request, repositories, payloads.repository)
    reply.body = {"total_count": len(repositories), "repositories": reply.body, "repository_selection": "selected"}
    return reply


@route("GET", "/app/hook/config", "jwt")
def get_hook(github, request):
    config = {"content_type": "json", "insecure_ssl": "0", "url": github.webhooks.url or ""}
    return Reply(config | ({"secret": "********"} if github.app.webhook_secret else {}))


@route("GET", "/app/hook/deliveries", "jwt")
def list_deliveries(github, request):
    size = min(int(request.query.get("per_page", 30)), 100)
    before = float(request.query.get("cursor", "inf"))
    attempts = [attempt for attempt in reversed(_recent_attempts(github)) if attempt.id < before]
    reply = Reply([payloads.attempt(attempt) for attempt in attempts[:size]])
    if len(attempts) > size:
        following = f"{github.url}{request.path}?per_page={size}&cursor={attempts[size - 1].id}"
        reply.headers["Link"] = f'<{following}>; rel="next"'
    return reply


@route("GET", "/app/hook/deliveries/{delivery_id}", "jwt")
def get_delivery(github, request, delivery_id):
    attempt = _attempt(github, delivery_id)
    sent = {"headers": attempt.delivery.headers, "payload": attempt.delivery.payload}
    return Reply(payloads.attempt(attempt) | {"request": sent, "response": {"headers": {}, "payload": ""}})


@route("POST", "/app/hook/deliveries/{delivery_id}/attempts", "jwt")
def redeliver(github, request, delivery_id):
    github.webhooks.queue(_attempt(github, delivery_id).delivery)
    return Reply({}, 202)


@route("POST", "/app-manifests/{code}/conversions", "nothing")
def convert_manifest(github, request, code):
    """The fake has one App, which becomes what the manifest describes."""
    app = github.app
    manifest = app.manifests.pop(code, None)
    if manifest is None:
        raise Refusal(404, "Not Found")
    app.owner = manifest["owner"]
    app.slug = manifest.get("name", app.slug).lower().replace(" ", "-")
    app.permissions = {"metadata": "read"} | manifest.get("default_permissions", {})
    app.events = manifest.get("default_events", [])
    github.webhooks.url = manifest["hook_attributes"]["url"]
    secrets = {"client_secret": "a-client-secret", "webhook_secret": app.webhook_secret, "pem": app.private_key}
    return Reply(payloads.app(app) | secrets, 201)


@route("GET", "/rate_limit", "token")
def get_rate_limit(github, request):
    resources = {name: github.faults.quota(name).as_json() for name in ("core", "graphql", "search")}
    return Reply({"resources": resources, "rate": resources["core"]})


def _installation(github, installation_id):
    if int(installation_id) not in github.app.installations:
        raise Refusal(404, "Not Found")
    return github.app.installations[int(installation_id)]


def _recent_attempts(github):
    oldest = github.clock.now() - DELIVERIES_KEPT
    return [attempt for attempt in github.webhooks.attempts if attempt.at >= oldest]


def _attempt(github, attempt_id):
    for attempt in _recent_attempts(github):
        if attempt.id == int(attempt_id):
            return attempt
    raise Refusal(404, "Not Found")


@route("GET", "/user", "token")
def own_account(github, request):
    if request.caller.installation or request.caller.login.endswith("[bot]"):
        raise Refusal(403, "Resource not accessible by integration")
    profile = dict.fromkeys(("name", "company", "blog", "location", "email", "hireable", "bio"))
    profile |= dict.fromkeys(("public_repos", "public_gists", "followers", "following"), 0)
    profile |= dict.fromkeys(("created_at", "updated_at"), "2020-01-01T00:00:00Z")
    return Reply(payloads.account(github, request.caller.login) | profile)
