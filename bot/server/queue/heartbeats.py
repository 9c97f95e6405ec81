"""Tracks which workers are alive, so that a dead worker's jobs can be taken over."""

import time
import uuid
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from bot.store.tables.jobs import workers
from index.store.database import Database

MISSED_BEATS = 6


class Heartbeat:
    """This worker's heartbeat: a database row for other machines, and a file lock for this one."""

    def __init__(self, database: Database, folder: Path, seconds: float) -> None:
        self.worker_id = uuid.uuid4().hex
        self._database = database
        self._folder = folder
        self._patience = timedelta(seconds=seconds * MISSED_BEATS)
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._lock_file(self.worker_id), thread_local=False)
        self._lock.acquire()
        self.beat()

    def beat(self) -> None:
        now = datetime.now(UTC)
        insert = self._database.insert(workers).values(id=self.worker_id, seen_at=now)
        with self._database.write() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"seen_at": now}))
        self._last_beat = time.monotonic()

    @property
    def is_fresh(self) -> bool:
        """Whether the last heartbeat is recent enough for other workers to consider this one alive."""
        return time.monotonic() - self._last_beat < self._patience.total_seconds()

    def dead_among(self, worker_ids: Iterable[str]) -> set[str]:
        with self._database.write() as connection:
            died_here = [file.stem for file in self._folder.glob("*.lock") if _remove_if_unlocked(file)]
            is_silent = workers.c.seen_at < datetime.now(UTC) - self._patience
            connection.execute(workers.delete().where(sa.or_(is_silent, workers.c.id.in_(died_here))))
            living = set(connection.scalars(sa.select(workers.c.id)))
        return set(worker_ids) - living - {self.worker_id}

    def stop(self) -> None:
        with self._database.write() as connection:
            connection.execute(workers.delete().where(workers.c.id == self.worker_id))
        self._lock.release()
        self._lock_file(self.worker_id).unlink(missing_ok=True)

    def _lock_file(self, worker_id: str) -> Path:
        return self._folder / f"{worker_id}.lock"


def living_workers(database: Database, heartbeat_seconds: float) -> int:
    since = datetime.now(UTC) - timedelta(seconds=heartbeat_seconds * MISSED_BEATS)
    with database.read() as connection:
        return connection.scalar(sa.select(sa.func.count()).where(workers.c.seen_at >= since)) or 0


def _remove_if_unlocked(file: Path) -> bool:
    try:
        with FileLock(file, blocking=False):
            file.unlink(missing_ok=True)
    except Timeout:
        return False
    return True
