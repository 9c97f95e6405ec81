"""Copies rows from one database to another of the same schema, of either kind."""

from collections.abc import Container, Sequence

import sqlalchemy as sa

import bot.store.tables  # noqa: F401 - fills the metadata
from index.store.columns import metadata

SKIPPED_IDS = 100_000
_ROWS_AT_ONCE = 500


def tables_in(sqlite: sa.Connection, only: Container[str] | None = None) -> list[sa.Table]:
    """Reflect a database's tables, whatever its schema version, in foreign-key order."""
    found = sa.MetaData()
    found.reflect(sqlite, only=lambda name, _: name != "alembic_version" if only is None else name in only)
    for table in found.tables.values():
        for column in table.columns:
            if isinstance(column.type, sa.JSON):
                column.type = sa.JSON(none_as_null=bool(column.nullable))
            else:
                # SQLite's INTEGER has 64 bits, and PostgreSQL would cast each value to its own 32.
                column.type = sa.BigInteger() if isinstance(column.type, sa.Integer) else column.type.as_generic()
    return found.sorted_tables


def copy_rows(tables: Sequence[sa.Table], source: sa.Connection, target: sa.Connection) -> None:
    for table in tables:
        with source.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE)) as result:
            for rows in result.partitions():
                target.execute(table.insert(), [row._asdict() for row in rows])


def skip_ids(target: sa.Connection) -> None:
    """Advance the id sequences. Ids issued after the backup may still name a mirror."""
    for table in metadata.tables.values():
        column = table.autoincrement_column
        if column is None:
            continue
        last = (target.scalar(sa.select(sa.func.max(column))) or 0) + SKIPPED_IDS
        if target.dialect.name == "postgresql":
            target.execute(sa.select(sa.func.setval(sa.func.pg_get_serial_sequence(table.name, column.name), last)))
        elif table.dialect_options["sqlite"]["autoincrement"]:
            target.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
            target.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))
