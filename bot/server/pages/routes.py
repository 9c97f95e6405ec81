"""The list of pages. Whatever is added to it is behind the login."""

from fastapi import Depends, FastAPI, Request, Response

from bot.runtime.service import Service
from bot.server.pages import activity, digest, login, overview, paste
from bot.server.pages.logins import Guesses, Logins
from bot.server.pages.password import admin_password
from bot.server.pages.recent_digests import RecentDigests
from bot.server.pages.visits import Refusal, page

_PAGES = (overview, activity, digest, paste)


def add_pages(app: FastAPI, service: Service) -> None:
    workspace = service.workspace
    app.state.service = service
    app.state.logins = Logins(workspace.database, admin_password(workspace.settings))
    app.state.guesses = Guesses()
    app.state.recent_digests = RecentDigests(workspace)
    app.add_exception_handler(login.LoginNeeded, login.send_to_login)
    app.exception_handler(Refusal)(_explain)
    app.include_router(login.router)
    for module in _PAGES:
        app.include_router(module.router, dependencies=[Depends(login.require_login)])


def _explain(request: Request, refusal: Refusal) -> Response:
    return page(request, "refusal", refusal.status, refusal=refusal)
