"""The weeks whose digest has been dealt with."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key

digests = sa.Table(
    "digests",
    metadata,
    repository_key(),
    sa.Column("week_end", UtcTime, primary_key=True),
)
