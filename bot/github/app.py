"""The accounts that fixtrail works as: a GitHub App, whose tokens renew themselves, or whoever a token belongs to."""

import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from github.Auth import AppAuth
from jwt import encode

from bot.github.client import GitHubClient
from bot.github.errors import GitHubError, NoAccess, RateLimited, Unavailable
from bot.github.history.queries import VIEWER
from index.store.repositories import Repository
from signatures.errors import FixtrailError

PERMISSIONS = {"issues": "write", "pull_requests": "read", "contents": "read", "metadata": "read"}
"""All that fixtrail needs. Tokens are narrowed to these, whatever else the App was granted."""
EVENTS = ("issues", "issue_comment", "pull_request", "release", "push", "repository")
"""To subscribe to. GitHub sends the installation events unasked."""
RENEW_BEFORE = timedelta(minutes=5)


class TokenHolder:
    """The account behind one client: a workflow, a person, or an App in one of its installations."""

    def __init__(self, client: GitHubClient) -> None:
        self._client = client

    def client_for(self, repository: Repository, *, for_pulls: bool = False) -> GitHubClient:
        return self._client

    @cached_property
    def login(self) -> str:
        return str(self._client.graphql(VIEWER)["viewer"]["login"])


class GitHubApp:
    def __init__(self, api_url: str, app_id: str | int, private_key: str) -> None:
        self.client = GitHubClient(api_url, _AppTokens(app_id, private_key))
        """Signed as the App itself, for the routes under `/app`."""
        self._installations: dict[tuple[int, bool], GitHubClient] = {}

    def installation(self, installation_id: int, *, for_pulls: bool = False) -> GitHubClient:
        """`for_pulls` may also write on pull requests, if the operator has granted the App that."""
        client = GitHubClient(self.client.api_url, _InstallationTokens(self.client, installation_id, for_pulls))
        return self._installations.setdefault((installation_id, for_pulls), client)

    def client_for(self, repository: Repository, *, for_pulls: bool = False) -> GitHubClient:
        if repository.installation_id is None:
            raise NoAccess(f"the App is not installed on {repository.name}")
        return self.installation(repository.installation_id, for_pulls=for_pulls)

    def quotas(self) -> dict[int, dict[str, int]]:
        """Return what remains of each installation's rate limits."""
        return {key: dict(each.quota) for (key, for_pulls), each in dict(self._installations).items() if not for_pulls}

    @cached_property
    def login(self) -> str:
        """The login that the App's comments appear under."""
        return f"{self.client.get('/app')['slug']}[bot]"


class _AppTokens:
    def __init__(self, app_id: str | int, private_key: str) -> None:
        # Loading a key takes far longer than signing with it, so it is loaded once.
        key = _load_key(private_key)
        self._auth = AppAuth(app_id, sign_func=lambda claims: encode(claims, key, algorithm="RS256"))

    def token(self) -> str:
        return self._auth.create_jwt()

    def discard(self, token: str) -> bool:
        return False


class _InstallationTokens:
    def __init__(self, app: GitHubClient, installation_id: int, for_pulls: bool) -> None:
        self._app, self._for_pulls = app, for_pulls
        self._path = f"/app/installations/{installation_id}/access_tokens"
        self._lock = threading.Lock()
        self._token: str | None = None
        self._renew_at = datetime.now(UTC)

    def token(self) -> str:
        with self._lock:
            if self._token is None or datetime.now(UTC) >= self._renew_at:
                granted = self._request()
                self._token = str(granted["token"])
                self._renew_at = datetime.fromisoformat(granted["expires_at"]) - RENEW_BEFORE
            return self._token

    def discard(self, token: str) -> bool:
        with self._lock:
            if self._token == token:
                self._token = None
        return True

    def _request(self) -> Any:
        if self._for_pulls:
            with suppress(NoAccess):
                return self._request_with(PERMISSIONS | {"pull_requests": "write"})
        return self._request_with(PERMISSIONS)

    def _request_with(self, permissions: dict[str, str]) -> Any:
        try:
            return self._app.send("POST", self._path, {"permissions": permissions})
        except (Unavailable, RateLimited):
            raise
        except GitHubError as error:
            # Otherwise a 404 here would tell the caller that the resource it asked for does not exist.
            raise NoAccess(f"{error}; `fixtrail doctor` checks the App", error.status) from None


def _load_key(pem: str) -> RSAPrivateKey:
    try:
        key = load_pem_private_key(pem.encode(), password=None)
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise FixtrailError("the App's private key is not an RSA key in PEM form; download one from the App's settings")
    return key
