"""Logging in and out, and the check that stands before every other page."""

import logging
import math
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from bot.server.pages.logins import LIFETIME, Guesses, Logins
from bot.server.pages.visits import COOKIE, cookie_of, go_to, is_own_path, page, read_form

router = APIRouter()
logger = logging.getLogger(__name__)


class LoginNeeded(Exception):
    pass


def require_login(request: Request) -> None:
    if not _logins(request).admits(cookie_of(request)):
        raise LoginNeeded
    request.state.is_logged_in = True


def send_to_login(request: Request, _: Exception) -> Response:
    wanted = "?".join(filter(None, [quote(request.scope["path"]), request.url.query]))
    is_worth_keeping = request.method == "GET" and wanted != "/"
    return go_to(f"/login?{urlencode({'next': wanted})}" if is_worth_keeping else "/login")


@router.get("/login")
def show_login(request: Request, next: str = "/") -> Response:
    return page(request, "login", next=next, mistake=None)


@router.post("/login")
async def log_in(request: Request) -> Response:
    form = await read_form(request, needs_token=False)
    target, address = form.get("next", "/"), request.client.host if request.client else ""
    guesses: Guesses = request.app.state.guesses
    if wait := guesses.take(address):
        mistake = f"Too many wrong passwords. Try again in {math.ceil(wait / 60)} min."
        refusal = page(request, "login", 429, next=target, mistake=mistake)
        refusal.headers["Retry-After"] = str(math.ceil(wait))
        return refusal
    cookie = await run_in_threadpool(_logins(request).log_in, form.get("password", ""))
    if cookie is None:
        logger.warning("a wrong password for the pages came from %r", address)
        return page(request, "login", 403, next=target, mistake="That is not the password.")
    guesses.forget(address)
    response = go_to(target if is_own_path(target) else "/")
    # Behind a proxy, only the browser knows that it came by HTTPS.
    is_secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https://")
    response.set_cookie(COOKIE, cookie, int(LIFETIME.total_seconds()), httponly=True, samesite="lax", secure=is_secure)
    return response


@router.post("/logout")
async def log_out(request: Request) -> Response:
    if cookie := cookie_of(request):
        await read_form(request, needs_token=False)  # An old tab's token is that of an earlier login.
        await run_in_threadpool(_logins(request).log_out, cookie)
    response = go_to("/login")
    if cookie:
        response.delete_cookie(COOKIE)
    return response


def _logins(request: Request) -> Logins:
    logins: Logins = request.app.state.logins
    return logins
