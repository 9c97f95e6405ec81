"""Webhook deliveries, each stored together with the job that will handle it."""

import logging
import sqlite3
import threading
from dataclasses import asdict, fields
from datetime import datetime
from functools import cached_property
from pathlib import Path

import sqlalchemy as sa

from bot.jobs.delivery import Delivery
from bot.jobs.inbox import Inbox
from bot.jobs.store import JobStore, new_job
from bot.store.tables.jobs import deliveries, jobs
from index.store.database import Database

DELIVERY_TASK = "delivery"
STORAGE_ERRORS = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError)
FLUSH_SIZE = 50
_KNOWN = sa.select(deliveries.c.guid).where(deliveries.c.guid == sa.bindparam("guid"))
logger = logging.getLogger(__name__)


class DeliveryStore:
    def __init__(self, database: Database, job_store: JobStore) -> None:
        self._database = database
        self._jobs = job_store
        self._insert = database.insert(deliveries).on_conflict_do_nothing().returning(deliveries.c.guid)
        self._flushing = threading.Lock()

    def receive(self, delivery: Delivery) -> bool:
        """Store a delivery without waiting for other writers, and then call `flush`. False for a repeat."""
        if self._inbox is None:
            return self.add(delivery)
        return not self.has(delivery.guid) and self._inbox.put(delivery)

    def flush(self) -> None:
        """Turn what was received into jobs. What cannot be moved now stays for the next call."""
        try:
            # One thread at a time does it for all, and looks again after letting go.
            while self._inbox and self._inbox.count() and self._flushing.acquire(blocking=False):
                try:
                    waiting = self._inbox.oldest(FLUSH_SIZE)
                    self.add(*waiting)
                    self._inbox.remove(waiting)
                finally:
                    self._flushing.release()
        except STORAGE_ERRORS as error:
            logger.error("stored deliveries could not be queued yet: %s", str(error).partition("\n")[0])

    def in_inbox(self) -> int:
        return self._inbox.count() if self._inbox else 0

    def add(self, *incoming: Delivery) -> bool:
        """False if all are repeats."""
        with self._database.write() as connection:
            fresh = [each for each in incoming if connection.execute(self._insert, asdict(each)).first()]
            if not fresh:
                return False
            rows = [new_job(DELIVERY_TASK, each.github_repository, each.number, each.guid) for each in fresh]
            connection.execute(jobs.insert(), rows)
        self._jobs.changed.set()
        return True

    def has(self, guid: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(_KNOWN, {"guid": guid}) is not None

    def unhandled(self, guid: str) -> Delivery | None:
        query = sa.select(*(deliveries.c[column.name] for column in fields(Delivery)))
        query = query.where(deliveries.c.guid == guid, deliveries.c.payload.is_not(None))
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return Delivery(*row) if row else None

    def mark_handled(self, guid: str) -> None:
        self._drop_payloads(deliveries.c.guid == guid)

    def purge(
        self, github_repository: int, number: int | None = None, comment_id: int | None = None, *, sparing: str = ""
    ) -> None:
        """Drop the waiting payloads that hold deleted text, except the one whose handling is not over."""
        conditions = [deliveries.c.github_repository == github_repository, deliveries.c.guid != sparing]
        if number is not None:
            conditions.append(deliveries.c.number == number)
        if comment_id is not None:
            conditions.append(deliveries.c.comment_id == comment_id)
        self._drop_payloads(*conditions)

    def prune(self, before: datetime) -> None:
        """Remove old deliveries, except those whose job may still run."""
        owed = sa.select(jobs.c.argument).where(jobs.c.task == DELIVERY_TASK, jobs.c.state != "done")
        old = deliveries.delete().where(deliveries.c.received_at < before, deliveries.c.guid.not_in(owed))
        with self._database.write() as connection:
            connection.execute(old)

    @cached_property
    def _inbox(self) -> Inbox | None:
        """PostgreSQL lets writers work side by side, and needs none."""
        database = self._database
        return Inbox(Path(str(database.url.database)).with_name("inbox.db")) if database.is_sqlite else None

    def _drop_payloads(self, *conditions: sa.ColumnElement[bool]) -> None:
        with self._database.write() as connection:
            connection.execute(deliveries.update().where(*conditions).values(payload=None))
