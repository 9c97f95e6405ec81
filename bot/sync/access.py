"""For the command line: finds credentials that can read a repository, and registers it as GitHub names it."""

import os
from contextlib import suppress

from bot.github.client import GitHubClient
from bot.github.credentials import configured_app
from bot.github.errors import GitHubError, NotFound
from bot.github.history.reader import Identity, identify
from bot.github.reads import installed_repository
from bot.settings.operator import OperatorSettings
from bot.sync.mirror import github_git_url
from bot.workspace import Workspace
from index.store.repositories import Repository, check_name
from signatures.errors import FixtrailError

TOKEN_VARIABLES = ("GITHUB_TOKEN", "GH_TOKEN")
_ANY_TOKEN = "set GITHUB_TOKEN. For a public repository any token will do, such as the one that `gh auth token` prints"


def client_for(settings: OperatorSettings, name: str) -> GitHubClient:
    """Return a client for the repository: the App's if it is installed there, else one with the environment's token."""
    check_name(name)
    app = configured_app(settings)
    if app and (installed := installed_repository(app, name)):
        return app.installation(installed.installation_id)
    for variable in TOKEN_VARIABLES:
        if token := os.environ.get(variable, "").strip():
            return _with_token(settings, variable, token)
    if app:
        raise FixtrailError(f"the App is not installed on {name}: install it there, or {_ANY_TOKEN}")
    raise FixtrailError(f"GitHub shows its history only to those who sign in, so {_ANY_TOKEN}")


def register(workspace: Workspace, client: GitHubClient, name: str) -> Repository:
    """Register a repository under its current name on GitHub. Options given with `fixtrail add` are kept."""
    repositories, found = workspace.repositories, identify(client, name)
    known = _stored_as(workspace, found, name)
    git = known.git if known else None
    if known is None or git in (None, github_git_url(workspace.settings, known.name)):
        git = github_git_url(workspace.settings, found.name)
    if known and known.name != found.name:
        repositories.rename(known.id, found.name)
    return repositories.add(found.name, github_id=found.github_id, git=git, is_public=found.is_public)


def _stored_as(workspace: Workspace, found: Identity, typed_name: str) -> Repository | None:
    repositories = workspace.repositories
    namesake = repositories.find(found.name)
    known = repositories.by_github_id(found.github_id) or namesake or repositories.find(typed_name)
    if known and (known.github_id not in (None, found.github_id) or namesake not in (None, known)):
        raise FixtrailError(
            f"another repository's history is stored as {(namesake or known).name}, and the two must not mix; "
            "sync that one under its present name first, or use another FIXTRAIL_HOME"
        )
    return known


def _with_token(settings: OperatorSettings, variable: str, token: str) -> GitHubClient:
    if not (token.isascii() and token.isprintable()):
        raise FixtrailError(f"{variable} holds characters that no token has")
    client = GitHubClient.with_token(settings.github_api_url, token)
    try:
        with suppress(NotFound):  # from an Enterprise Server that has no rate limits
            client.get("/rate_limit")
    except GitHubError as error:
        if error.status == 401:
            raise FixtrailError(f"GitHub refused the token in {variable}: it is mistyped, expired or revoked") from None
        raise
    return client
