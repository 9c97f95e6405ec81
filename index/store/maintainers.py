"""Stores when each person was first seen acting as a maintainer."""

from collections.abc import Iterable, Mapping
from datetime import datetime

import sqlalchemy as sa

from index.store.database import Database
from index.store.tables import maintainers
from index.threads.maintainers import maintainer_sightings
from index.threads.model import Thread


def record_maintainers(
    database: Database, connection: sa.Connection, repository_id: int, threads: Iterable[Thread]
) -> None:
    earliest: dict[str, datetime] = {}
    for thread in threads:
        for login, when in maintainer_sightings(thread):
            earliest[login] = min(when, earliest.get(login, when))
    record_sightings(database, connection, repository_id, earliest)


def record_sightings(
    database: Database, connection: sa.Connection, repository_id: int, earliest: Mapping[str, datetime]
) -> None:
    if not earliest:
        return
    insert = database.insert(maintainers)
    upsert = insert.on_conflict_do_update(
        index_elements=["repository_id", "login"],
        set_={"since": insert.excluded.since},
        where=insert.excluded.since < maintainers.c.since,
    )
    rows = [{"repository_id": repository_id, "login": login, "since": since} for login, since in earliest.items()]
    connection.execute(upsert, rows)


def maintainers_since(database: Database, repository_id: int) -> dict[str, datetime]:
    query = sa.select(maintainers.c.login, maintainers.c.since).where(maintainers.c.repository_id == repository_id)
    with database.read() as connection:
        return {row.login: row.since for row in connection.execute(query)}
