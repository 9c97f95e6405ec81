"""How much of each repository's history has been read from GitHub."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key

backfills = sa.Table(
    "backfills",
    metadata,
    repository_key(),
    sa.Column("reading", sa.Text, comment="issue, then pull; null once both are read."),
    sa.Column("cursor", sa.Text),
    sa.Column("issues_read", sa.Integer, nullable=False),
    sa.Column("issues_total", sa.Integer, nullable=False),
    sa.Column("pulls_read", sa.Integer, nullable=False),
    sa.Column("pulls_total", sa.Integer, nullable=False),
    sa.Column("paused_until", UtcTime),
    sa.Column("caught_up_to", UtcTime, comment="By GitHub's clock: threads updated since are read by catching up."),
)
