"""Webhook deliveries, each stored together with the job that will handle it."""

from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime

import sqlalchemy as sa

from bot.jobs.store import JobStore, new_job
from index.store.database import Database
from index.store.tables.jobs import deliveries, jobs

DELIVERY_TASK = "delivery"


@dataclass(frozen=True, slots=True)
class Delivery:
    guid: str
    event: str
    payload: bytes
    """The JSON, as it came."""
    github_repository: int | None = None
    number: int = 0
    comment_id: int | None = None
    received_at: datetime = field(default_factory=lambda: datetime.now(UTC))


class DeliveryStore:
    def __init__(self, database: Database, job_store: JobStore) -> None:
        self._database = database
        self._jobs = job_store
        self._insert = database.insert(deliveries).on_conflict_do_nothing().returning(deliveries.c.guid)

    def add(self, delivery: Delivery) -> bool:
        """False for a repeat."""
        with self._database.write() as connection:
            if connection.execute(self._insert, asdict(delivery)).first() is None:
                return False
            job = new_job(DELIVERY_TASK, delivery.github_repository, delivery.number, delivery.guid)
            connection.execute(jobs.insert(), job)
        self._jobs.changed.set()
        return True

    def has(self, guid: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(sa.select(deliveries.c.guid).where(deliveries.c.guid == guid)) is not None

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
        old = deliveries.delete().where(deliveries.c.received_at < before, deliveries.c.payload.is_(None))
        with self._database.write() as connection:
            connection.execute(old)

    def _drop_payloads(self, *conditions: sa.ColumnElement[bool]) -> None:
        with self._database.write() as connection:
            connection.execute(deliveries.update().where(*conditions).values(payload=None))
