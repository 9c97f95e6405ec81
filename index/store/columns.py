"""What all tables share: the metadata, a UTC time column, and the key to a repository."""

from datetime import UTC, datetime

import sqlalchemy as sa

# Named constraints can be changed by later migrations, on SQLite too.
metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite keeps no time zone, so times are stored as UTC and come back aware."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else value.replace(tzinfo=UTC)


def repository_key(*, primary_key: bool = True) -> sa.Column[int]:
    """The foreign key to a repository. Deleting the repository deletes the row."""
    target = sa.ForeignKey("repositories.id", ondelete="CASCADE")
    return sa.Column("repository_id", sa.Integer, target, primary_key=primary_key, nullable=False)
