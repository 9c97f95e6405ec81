"""Erases deleted threads and comments everywhere, and keeps a late delivery from restoring them."""

import sqlalchemy as sa

from bot.behaviours.follow.store import DiagnosisStore
from bot.jobs import tasks
from bot.record.store import RecordStore
from bot.runtime.service import Service
from bot.store.tables.commands import commands
from index.store.repositories import Repository
from index.store.tables import deletions

WHOLE_THREAD = 0


def deleted_in(service: Service, repository: Repository, number: int) -> set[int]:
    """The ids of the thread's deleted comments, and `WHOLE_THREAD` if it is gone itself."""
    own = [deletions.c.repository_id == repository.id, deletions.c.number == number]
    with service.workspace.database.read() as connection:
        return set(connection.scalars(sa.select(deletions.c.comment_id).where(*own)))


def erase(service: Service, repository: Repository, number: int, comment_id: int | None, *, told_by: str = "") -> None:
    """Erase all that is stored of a comment, or with None of a thread. The delivery `told_by` keeps its payload."""
    _remember(service, repository, number, comment_id or WHOLE_THREAD, told_by)
    threads, store = (
        service.workspace.knowledge(repository).threads,
        DiagnosisStore(service.workspace.database, repository.id),
    )
    record = RecordStore(service.workspace.knowledge(repository))
    record.erase_text(number)
    if comment_id:
        threads.delete_comment(number, comment_id)
        for entry in service.outbox(repository).entries(number):
            if entry.github_id == comment_id:
                service.outbox(repository).note_deleted(number, entry.action.purpose, entry.action.subject)
    else:
        threads.delete(number)
        service.outbox(repository).forget(number)
        store.delete(number)
        record.forget(number)
        with service.workspace.database.write() as connection:
            connection.execute(commands.delete().filter_by(repository_id=repository.id, number=number))
    quoting = [*([number] if comment_id else []), *store.citing([number])]
    store.erase_text(quoting)
    for each in quoting:
        service.jobs.add(tasks.CHANGED, repository.github_id, each)


def _remember(service: Service, repository: Repository, number: int, comment_id: int, told_by: str) -> None:
    database = service.workspace.database
    row = {"repository_id": repository.id, "number": number, "comment_id": comment_id}
    with database.write() as connection:
        connection.execute(database.insert(deletions).on_conflict_do_nothing(), row)
    if repository.github_id is not None:
        service.deliveries.purge(repository.github_id, number, comment_id or None, sparing=told_by)
