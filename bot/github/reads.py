"""What fixtrail asks GitHub, beyond history: settings, rights, installations, and deliveries that never arrived."""

import base64
import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from urllib.parse import quote

from bot.github.app import GitHubApp
from bot.github.client import GitHubClient
from bot.github.errors import NotFound


@dataclass(frozen=True, slots=True)
class InstalledRepository:
    github_id: int
    name: str
    installation_id: int
    archived: bool
    is_public: bool


@dataclass(frozen=True, slots=True)
class FailedDelivery:
    id: int
    guid: str
    event: str
    sent_at: datetime


@dataclass(frozen=True, slots=True)
class Reaction:
    login: str
    content: str
    created_at: datetime


def reactions_to(client: GitHubClient, repository: str, comment_id: int) -> list[Reaction]:
    return [
        Reaction((each.get("user") or {}).get("login", ""), each["content"], datetime.fromisoformat(each["created_at"]))
        for each in client.pages(f"/repos/{repository}/issues/comments/{comment_id}/reactions")
    ]


def read_file(client: GitHubClient, repository: str, path: str, *, limit: int) -> bytes:
    """Read a file from the default branch. A missing file is empty; one over `limit` is `limit + 1` spaces."""
    try:
        found = client.get(f"/repos/{repository}/contents/{path}")
    except NotFound:
        return b""
    if not isinstance(found, dict):
        return b""
    return b" " * (limit + 1) if found["size"] > limit else base64.b64decode(found.get("content") or "")


def is_public(client: GitHubClient, repository: dict[str, Any]) -> bool:
    """What an Enterprise Server calls public is still in-house."""
    return repository.get("private") is False and not client.api_url.endswith("/api/v3")


def may_triage(client: GitHubClient, repository: str, login: str) -> bool:
    """Whether a user has triage rights or more. `author_association` cannot tell: it hides private members."""
    known = {} if client.rights is None else client.rights
    if (repository, login) not in known:
        known[repository, login] = _has_triage_rights(client, repository, login)
    return known[repository, login]


def _has_triage_rights(client: GitHubClient, repository: str, login: str) -> bool:
    try:
        found = client.get(f"/repos/{repository}/collaborators/{quote(login, safe='')}/permission")
    except NotFound:
        return False
    # `permission` folds triage into read, and a custom role has a name of its own.
    granted = (found.get("user") or {}).get("permissions") or {}
    return (
        found["permission"] in ("admin", "write") or found.get("role_name") == "triage" or bool(granted.get("triage"))
    )


def installed_repository(app: GitHubApp, name: str) -> InstalledRepository | None:
    """Look up a repository under its current name. Return None if the App is not installed there, or suspended."""
    try:
        installation = app.client.get(f"/repos/{name}/installation")
        if installation.get("suspended_at"):
            return None
        return _installed(app, app.installation(installation["id"]).get(f"/repos/{name}"), installation["id"])
    except NotFound:
        return None


def installations(app: GitHubApp) -> Iterator[tuple[int, str, bool]]:
    """Yield each installation's id, its owner, and whether it is suspended."""
    for found in app.client.pages("/app/installations"):
        yield found["id"], (found.get("account") or {}).get("login", ""), bool(found.get("suspended_at"))


def repositories_of(app: GitHubApp, installation_id: int) -> list[InstalledRepository]:
    listed = app.installation(installation_id).pages("/installation/repositories", key="repositories")
    return [_installed(app, repository, installation_id) for repository in listed]


def failed_deliveries(app: GitHubApp, since: datetime | None) -> list[FailedDelivery]:
    """List the deliveries that failed, oldest first. GitHub keeps them for three days."""
    failed = []
    for found in app.client.pages("/app/hook/deliveries"):
        sent_at = datetime.fromisoformat(found["delivered_at"])
        if since is not None and sent_at < since:
            break
        if not 200 <= found["status_code"] < 300:
            failed.append(FailedDelivery(found["id"], found["guid"], found["event"], sent_at))
    return failed[::-1]


def payload_of(app: GitHubApp, delivery: FailedDelivery) -> bytes:
    """Fetch a delivery's payload. Unlike a redelivery, this works while GitHub cannot reach the server."""
    return json.dumps(app.client.get(f"/app/hook/deliveries/{delivery.id}")["request"]["payload"]).encode()


def _installed(app: GitHubApp, repository: dict[str, Any], installation_id: int) -> InstalledRepository:
    archived = bool(repository.get("archived"))
    return InstalledRepository(
        repository["id"], repository["full_name"], installation_id, archived, is_public(app.client, repository)
    )
