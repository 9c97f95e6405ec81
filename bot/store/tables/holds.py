"""The issues that are kept from a stale bot, and each time that the guard stepped in."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key

holds = sa.Table(
    "holds",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("placed_at", UtcTime, primary_key=True),
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("label", sa.Text, comment="The exempt label that carries the hold, if one does."),
    sa.Column("noticed_at", UtcTime, comment="When the digest said that it would lapse."),
    sa.Column("ended_at", UtcTime),
    sa.Column("ending", sa.Text),
)

rescues = sa.Table(
    "rescues",
    metadata,
    repository_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("cycle", UtcTime, primary_key=True, comment="When the stale bot struck, or was going to."),
    sa.Column("remedy", sa.Text, primary_key=True),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("created_at", UtcTime, nullable=False),
)
