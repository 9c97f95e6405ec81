"""Where a delivery waits for SQLite's one write lock, which an import or an uninstalling can hold for seconds."""

import sqlite3
import threading
import weakref
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from bot.jobs.delivery import Delivery
from index.store.engines import BUSY_TIMEOUT_SECONDS

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS inbox (
        guid TEXT UNIQUE, event TEXT, payload BLOB, github_repository INT, number INT, comment_id INT, received_at TEXT
    )
"""


class Inbox:
    """A database file of its own. Each write is one statement, so its lock is never held while Python runs."""

    def __init__(self, file: Path) -> None:
        file.touch(mode=0o600)
        # Checkpoints are left to the other connection, for which no answer waits.
        self._putting = _connect(file, "synchronous = FULL", "wal_autocheckpoint = 0")
        # A removal that a power cut undoes only repeats a delivery.
        self._taking = _connect(file, "synchronous = NORMAL")
        self._putting.execute(_SCHEMA)
        self._put_lock, self._take_lock = threading.Lock(), threading.Lock()
        for connection in (self._putting, self._taking):
            weakref.finalize(self, connection.close).atexit = False

    def put(self, delivery: Delivery) -> bool:
        """False for a repeat."""
        about = delivery.github_repository, delivery.number, delivery.comment_id, delivery.received_at.isoformat()
        row = delivery.guid, delivery.event, delivery.payload, *about
        with self._put_lock:
            return self._putting.execute("INSERT OR IGNORE INTO inbox VALUES (?, ?, ?, ?, ?, ?, ?)", row).rowcount == 1

    def oldest(self, limit: int) -> list[Delivery]:
        with self._take_lock:
            rows = self._taking.execute("SELECT * FROM inbox ORDER BY rowid LIMIT ?", [limit]).fetchall()
        return [
            Delivery(row[0], row[1], row[2], row[3], row[4], row[5], datetime.fromisoformat(row[6])) for row in rows
        ]

    def remove(self, taken: Sequence[Delivery]) -> None:
        guids = [delivery.guid for delivery in taken]
        with self._take_lock:
            self._taking.execute(f"DELETE FROM inbox WHERE guid IN ({', '.join('?' * len(guids))})", guids)

    def count(self) -> int:
        with self._take_lock:
            return int(self._taking.execute("SELECT count(*) FROM inbox").fetchall()[0][0])


def _connect(file: Path, *settings: str) -> sqlite3.Connection:
    connection = sqlite3.connect(file, BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False)
    for setting in ("journal_mode = WAL", "secure_delete = ON", *settings):
        connection.execute(f"PRAGMA {setting}")
    return connection
