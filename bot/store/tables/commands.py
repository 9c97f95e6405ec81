"""The slash commands that have been heard."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key

commands = sa.Table(
    "commands",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("comment_id", sa.BigInteger, primary_key=True),
    sa.Column("line_digest", sa.Text, primary_key=True, comment="The text itself is not kept."),
    sa.Column("login", sa.Text, nullable=False),
    sa.Column("fate", sa.Text, nullable=False),
    sa.Column("given_at", UtcTime, nullable=False),
    sa.Index(None, "repository_id", "login", "given_at"),
)
