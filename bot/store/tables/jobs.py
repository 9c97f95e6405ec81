"""Deliveries from GitHub, and what the server's queue keeps beside DBOS's own tables."""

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

# Jobs that an upgrade or a backup brought. The server moves them into DBOS when it opens its queue.
carried_jobs = sa.Table(
    "carried_jobs",
    metadata,
    sa.Column("id", sa.BigInteger, nullable=False),
    sa.Column("task", sa.Text, nullable=False),
    sa.Column("github_repository", sa.BigInteger),
    sa.Column("number", sa.Integer, nullable=False),
    sa.Column("argument", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("error", sa.Text),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("due_at", UtcTime, nullable=False),
)

counters = sa.Table(
    "counters",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.BigInteger, nullable=False),
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("seen_at", UtcTime, nullable=False),
)
