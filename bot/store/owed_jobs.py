"""Reads the jobs in DBOS's table of workflows. Its own client cannot count, nor read inside our transactions.

A job is a workflow whose attributes hold the job's fields. Only `bot.server.queue` changes them, and only through DBOS.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from bot.store.tables.jobs import carried_jobs

POSTGRES_SCHEMA = "fixtrail_queue"
SET_ASIDE = "set-aside"
"""The name of a state, and of a queue that no worker takes from."""


class Workflows:
    def __init__(self, dialect: sa.Dialect) -> None:
        self.table = sa.table(
            "workflow_status",
            *map(sa.column, ("workflow_uuid", "status", "queue_name", "queue_partition_key", "executor_id")),
            *map(sa.column, ("created_at", "delay_until_epoch_ms", "recovery_attempts")),
            sa.column("attributes", sa.JSON),
            schema=None if dialect.name == "sqlite" else POSTGRES_SCHEMA,
        )
        self.c = columns = self.table.c
        # A workflow ends in ERROR only if storage failed, and the worker then starts it again.
        self.is_owed = columns.status.in_(("DELAYED", "ENQUEUED", "PENDING", "ERROR"))
        self.due_ms = sa.func.coalesce(columns.delay_until_epoch_ms, columns.created_at)
        self.state = sa.case(
            (columns.queue_name == SET_ASIDE, SET_ASIDE),
            (columns.status == "DELAYED", "waiting"),
            (columns.status == "PENDING", "running"),
            else_="queued",
        )

    def owed(
        self, connection: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int | None = None
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the workflow id and the fields of each unfinished job, oldest first."""
        columns = self.c
        query = sa.select(columns.workflow_uuid, columns.attributes, self.state, self.due_ms, columns.recovery_attempts)
        query = query.where(self.is_owed, *conditions).order_by(columns.attributes["id"].as_integer()).limit(limit)
        for workflow_id, fields, state, due_ms, claims in connection.execute(query).all():
            fields["created_at"] = datetime.fromisoformat(fields["created_at"])
            fields["attempts"] += claims  # DBOS counts each claim, so a crash is an attempt too.
            yield workflow_id, fields | {"state": state, "due_at": datetime.fromtimestamp(due_ms / 1000, UTC)}


def carry_jobs(source: sa.Connection, target: sa.Connection) -> None:
    """Put the jobs that one database's queue still owes into another's `carried_jobs`."""
    workflows = Workflows(source.dialect)
    if sa.inspect(source).has_table(workflows.table.name, workflows.table.schema):
        for _, fields in workflows.owed(source):
            target.execute(carried_jobs.insert(), fields)
