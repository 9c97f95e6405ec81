"""The repositories that fixtrail knows."""

import re
from dataclasses import fields
from difflib import get_close_matches
from typing import TypedDict, Unpack

import sqlalchemy as sa

from index.repository import Repository as Repository
from index.store.database import Database
from index.store.tables import repositories
from signatures.errors import FixtrailError

_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,99}/(?!\.{1,2}$)[\w.-]{1,100}", re.ASCII)


class UnknownRepository(FixtrailError):
    """A repository that was never added, or has been removed."""


class RepositoryFields(TypedDict, total=False):
    git: str | None
    wheels: str | None
    package: str | None
    github_id: int | None
    installation_id: int | None
    dependencies: dict[str, str]
    packages: dict[str, dict[str, str]]
    is_public: bool


_COLUMNS = [repositories.c[each.name] for each in fields(Repository)]


class RepositoryStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, name: str, **values: Unpack[RepositoryFields]) -> Repository:
        """Register a repository, or change the given fields of one that is registered."""
        check_name(name)
        insert = self._database.insert(repositories).values(name=name, lowercase_name=name.lower(), **values)
        upsert = insert.on_conflict_do_update(index_elements=["lowercase_name"], set_={"name": name, **values})
        with self._database.write() as connection:
            return Repository(*connection.execute(upsert.returning(*_COLUMNS)).one())

    def rename(self, repository_id: int, name: str) -> None:
        check_name(name)
        update = repositories.update().where(repositories.c.id == repository_id)
        try:
            with self._database.write() as connection:
                connection.execute(update.values(name=name, lowercase_name=name.lower()))
        except sa.exc.IntegrityError:
            raise FixtrailError(f"another repository is already registered as {name}") from None

    def remove(self, repository_id: int) -> None:
        with self._database.write() as connection:
            connection.execute(repositories.delete().where(repositories.c.id == repository_id))

    def named(self, name: str) -> Repository:
        if repository := self.find(name):
            return repository
        check_name(name)
        known = {each.name.lower(): each.name for each in self.all()}
        close = get_close_matches(name.lower(), known, n=1, cutoff=0.8)
        hint = f", or did you mean {known[close[0]]}?" if close else ""
        raise UnknownRepository(f"{name} is not registered; run `fixtrail add {name}` first{hint}")

    def find(self, name: str) -> Repository | None:
        return next(iter(self._select(repositories.c.lowercase_name == name.lower())), None)

    def by_id(self, repository_id: int) -> Repository | None:
        return next(iter(self._select(repositories.c.id == repository_id)), None)

    def by_github_id(self, github_id: int) -> Repository | None:
        return next(iter(self._select(repositories.c.github_id == github_id)), None)

    def all(self) -> list[Repository]:
        return self._select(sa.true())

    def _select(self, condition: sa.ColumnElement[bool]) -> list[Repository]:
        query = sa.select(*_COLUMNS).where(condition).order_by(repositories.c.lowercase_name)
        with self._database.read() as connection:
            return [Repository(*row) for row in connection.execute(query)]


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise FixtrailError(f"{name!r} is not a repository name; write it as OWNER/NAME")


def next_change(connection: sa.Connection, repository_id: int) -> int:
    """Number this transaction's change. The row lock makes the numbers appear in order to every reader."""
    update = repositories.update().where(repositories.c.id == repository_id)
    counted = update.values(last_change=repositories.c.last_change + 1).returning(repositories.c.last_change)
    change: int | None = connection.scalar(counted)
    if change is None:
        raise UnknownRepository("the repository has been removed")
    return change


def last_change(database: Database, repository_id: int) -> int:
    with database.read() as connection:
        return connection.scalar(sa.select(repositories.c.last_change).where(repositories.c.id == repository_id)) or 0
