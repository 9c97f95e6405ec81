"""The App's registration on GitHub: making one from a manifest, and reading how it stands."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any
from urllib.parse import quote

from bot.github.app import GitHubApp
from bot.github.client import GitHubClient


@dataclass(frozen=True, slots=True)
class Registration:
    id: int
    slug: str
    owner: str | None
    """None for an enterprise's App, which only that enterprise's accounts can install."""
    page: str
    settings_path: str
    """Of the page on GitHub where its owner changes it."""
    permissions: dict[str, str]
    events: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class NewApp:
    registration: Registration
    private_key: str = field(repr=False)
    webhook_secret: str | None = field(repr=False)


@dataclass(frozen=True, slots=True)
class Grant:
    """What one account allows the App."""

    owner: str
    page: str
    permissions: dict[str, str]
    is_suspended: bool


@dataclass(frozen=True, slots=True)
class Webhook:
    url: str
    has_secret: bool
    checks_certificate: bool


@dataclass(frozen=True, slots=True)
class Attempt:
    sent_at: datetime
    status: int
    outcome: str


def convert_manifest(api_url: str, code: str) -> NewApp:
    """Exchange a manifest's one-time code for the new App. GitHub never shows these secrets again."""
    found = GitHubClient(api_url).send("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    return NewApp(_registration(found), found["pem"], found["webhook_secret"])


def read_registration(app: GitHubApp) -> Registration:
    return _registration(app.client.get("/app"))


def read_grants(app: GitHubApp) -> list[Grant]:
    return [_grant(found) for found in app.client.pages("/app/installations")]


def read_webhook(app: GitHubApp) -> Webhook:
    found = app.client.get("/app/hook/config")
    return Webhook(found.get("url") or "", bool(found.get("secret")), str(found.get("insecure_ssl", 0)) == "0")


def recent_attempts(app: GitHubApp, count: int) -> list[Attempt]:
    """List the latest webhook deliveries and their results, newest first."""
    listed = islice(app.client.pages("/app/hook/deliveries"), count)
    return [Attempt(datetime.fromisoformat(it["delivered_at"]), it["status_code"], it["status"]) for it in listed]


def _registration(found: dict[str, Any]) -> Registration:
    owner = found.get("owner") or {}
    account = f"/organizations/{owner['login']}" if owner.get("type") == "Organization" else ""
    return Registration(
        id=found["id"],
        slug=found["slug"],
        owner=owner.get("login"),
        page=found["html_url"],
        settings_path=f"{account}/settings/apps/{found['slug']}",
        permissions=found["permissions"],
        events=tuple(found["events"]),
    )


def _grant(found: dict[str, Any]) -> Grant:
    account = found.get("account") or {}
    owner = account.get("login") or account.get("slug") or "a deleted account"
    return Grant(owner, found["html_url"], found["permissions"], bool(found.get("suspended_at")))
