"""Who is logged in, and who has guessed wrong too often."""

import hmac
import secrets
import threading
import time
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from bot.store.tables.logins import logins
from index.store.database import Database

LIFETIME = timedelta(days=7)
MAX_GUESSES = 10
GUESSING_SECONDS = 900
_REMEMBERED_ADDRESSES = 10_000


class Logins:
    """Kept in the database, so that a login holds on every machine, and logging out really ends it."""

    def __init__(self, database: Database, password: str) -> None:
        self._database = database
        self._password = password.encode(errors="replace")

    def log_in(self, password: str) -> str | None:
        """The new cookie, if the password is right."""
        if not hmac.compare_digest(password.strip().encode(errors="replace"), self._password):
            return None
        cookie, now = secrets.token_urlsafe(32), datetime.now(UTC)
        with self._database.write() as connection:
            connection.execute(logins.delete().where(logins.c.expires_at <= now))
            connection.execute(logins.insert().values(cookie_digest=self._digest(cookie), expires_at=now + LIFETIME))
        return cookie

    def admits(self, cookie: str) -> bool:
        if not cookie:
            return False
        current = (logins.c.cookie_digest == self._digest(cookie), logins.c.expires_at > datetime.now(UTC))
        with self._database.read() as connection:
            return connection.scalar(sa.select(logins.c.expires_at).where(*current)) is not None

    def log_out(self, cookie: str) -> None:
        with self._database.write() as connection:
            connection.execute(logins.delete().where(logins.c.cookie_digest == self._digest(cookie)))

    def _digest(self, cookie: str) -> str:
        return hmac.new(self._password, cookie.encode(errors="replace"), "sha256").hexdigest()


def form_token(cookie: str) -> str:
    """Only a page of this login can know it, and it reveals neither the cookie nor the password."""
    return hmac.new(cookie.encode(errors="replace"), b"form", "sha256").hexdigest()


class Guesses:
    """Counted for each address, so that a stranger's guessing does not lock the operator out."""

    def __init__(self) -> None:
        self._times: dict[str, list[float]] = {}
        self._lock = threading.Lock()

    def take(self, address: str) -> float:
        """Count a try before it is judged, so that parallel ones count too. Returns the seconds to wait, or 0."""
        now = time.monotonic()
        with self._lock:
            recent = [when for when in self._times.pop(address, []) if now - when < GUESSING_SECONDS]
            self._times[address] = recent
            if len(self._times) > _REMEMBERED_ADDRESSES:
                del self._times[next(iter(self._times))]
            if len(recent) >= MAX_GUESSES:
                return recent[0] + GUESSING_SECONDS - now
            recent.append(now)
            return 0

    def forget(self, address: str) -> None:
        with self._lock:
            self._times.pop(address, None)
