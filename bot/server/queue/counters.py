"""Numbers that all machines share, by name. Each starts at 0."""

import sqlalchemy as sa

from bot.store.tables.jobs import counters
from index.store.database import Database

_NAMED = counters.update().where(counters.c.name == sa.bindparam("wanted")).returning(counters.c.value)
_ADD = _NAMED.values(value=counters.c.value + sa.bindparam("amount"))
_SET = _NAMED.values(value=sa.bindparam("amount"))


class Counters:
    """A counter that was changed, even by 0, stays locked until the transaction ends."""

    def __init__(self, database: Database) -> None:
        self._create = database.insert(counters).on_conflict_do_nothing()

    def get(self, connection: sa.Connection, name: str) -> int:
        return connection.scalar(sa.select(counters.c.value).where(counters.c.name == name)) or 0

    def add(self, connection: sa.Connection, name: str, amount: int) -> int:
        return self._change(connection, _ADD, name, amount)

    def set(self, connection: sa.Connection, name: str, value: int) -> None:
        self._change(connection, _SET, name, value)

    def _change(self, connection: sa.Connection, update: sa.Update, name: str, amount: int) -> int:
        while (value := connection.scalar(update, {"wanted": name, "amount": amount})) is None:
            connection.execute(self._create, {"name": name, "value": 0})
        return int(value)
