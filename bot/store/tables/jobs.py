"""Deliveries from GitHub, pending jobs, and the workers that run them."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata

# These name repositories by GitHub's id: a delivery is stored before its repository is known.
deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("guid", sa.Text, primary_key=True),
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("received_at", UtcTime, nullable=False, index=True),
    sa.Column("github_repository", sa.BigInteger),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("comment_id", sa.BigInteger),
    sa.Column("payload", sa.LargeBinary, comment="Dropped once handled. The row stays, to recognise a repeat."),
    sa.Index(None, "github_repository", "number"),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("task", sa.Text, nullable=False),
    sa.Column("github_repository", sa.BigInteger),
    sa.Column("number", sa.Integer, nullable=False, comment="0 for a job that is not about one thread."),
    sa.Column("argument", sa.Text, nullable=False),
    sa.Column("once_key", sa.Text, unique=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("round", sa.Integer, nullable=False, comment="Counts the returns to `waiting`."),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("error", sa.Text),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("due_at", UtcTime, nullable=False),
    sa.Index(None, "state", "due_at"),
    sa.Index(None, "github_repository", "number", "state"),
    sqlite_autoincrement=True,
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", UtcTime, nullable=False),
)
