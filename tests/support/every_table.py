"""Fills and reads every table, whichever there are, so that a new one is covered without being named."""

import sqlalchemy as sa

import bot.store.tables  # noqa: F401 - fills the metadata
from index.store.columns import UtcTime, metadata
from tests.support.threads import day

_SAMPLES = (
    (UtcTime, day(1.2345678)),
    (sa.Boolean, True),
    (sa.BigInteger, 2**40),
    (sa.Integer, 7),
    (sa.Float, 0.1),
    (sa.LargeBinary, b"\0\xff"),
    (sa.JSON, {"said": ["显存", None, 1.5]}),
    (sa.String, "显存 'text'"),
)


def fill_tables(database, repository_id, *, shared=False, nulls=False):
    """One row in each table that belongs to a repository, and with `shared` in the others too."""
    with database.write() as connection:
        for table in metadata.sorted_tables:
            if "repository_id" in table.c or (shared and table.name != "repositories"):
                row = {
                    column.name: repository_id if column.name == "repository_id" else _sample(column)
                    for column in table.c
                    if column is not table.autoincrement_column and not (nulls and column.nullable)
                }
                connection.execute(table.insert(), row)


def all_rows(database):
    with database.read() as connection:
        return {
            table.name: [row._asdict() for row in connection.execute(table.select().order_by(*table.primary_key))]
            for table in metadata.sorted_tables
        }


def _sample(column):
    return next(value for kind, value in _SAMPLES if isinstance(column.type, kind))
