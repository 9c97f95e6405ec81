"""The set-up pages: choose, review, and come back from GitHub. They run no script and load nothing."""

import json
from urllib.parse import urlsplit

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from bot.github.errors import GitHubError, NotFound
from bot.render.html.rendering import render_page
from bot.server.setup.flow import Setup
from bot.server.setup.manifest import Choices, is_local, manifest_for, registration_url
from bot.settings.app_files import StoredAppError

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'",
    # The address holds the token, and the next page is GitHub's.
    "Referrer-Policy": "strict-origin",
    "X-Content-Type-Options": "nosniff",
}


def setup_routes(setup: Setup) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/setup")
    def choose(request: Request, token: str = "") -> HTMLResponse:
        if not setup.admits(token):
            return _page("closed", 403)
        seen_at = str(request.base_url).rstrip("/")
        usual = Choices("" if is_local(seen_at) else seen_at, "", setup.settings.default_mode)
        return _form(setup, setup.last_choices or usual, {})

    @router.post("/setup")
    async def review(request: Request, token: str = "") -> HTMLResponse:
        if not setup.admits(token):
            return _page("closed", 403)
        form = await request.form()
        choices = Choices.as_typed(*(str(form.get(name, "")) for name in ("address", "organization", "mode")))
        return await run_in_threadpool(_review, setup, choices, request)

    @router.get("/setup/done")
    def finish(state: str = "", code: str = "") -> HTMLResponse:
        return _finish(setup, state, code)

    return router


def _form(setup: Setup, choices: Choices, mistakes: dict[str, str]) -> HTMLResponse:
    return _page("choose", 422 if mistakes else 200, choices=choices, mistakes=mistakes, link=setup.link())


def _review(setup: Setup, choices: Choices, request: Request) -> HTMLResponse:
    if mistakes := choices.mistakes(setup.settings):
        return _form(setup, choices, mistakes)
    try:
        attempt = setup.begin(choices)
    except StoredAppError as error:
        return _page("failed", 500, cause="storage", error=error)
    manifest = manifest_for(choices, f"{_browser_address(request, choices)}/setup/done")
    action = registration_url(setup.settings, choices, attempt.state)
    return _page("review", choices=choices, manifest=json.dumps(manifest), action=action, link=setup.link())


def _finish(setup: Setup, state: str, code: str) -> HTMLResponse:
    try:
        finished = setup.finish(state, code)
    except NotFound:
        return _page("failed", 400, cause="code", link=setup.link())
    except GitHubError as error:
        return _page("failed", 502, cause="github", error=error)
    except StoredAppError as error:
        return _page("failed", 500, cause="storage", error=error)
    if finished is None:
        return _page("closed", 403)
    return _page("done", app=finished[0], choices=finished[1], settings=setup.settings)


def _browser_address(request: Request, choices: Choices) -> str:
    """The browser comes back the way it came, which may be localhost. Behind a proxy we cannot see its scheme."""
    if request.url.netloc == urlsplit(choices.address).netloc:
        return choices.address
    return str(request.base_url).rstrip("/")


def _page(name: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(render_page(f"server/setup/templates/{name}.html.j2", **values), status, _HEADERS)
