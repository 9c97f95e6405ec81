"""Keeps the tables that only gain rows from growing for ever."""

from datetime import UTC, datetime, timedelta

from bot.runtime.service import Service
from bot.store.tables.commands import commands
from bot.store.tables.digests import digests
from bot.store.tables.installations import asked_rights
from bot.store.tables.outbox import audit_trail

_DAYS_KEPT = (
    (commands.c.given_at, 90),
    (asked_rights.c.asked_at, 90),
    (audit_trail.c.created_at, 730),
    (digests.c.week_end, 730),
)


def prune_records(service: Service) -> None:
    now = datetime.now(UTC)
    for column, days in _DAYS_KEPT:
        with service.workspace.database.write() as connection:
            connection.execute(column.table.delete().where(column < now - timedelta(days=days)))
