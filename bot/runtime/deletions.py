"""Erases deleted threads and comments everywhere, and keeps a late delivery from restoring them."""

import sqlalchemy as sa

from bot.behaviours.follow.store import DiagnosisStore
from bot.jobs import tasks
from bot.runtime.service import Service
from bot.store.tables.commands import commands
from bot.store.tables.holds import holds, rescues
from index.store.repositories import Repository
from index.store.tables import deletions

WHOLE_THREAD = 0


def deleted_in(service: Service, repository: Repository, number: int) -> set[int]:
    """The ids of the thread's deleted comments, and `WHOLE_THREAD` if it is gone itself."""
    own = [deletions.c.repository_id == repository.id, deletions.c.number == number]
    with service.workspace.database.read() as connection:
        return set(connection.scalars(sa.select(deletions.c.comment_id).where(*own)))


def delete_thread(service: Service, repository: Repository, number: int, *, told_by: str = "") -> None:
    """Erase all that is stored of a thread. `told_by` is the delivery being handled, whose payload is kept."""
    _remember(service, repository, number, WHOLE_THREAD, told_by)
    service.workspace.knowledge(repository).threads.delete(number)
    service.outbox(repository).forget(number)
    with service.workspace.database.write() as connection:
        for table in (holds, rescues, commands):
            connection.execute(table.delete().where(table.c.repository_id == repository.id, table.c.number == number))
    store = DiagnosisStore(service.workspace.database, repository.id)
    store.delete(number)
    _erase_quotes(service, repository, store, store.citing([number]))


def delete_comment(service: Service, repository: Repository, number: int, comment_id: int, *, told_by: str) -> None:
    _remember(service, repository, number, comment_id, told_by)
    service.workspace.knowledge(repository).threads.delete_comment(number, comment_id)
    store = DiagnosisStore(service.workspace.database, repository.id)
    _erase_quotes(service, repository, store, [number, *store.citing([number])])


def _remember(service: Service, repository: Repository, number: int, comment_id: int, told_by: str) -> None:
    database = service.workspace.database
    row = {"repository_id": repository.id, "number": number, "comment_id": comment_id}
    with database.write() as connection:
        connection.execute(database.insert(deletions).on_conflict_do_nothing(), row)
    if repository.github_id is not None:
        service.deliveries.purge(repository.github_id, number, comment_id or None, sparing=told_by)


def _erase_quotes(service: Service, repository: Repository, store: DiagnosisStore, numbers: list[int]) -> None:
    store.erase_text(numbers)
    for number in numbers:
        service.jobs.add(tasks.CHANGED, repository.github_id, number)
