"""Leave the jobs to DBOS. Those still owed wait in `carried_jobs` for the server, with the deliveries of `inbox.db`."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa
from alembic import context, op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    carried = op.create_table(
        "carried_jobs",
        sa.Column("id", sa.BigInteger(), nullable=False),
        sa.Column("task", sa.Text(), nullable=False),
        sa.Column("github_repository", sa.BigInteger(), nullable=True),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("argument", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
    )
    op.create_table(
        "counters",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_counters")),
    )
    connection = op.get_bind()
    if connection.dialect.name == "sqlite" and (database := connection.engine.url.database):
        _drain_inbox(connection, Path(database).with_name("inbox.db"))
    columns = ", ".join(carried.c.keys())
    op.execute(f"INSERT INTO carried_jobs ({columns}) SELECT {columns} FROM jobs WHERE state != 'done'")
    op.execute("INSERT INTO counters SELECT 'last job', id FROM jobs ORDER BY id DESC LIMIT 1")
    op.drop_table("jobs")


def _drain_inbox(connection: sa.Connection, file: Path) -> None:
    """The first release stored deliveries in a file of their own, before they became jobs."""
    if not file.exists():
        return
    context.config.attributes["obsolete_files"].append(file)
    if not file.stat().st_size:
        return
    with closing(sqlite3.connect(file)) as inbox:
        rows = inbox.execute("SELECT * FROM inbox ORDER BY rowid").fetchall()
    for guid, event, payload, repository, number, comment_id, received in rows:
        moment = f"{datetime.fromisoformat(received).astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
        stored = connection.exec_driver_sql(
            "INSERT OR IGNORE INTO deliveries"
            " (guid, event, payload, github_repository, number, comment_id, received_at)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (guid, event, payload, repository, number, comment_id, moment),
        )
        if stored.rowcount:
            connection.exec_driver_sql(
                "INSERT INTO jobs"
                " (task, github_repository, number, argument, state, round, attempts, created_at, due_at)"
                " VALUES ('delivery', ?, ?, ?, 'waiting', 0, 0, ?, ?)",
                (repository, number, guid, moment, moment),
            )
