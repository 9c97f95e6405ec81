"""The list of pages. Whatever is added to it is behind the login."""

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exception_handlers import http_exception_handler
from starlette.exceptions import HTTPException

from bot.server.pages import activity, backlog, digest, issues, login, overview, paste, record
from bot.server.pages.logins import Guesses, Logins
from bot.server.pages.password import admin_password
from bot.server.pages.recent_digests import RecentDigests
from bot.server.pages.visits import Refusal, page
from bot.server.running import Running

_PAGES = (overview, activity, record, issues, backlog, digest)


def add_pages(app: FastAPI, running: Running) -> None:
    service, workspace = running.service, running.service.workspace
    app.state.running = running
    app.state.logins = Logins(workspace.database, admin_password(workspace.settings))
    app.state.guesses = Guesses()
    app.state.recent_digests = RecentDigests(workspace)
    app.state.backlogs = backlog.LiveBacklogs(service)
    running.stopped_with_it.append(app.state.backlogs.stop)
    app.state.pastes = paste.Pastes()
    app.exception_handler(404)(_not_found)
    app.add_exception_handler(login.LoginNeeded, login.send_to_login)
    app.exception_handler(Refusal)(_explain)
    app.include_router(login.router)
    app.include_router(paste.router)  # It checks the login itself.
    for module in _PAGES:
        app.include_router(module.router, dependencies=[Depends(login.require_login)])


def _explain(request: Request, refusal: Refusal) -> Response:
    return page(request, "refusal", refusal.status, refusal=refusal)


async def _not_found(request: Request, error: HTTPException) -> Response:
    """A browser gets a page, and a program the usual JSON."""
    if "text/html" not in request.headers.get("accept", ""):
        return await http_exception_handler(request, error)
    return _explain(request, Refusal(404, "No such page", "The address may be mistyped."))
