"""The GitHub App, its installations, and who a request comes from."""

import base64
import functools
import secrets
import time
from dataclasses import dataclass, field
from datetime import datetime

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.fake_github.changes import change
from tests.support.fake_github.http import Refusal

PERMISSIONS = {"issues": "write", "pull_requests": "read", "contents": "read", "metadata": "read"}
EVENTS = ["issues", "issue_comment", "pull_request", "release", "create", "delete", "push", "repository"]
LONGEST_JWT_SECONDS = 600


@functools.cache
def _key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


@dataclass(eq=False)
class Installation:
    github: object = field(repr=False)
    id: int
    owner: str
    permissions: dict[str, str]
    repositories: list = field(default_factory=list, repr=False)
    suspended_at: datetime | None = None

    @change
    def suspend(self):
        self.suspended_at = self.github.clock.now()
        self.github.webhooks.about_installation(self, "suspend")

    @change
    def unsuspend(self):
        self.suspended_at = None
        self.github.webhooks.about_installation(self, "unsuspend")

    @change
    def accept_permissions(self):
        self.permissions = dict(self.github.app.permissions)
        self.github.webhooks.about_installation(self, "new_permissions_accepted")

    @change
    def delete(self):
        self.github.webhooks.about_installation(self, "deleted")
        del self.github.app.installations[self.id]
        for repository in self.repositories:
            repository.installation = None


@dataclass
class Caller:
    login: str = ""
    """Empty without credentials."""
    is_jwt: bool = False
    installation: Installation | None = None
    permissions: dict[str, str] = field(default_factory=dict)
    expires: float = float("inf")

    def can_see(self, repository) -> bool:
        if self.installation:
            return not repository.private or repository.installation is self.installation
        return not repository.private or self.login in repository.roles or self.login.endswith("[bot]")

    def may(self, permission: str, level: str, repository) -> bool:
        if self.installation and repository.installation is not self.installation:
            return level == "read"
        if level == "read" and not self.login:
            return True
        return self.permissions.get(permission) in (level, "write")


class App:
    def __init__(self, github):
        self.github = github
        self.id = 4242
        self.client_id = "Iv1.fake4242"
        self.slug = "fixtrail"
        self.owner = "acme"
        self.permissions = dict(PERMISSIONS)
        self.events = list(EVENTS)
        self.webhook_secret = "a-webhook-secret-for-tests"
        self.installations: dict[int, Installation] = {}
        self.token_seconds = 3600
        self.tokens: dict[str, Caller] = {}
        self.manifests: dict[str, dict] = {}
        """Submitted manifests, by the code that converts each."""

    @property
    def login(self) -> str:
        return f"{self.slug}[bot]"

    @property
    def private_key(self) -> str:
        layout = serialization.PrivateFormat.TraditionalOpenSSL
        return _key().private_bytes(serialization.Encoding.PEM, layout, serialization.NoEncryption()).decode()

    def expire_tokens(self) -> None:
        """Every installation token so far stops working, before its stated time."""
        for caller in self.tokens.values():
            if caller.installation:
                caller.expires = 0

    def issue_token(self, caller: Caller) -> str:
        token = f"{'ghs' if caller.installation else 'ghp'}_{secrets.token_hex(18)}"
        self.tokens[token] = caller
        return token

    def identify(self, authorization: str) -> Caller:
        scheme, _, credential = authorization.partition(" ")
        if scheme.lower() == "basic":
            credential = base64.b64decode(credential).decode().partition(":")[2]
        if not credential:
            return Caller()
        if credential.count(".") == 2:
            self._check_jwt(credential)
            return Caller(self.login, is_jwt=True)
        caller = self.tokens.get(credential)
        is_uninstalled = caller and caller.installation and caller.installation.id not in self.installations
        if caller is None or is_uninstalled or caller.expires < time.time():
            raise Refusal(401, "Bad credentials")
        if caller.installation and caller.installation.suspended_at:
            raise Refusal(403, "This installation has been suspended")
        return caller

    def _check_jwt(self, token: str) -> None:
        try:
            claims = jwt.decode(token, _key().public_key(), ["RS256"], options={"require": ["exp", "iat", "iss"]})
        except jwt.InvalidTokenError:
            raise Refusal(401, "A JSON web token could not be decoded") from None
        if str(claims["iss"]) not in (str(self.id), self.client_id):
            raise Refusal(404, "Integration not found")
        if claims["exp"] > time.time() + LONGEST_JWT_SECONDS:
            raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")
