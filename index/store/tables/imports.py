"""The exported records that each thread already holds, so that importing them again costs next to nothing."""

import sqlalchemy as sa

from index.store.columns import metadata, repository_key

imported_records = sa.Table(
    "imported_records",
    metadata,
    repository_key(),
    sa.Column("digest", sa.LargeBinary, primary_key=True),
    sa.Column("number", sa.Integer, nullable=False, comment="Any change to this thread drops its rows."),
    sa.Index(None, "repository_id", "number"),
)
