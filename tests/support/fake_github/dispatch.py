"""What GitHub does around every route: credentials, quotas, permissions, redirects and ETags."""

import hashlib
import json
import re
from urllib.parse import unquote, urlencode

from tests.support.fake_github import routes
from tests.support.fake_github.http import Refusal, Reply, Request, Route

_BY_ID = re.compile(r"^/repositories/(\d+)")


def dispatch(github, request: Request) -> Reply:
    try:
        route, arguments = _match(github, request)
        if route.needs == "nothing":
            return route.handler(github, request, **arguments)
        request.caller = github.app.identify(request.headers.get("authorization", ""))
        reply = _within_quota(github, request, route, arguments)
    except Refusal as refusal:
        reply = refusal.reply
    if request.caller and not request.caller.is_jwt:
        resource = "graphql" if request.path == "/graphql" else "core"
        figures = github.faults.quota(resource).as_json() | {"resource": resource}
        reply.headers |= {f"X-RateLimit-{name.title()}": str(value) for name, value in figures.items()}
    return reply


def _match(github, request: Request) -> tuple[Route, dict]:
    names = {str(repository.id): repository.name for repository in github.repositories}
    path = _BY_ID.sub(lambda found: f"/repos/{names.get(found[1], 'no/such')}", request.path)
    for route in routes.ROUTES:
        if route.method == request.method and (found := route.pattern.fullmatch(path)):
            return route, {name: unquote(value) for name, value in found.groupdict().items()}
    raise Refusal(404, "Not Found")


def _within_quota(github, request: Request, route: Route, arguments: dict) -> Reply:
    if (route.needs == "jwt") != request.caller.is_jwt:
        raise Refusal(401, "A JSON web token could not be decoded" if route.needs == "jwt" else "Bad credentials")
    if route.needs == "token" and not request.caller.login:
        raise Refusal(401, "Requires authentication")
    is_counted = route.needs != "jwt" and request.path not in ("/graphql", "/rate_limit")
    quota = github.faults.quota("core")
    if is_counted and not quota.remaining:
        raise Refusal(403, "API rate limit exceeded for installation.")
    quota.used += is_counted
    if "repo" in arguments:
        arguments["repository"] = _repository(
            github, request, route, f"{arguments.pop('owner')}/{arguments.pop('repo')}"
        )
    reply = route.handler(github, request, **arguments)
    if request.method == "GET" and reply.status == 200 and not isinstance(reply.body, bytes):
        reply.headers["ETag"] = f'"{hashlib.sha1(json.dumps(reply.body).encode()).hexdigest()}"'
        if request.headers.get("if-none-match") == reply.headers["ETag"]:
            quota.used -= is_counted
            return Reply(None, 304, reply.headers)
    return reply


def _repository(github, request: Request, route: Route, name: str):
    repository = github.find_repository(name)
    if repository is None or not request.caller.can_see(repository):
        raise Refusal(404, "Not Found")
    if repository.name.lower() != name.lower():
        rest = "".join(f"/{part}" for part in request.path.split("/")[4:])
        query = f"?{urlencode(request.query)}" if request.query else ""
        location = f"{github.url}/repositories/{repository.id}{rest}{query}"
        status = 301 if request.method == "GET" else 307
        raise Refusal(status, "Moved Permanently", {"Location": location}, url=location)
    permission, _, level = route.needs.partition(":")
    if level and not request.caller.may(permission, level, repository):
        raise Refusal(403, "Resource not accessible by integration")
    if level == "write" and repository.archived:
        raise Refusal(403, "Repository was archived so is read-only.")
    return repository
