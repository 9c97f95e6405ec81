"""The browsers that are logged in to the pages."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata

logins = sa.Table(
    "logins",
    metadata,
    sa.Column("cookie_digest", sa.Text, primary_key=True, comment="Keyed by the password, so a new one ends them all."),
    sa.Column("expires_at", UtcTime, nullable=False),
)
