"""What every page's request and response have in common: the cookie, safe forms, and the headers."""

import hmac
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated
from urllib.parse import parse_qsl

import sqlalchemy as sa
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.requests import ClientDisconnect

from bot.github.errors import GitHubError
from bot.render.html import render_page
from bot.runtime.service import Service
from bot.server.pages.logins import form_token
from bot.server.running import Running
from index.store.database import Database
from index.store.repositories import Repository
from index.store.tables import threads

COOKIE = "fixtrail_login"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_MOST_FIELDS = 10


class Refusal(Exception):
    """Ends a request with a page that says why."""

    def __init__(self, status: int, title: str, advice: str) -> None:
        super().__init__(title)
        self.status, self.title, self.advice = status, title, advice


def page(request: Request, template: str, /, status: int = 200, **values: object) -> HTMLResponse:
    token = form_token(cookie_of(request)) if getattr(request.state, "is_logged_in", False) else None
    html = render_page(
        f"server/pages/templates/{template}.html.j2", **{"repository": None, "form_token": token} | values
    )
    if isinstance(repository := values.get("repository"), Repository):
        html = _with_own_links(html, _running(request).service.workspace.database, repository)
    return HTMLResponse(html, status, _HEADERS)


def _with_own_links(html: str, database: Database, repository: Repository) -> str:
    """Point each link to a stored issue at its page here, unless the link has the class `outside`."""
    address = rf"{re.escape(repository.url)}/issues/(\d{{1,9}})/?(#issuecomment--?\d+)?"
    link = re.compile(rf'<a href="{address}"(?! class="outside")', re.IGNORECASE)
    is_issue = threads.c.repository_id == repository.id, threads.c.kind == "issue"
    with database.read() as connection:
        stored = set(connection.scalars(sa.select(threads.c.number).where(*is_issue))) if link.search(html) else set()
    here = f"/repositories/{repository.name}/issues"
    return link.sub(lambda it: f'<a href="{here}/{it[1]}{it[2] or ""}"' if int(it[1]) in stored else it[0], html)


def go_to(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303, _HEADERS)


def cookie_of(request: Request) -> str:
    return request.cookies.get(COOKIE, "")


async def read_form(request: Request, *, limit: int = 8192, needs_token: bool = True) -> dict[str, str]:
    """The fields of a form that one of our own pages sent. `limit` is in bytes as sent."""
    if not _is_same_origin(request.headers):
        raise Refusal(403, "That form came from another site", "Nothing was done.")
    try:
        form = dict(parse_qsl((await _body(request, limit)).decode(errors="replace"), max_num_fields=_MOST_FIELDS))
    except (ValueError, ClientDisconnect):
        raise Refusal(400, "That form cannot be read", "Nothing was done.") from None
    if needs_token and not has_token(request, form):
        raise Refusal(403, "That form is out of date", "Nothing was done. Go back, reload the page and try again.")
    return form


def has_token(request: Request, form: Mapping[str, str]) -> bool:
    return hmac.compare_digest(form.get("token", "").encode(errors="replace"), form_token(cookie_of(request)).encode())


async def _body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise Refusal(413, "That is too much text", "Go back and send less: of a long log, the part that fails.")
    return bytes(body)


def _is_same_origin(headers: Mapping[str, str]) -> bool:
    """A browser sends one of these with every post. The first needs no `Host`, which a proxy may have changed."""
    if site := headers.get("sec-fetch-site"):
        return site in ("same-origin", "none")
    return "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host")


def is_own_path(target: str) -> bool:
    """Browsers read `//host` and `/\\host` as another site."""
    is_plain = target.isascii() and target.isprintable() and "\\" not in target
    return is_plain and target.startswith("/") and not target.startswith("//")


def _running(request: Request) -> Running:
    running: Running = request.app.state.running
    return running


CurrentServer = Annotated[Running, Depends(_running)]


def _service(running: CurrentServer) -> Service:
    return running.service


CurrentService = Annotated[Service, Depends(_service)]


def shown_among(running: Running, repositories: Sequence[Repository]) -> list[Repository]:
    """Leave out the private repositories of other accounts, which installed the App but did not choose the password."""
    service = running.service
    private = {each.id for each in repositories if each.installation_id and not each.is_public}
    if private:
        with suppress(GitHubError):
            running.learn_owner()
    owners = (*service.workspace.settings.pages_owners, (service.app_owner or "").lower())
    return [each for each in repositories if each.id not in private or each.name.partition("/")[0].lower() in owners]


def repository_named(running: CurrentServer, owner: str, name: str) -> Repository:
    full_name = f"{owner}/{name}"
    repository = running.service.workspace.repositories.find(full_name) if full_name.isprintable() else None
    if repository is None or not shown_among(running, [repository]):
        advice = "It was never added here, has been renamed or removed, or is private to another account."
        raise Refusal(404, "No such repository", advice)
    return repository


NamedRepository = Annotated[Repository, Depends(repository_named)]
REPOSITORY_PATH = "/repositories/{owner}/{name}"
