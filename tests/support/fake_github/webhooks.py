"""Signs and sends deliveries, and keeps the log that GitHub offers for redelivery."""

import hashlib
import hmac
import json
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime

import requests

from tests.support.fake_github import payloads

ANSWER_WITHIN_SECONDS = 10


@dataclass(eq=False)
class Delivery:
    event: str
    payload: dict = field(repr=False)
    secret: str = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def action(self) -> str | None:
        return self.payload.get("action")

    @property
    def body(self) -> bytes:
        return json.dumps(self.payload).encode()

    @property
    def headers(self) -> dict[str, str]:
        return {
            "Content-Type": "application/json",
            "X-GitHub-Event": self.event,
            "X-GitHub-Delivery": self.guid,
            "X-Hub-Signature-256": "sha256=" + hmac.new(self.secret.encode(), self.body, hashlib.sha256).hexdigest(),
        }


@dataclass
class Attempt:
    id: int
    delivery: Delivery
    at: datetime
    status: int
    """0 if the receiver was not reached."""
    is_redelivery: bool


class Webhooks:
    """A change made from Python returns once its deliveries are answered. With nowhere to go, they are held."""

    def __init__(self, github):
        self.github = github
        self.url: str | None = None
        self.receiver: Callable[[Delivery], int] | None = None
        """In place of `url`, for a server in the same process. Returns the status."""
        self.deliveries: list[Delivery] = []
        self.held: list[Delivery] = []
        self.attempts: list[Attempt] = []
        self._holding = False
        self._outgoing: deque[Delivery] = deque()
        self._sending = threading.RLock()

    def hold(self) -> None:
        self._holding = True

    def take_held(self) -> list[Delivery]:
        """For the test to `send` or `drop` in any order, any number of times."""
        with self.github.atomically():
            taken, self.held = self.held, []
        return taken

    def release(self) -> None:
        """Stop holding, and send what was held, in order."""
        self._holding = False
        for delivery in self.take_held():
            self.send(delivery)

    def send(self, delivery: Delivery) -> int:
        return self._log(delivery, self.receiver(delivery) if self.receiver else self._post(delivery))

    def drop(self, deliveries: Iterable[Delivery]) -> None:
        """They never arrive, and are listed as failed."""
        for delivery in deliveries:
            self._log(delivery, 0)

    def queue(self, delivery: Delivery) -> None:
        is_held = self._holding or not (self.url or self.receiver)
        (self.held if is_held else self._outgoing).append(delivery)

    def flush(self) -> None:
        with self._sending:
            while self._outgoing:
                self.send(self._outgoing.popleft())

    def about(self, repository, event: str, action: str | None, sender: str | None, **details) -> None:
        installation = repository.installation
        if installation is None or installation.suspended_at or event not in self.github.app.events:
            return
        details["repository"] = payloads.repository(repository)
        details["installation"] = {"id": installation.id, "node_id": f"IN_{installation.id}"}
        self._create(event, action, sender, details)

    def about_installation(self, installation, action: str, *, added=(), removed=()) -> None:
        details = {"installation": payloads.installation(installation), "requester": None}
        if not added and not removed:
            details["repositories"] = [payloads.short_repository(each) for each in installation.repositories]
            self._create("installation", action, "maintainer", details)
            return
        details["repository_selection"] = "selected"
        details["repositories_added"] = [payloads.short_repository(each) for each in added]
        details["repositories_removed"] = [payloads.short_repository(each) for each in removed]
        self._create("installation_repositories", action, "maintainer", details)

    def _create(self, event: str, action: str | None, sender: str | None, details: dict) -> None:
        payload = {"action": action} if action else {}
        payload |= details | {"sender": payloads.account(self.github, sender or "ghost")}
        delivery = Delivery(event, payload, self.github.app.webhook_secret)
        self.deliveries.append(delivery)
        self.queue(delivery)

    def _post(self, delivery: Delivery) -> int:
        with requests.Session() as session:
            session.trust_env = False
            try:
                sent = session.post(self.url, delivery.body, headers=delivery.headers, timeout=ANSWER_WITHIN_SECONDS)
            except requests.RequestException:
                return 0
        return sent.status_code

    def _log(self, delivery: Delivery, status: int) -> int:
        with self.github.atomically():
            is_redelivery = any(attempt.delivery is delivery for attempt in self.attempts)
            now = self.github.clock.now()
            self.attempts.append(Attempt(self.github.next_id(), delivery, now, status, is_redelivery))
        return status
