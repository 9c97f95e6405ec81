"""Checks of the GitHub App: its credentials, its permissions and where it is installed."""

import os
from collections.abc import Iterator, Mapping

from bot.cli.doctor.result import Result, sentence
from bot.cli.doctor.webhook import check_webhook
from bot.github.app import EVENTS, PERMISSIONS, GitHubApp
from bot.github.credentials import configured_app
from bot.github.errors import GitHubError
from bot.github.registration import Grant, Registration, read_grants, read_registration
from bot.settings.operator import OperatorSettings
from signatures.errors import FixtrailError

_LEVELS = ("none", "read", "write", "admin")
_SET_UP = (
    "Run `fixtrail serve` and open the link that it prints. For an App that you already have, set FIXTRAIL_APP_ID, "
    "FIXTRAIL_PRIVATE_KEY_FILE and FIXTRAIL_WEBHOOK_SECRET."
)
_SET_BOTH = "FIXTRAIL_APP_ID and FIXTRAIL_PRIVATE_KEY_FILE take the id and a private key from the App's settings page."


def check_app(settings: OperatorSettings) -> Iterator[Result]:
    try:
        app = configured_app(settings)
        if app is None:
            yield Result("credentials", "problem", "No GitHub App is set up, which only the server needs.", _SET_UP)
            return
        registration = read_registration(app)
    except FixtrailError as error:
        yield Result("credentials", "problem", sentence(error), _mend_credentials(error))
        return
    yield _check_key_file(settings, registration)
    try:
        yield from _check_on_github(settings, app, registration)
    except GitHubError as error:
        yield Result("github", "problem", sentence(error), "Some checks were not made. Run this again in a while.")


def _check_on_github(settings: OperatorSettings, app: GitHubApp, registration: Registration) -> Iterator[Result]:
    page = settings.github_url + registration.settings_path
    yield from _check_permissions(registration, f"{page}/permissions")
    yield from check_webhook(settings, app, page)
    grants = read_grants(app)
    if not grants:
        mend = f"Choose repositories at {registration.page}/installations/new"
        yield Result("installation", "problem", "The App is not installed anywhere.", mend)
    for grant in grants:
        yield _check_grant(settings, grant, registration.owner)


def _mend_credentials(error: FixtrailError) -> str:
    if not isinstance(error, GitHubError):
        return _SET_BOTH
    if "claim" in str(error):
        return "Set this machine's clock: GitHub refuses a signature from the wrong time."
    if error.status in (401, 404):
        return f"The id and the key must belong to one App, at FIXTRAIL_GITHUB_API_URL. {_SET_BOTH}"
    return "Check this machine's network and FIXTRAIL_GITHUB_API_URL, which for Enterprise Server ends in /api/v3."


def _check_key_file(settings: OperatorSettings, registration: Registration) -> Result:
    detail, key = f"GitHub knows this server as the App {registration.slug}.", settings.private_key_file
    if key and os.name == "posix" and key.expanduser().stat().st_mode & 0o077:
        return Result("credentials", "warning", f"{detail} Other users can read its key.", f"Run `chmod 600 {key}`.")
    return Result("credentials", "ok", detail)


def _check_permissions(registration: Registration, page: str) -> Iterator[Result]:
    if lacking := _beyond(PERMISSIONS, registration.permissions):
        yield Result("permissions", "problem", f"The App lacks {lacking}.", f"Grant that at {page}")
    elif spare := _beyond(registration.permissions, PERMISSIONS):
        yield Result("permissions", "warning", f"The App has no use for {spare}.", f"Take that away at {page}")
    else:
        yield Result("permissions", "ok", "All that fixtrail needs, and no more.")
    if unheard := ", ".join(event for event in EVENTS if event not in registration.events):
        yield Result("events", "problem", f"The App is not subscribed to {unheard}.", f"Subscribe at {page}")


def _check_grant(settings: OperatorSettings, grant: Grant, app_owner: str | None) -> Result:
    if not settings.allows_owner(grant.owner, app_owner):
        mend = "If it should be served, list it in FIXTRAIL_ALLOWED_OWNERS, with every other account to serve."
        return Result("installation", "warning", f"{grant.owner} installed the App, and is ignored.", mend)
    if grant.is_suspended:
        return Result("installation", "problem", f"{grant.owner} suspended the App.", f"Unsuspend it at {grant.page}")
    if lacking := _beyond(PERMISSIONS, grant.permissions):
        mend = f"Once the App asks for it, an owner accepts at {grant.page}"
        return Result("installation", "problem", f"{grant.owner} has not granted {lacking}.", mend)
    return Result("installation", "ok", f"Installed for {grant.owner}.")


def _beyond(permissions: Mapping[str, str], limits: Mapping[str, str]) -> str:
    """Those of the permissions that the limits do not cover, in words."""
    return ", ".join(
        f"{level} access to {name.replace('_', ' ')}"
        for name, level in permissions.items()
        if _LEVELS.index(level) > _LEVELS.index(limits.get(name, "none"))
    )
