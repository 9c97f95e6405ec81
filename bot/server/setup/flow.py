"""GitHub's manifest flow, from the one-time link to a stored and working App."""

import hmac
import logging
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass

from bot.github.registration import NewApp, Registration, convert_manifest
from bot.server.setup.manifest import Choices
from bot.settings.app_files import prepare_folder, store_app
from bot.settings.operator import OperatorSettings

REMEMBERED_ATTEMPTS = 20
logger = logging.getLogger(__name__)


@dataclass
class Attempt:
    """One trip to GitHub and back."""

    state: str
    choices: Choices
    app: NewApp | None = None


class Setup:
    """Once the App is stored, `settings` holds it too, and `on_registered` is called to put it to work."""

    def __init__(self, settings: OperatorSettings, on_registered: Callable[[], None]) -> None:
        self.settings = settings
        self._on_registered = on_registered
        self._token = secrets.token_urlsafe(24)
        self._attempts: list[Attempt] = []
        self._is_finished = False
        self._lock = threading.Lock()

    def link(self, server: str = "") -> str:
        """It works until an App is registered or the server stops."""
        return f"{server}/setup?token={self._token}"

    def admits(self, token: str) -> bool:
        return not self._is_finished and _is_same(token, self._token)

    @property
    def last_choices(self) -> Choices | None:
        return self._attempts[0].choices if self._attempts else None

    def begin(self, choices: Choices) -> Attempt:
        prepare_folder(self.settings.home)
        attempt = Attempt(secrets.token_urlsafe(24), choices)
        with self._lock:
            if not self._is_finished:
                self._attempts = [attempt, *self._attempts][:REMEMBERED_ATTEMPTS]
        return attempt

    def finish(self, state: str, code: str) -> tuple[Registration, Choices] | None:
        """None for a state that we did not give out. It may be repeated, also after it has failed."""
        with self._lock:
            attempt = next((each for each in self._attempts if _is_same(state, each.state)), None)
            if attempt is None:
                return None
            # Kept, so that a full disk does not cost the only copy of the key.
            attempt.app = attempt.app or convert_manifest(self.settings.github_api_url, code)
            if not self._is_finished:
                self._store(attempt.app, attempt.choices)
                self._is_finished, self._attempts = True, [attempt]
                logger.info("registered the GitHub App %s", attempt.app.registration.slug)
                self._on_registered()
            return attempt.app.registration, attempt.choices

    def _store(self, app: NewApp, choices: Choices) -> None:
        values = {
            "app_id": str(app.registration.id),
            "webhook_secret": app.webhook_secret,
            "github_api_url": self.settings.github_api_url,
            "default_mode": choices.mode,
        }
        store_app(self.settings.home, app.private_key, values)
        self.settings.adopt_stored_app()


def _is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())
