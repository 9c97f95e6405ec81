"""What is known of a repository because the App is installed on it."""

import sqlalchemy as sa

from index.store.columns import UtcTime, metadata, repository_key

installations = sa.Table(
    "installations",
    metadata,
    repository_key(),
    sa.Column("installed_at", UtcTime, nullable=False),
    sa.Column("ready", sa.Boolean, nullable=False, comment="Its history is loaded, so diagnoses can be trusted."),
    sa.Column("suspended", sa.Boolean, nullable=False),
    sa.Column("archived", sa.Boolean, nullable=False),
    sa.Column("code_change", sa.BigInteger, nullable=False, comment="Rises when each machine should fetch again."),
    sa.Column("handled_change", sa.BigInteger, nullable=False, comment="Handlers have heard of threads up to here."),
)

settings_files = sa.Table(
    "settings_files",
    metadata,
    repository_key(),
    sa.Column("last_good", sa.Text, comment="Empty where there is no file; null if it was never valid."),
    sa.Column("mistake", sa.Text),
    sa.Column("mistake_since", UtcTime),
)

asked_rights = sa.Table(
    "asked_rights",
    metadata,
    repository_key(),
    sa.Column("login", sa.Text, primary_key=True),
    sa.Column("asked_at", UtcTime, nullable=False),
)
