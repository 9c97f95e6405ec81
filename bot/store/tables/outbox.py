"""What the bot means to do on GitHub, and the trail of what it did."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key


def _key_columns(*, primary_key: bool) -> list[sa.schema.SchemaItem]:
    return [
        repository_key(primary_key=primary_key),
        sa.Column("number", sa.Integer, primary_key=primary_key, nullable=False),
        sa.Column("purpose", sa.Text, primary_key=primary_key, nullable=False),
        sa.Column("subject", sa.Text, primary_key=primary_key, nullable=False),
    ]


outbox = sa.Table(
    "outbox",
    metadata,
    *_key_columns(primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("details", sa.JSON, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False, comment="Rises with each action planned for the issue."),
    sa.Column("planned_at", UtcTime, nullable=False),
    sa.Column("performed_at", UtcTime),
    sa.Column("claimed_until", UtcTime, comment="Until then a write may be on its way to GitHub."),
    sa.Column("github_id", sa.BigInteger, comment="The comment's id, or the opened issue's number."),
    sa.Index(None, "repository_id", "state"),
)

audit_trail = sa.Table(
    "audit_trail",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    *_key_columns(primary_key=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Index(None, "repository_id", "created_at"),
)
