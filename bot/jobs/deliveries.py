"""Webhook deliveries, kept from before they are answered until they are handled."""

import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime

import sqlalchemy as sa

from bot.store.tables.jobs import deliveries
from index.store.database import Database

DELIVERY_TASK = "delivery"
STORAGE_ERRORS = (sa.exc.DBAPIError, sa.exc.TimeoutError, sqlite3.Error, OSError)
_KNOWN = sa.select(deliveries.c.guid).where(deliveries.c.guid == sa.bindparam("guid"))


@dataclass(frozen=True, slots=True)
class Delivery:
    """One webhook delivery, and the repository, thread and comment that it is about."""

    guid: str
    event: str
    payload: bytes
    """The JSON, as it came."""
    github_repository: int | None = None
    number: int = 0
    comment_id: int | None = None
    received_at: datetime = field(default_factory=lambda: datetime.now(UTC))


class DeliveryStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._insert = database.insert(deliveries).on_conflict_do_nothing().returning(deliveries.c.guid)

    def add(self, connection: sa.Connection, incoming: Sequence[Delivery]) -> list[Delivery]:
        """Store the new deliveries in the caller's transaction, and return them. Repeats are left out."""
        by_guid = {each.guid: each for each in reversed(incoming)}
        stored = set(connection.scalars(self._insert, [asdict(each) for each in by_guid.values()]))
        return [each for each in incoming if each.guid in stored and by_guid[each.guid] is each]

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
        """Erase the stored payloads that hold deleted text, except that of the delivery `sparing`."""
        conditions = [deliveries.c.github_repository == github_repository, deliveries.c.guid != sparing]
        if number is not None:
            conditions.append(deliveries.c.number == number)
        if comment_id is not None:
            conditions.append(deliveries.c.comment_id == comment_id)
        self._drop_payloads(*conditions)

    def prune(self, before: datetime, sparing: sa.Select[str]) -> None:
        old = deliveries.delete().where(deliveries.c.received_at < before, deliveries.c.guid.not_in(sparing))
        with self._database.write() as connection:
            connection.execute(old)

    def _drop_payloads(self, *conditions: sa.ColumnElement[bool]) -> None:
        with self._database.write() as connection:
            connection.execute(deliveries.update().where(*conditions).values(payload=None))
