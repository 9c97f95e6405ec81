"""Finds the maintainers whom GitHub shows as outsiders, because their membership is private."""

from datetime import UTC, datetime

import sqlalchemy as sa

from bot.github.client import GitHubClient
from bot.github.reads import may_triage
from bot.store.tables.installations import asked_rights
from index.knowledge import Knowledge
from index.store.maintainers import record_maintainers, record_sightings
from index.store.tables import comments, events, maintainers
from index.threads.model import Thread

MOST_ASKED_AT_ONCE = 10


def learn_members(knowledge: Knowledge, client: GitHubClient, thread: Thread) -> None:
    """Ask once about each person who answers on somebody else's issue, the latest first."""
    database, repository, known = knowledge.database, knowledge.repository, knowledge.maintainers()
    others = [each for each in thread.comments if each.author.login not in ("", thread.author.login)]
    first_words = {
        c.author.login: c.created_at for c in reversed(others) if not c.author.is_bot and c.author not in known
    }
    if not first_words:
        return
    asked = sa.select(asked_rights.c.login).where(asked_rights.c.repository_id == repository.id)
    with database.read() as connection:
        answered = set(connection.scalars(asked.where(asked_rights.c.login.in_(first_words))))
    for login in [each for each in first_words if each not in answered][:MOST_ASKED_AT_ONCE]:
        is_member = may_triage(client, repository.name, login)
        row = {"repository_id": repository.id, "login": login, "asked_at": datetime.now(UTC)}
        with database.write() as connection:
            connection.execute(database.insert(asked_rights).values(row).on_conflict_do_nothing())
            record_sightings(database, connection, repository.id, {login: first_words[login]} if is_member else {})


def forget_members(knowledge: Knowledge) -> None:
    """Remove what only GitHub's answers showed of anybody's rights. What the threads show of them stays."""
    database, own = knowledge.database, {"repository_id": knowledge.repository.id}
    asked = sa.select(asked_rights.c.login).filter_by(**own)
    members = sa.select(maintainers.c.login).filter_by(**own).where(maintainers.c.login.in_(asked))
    took_part = (
        sa.select(each.c.number).filter_by(**own).where(each.c.login.in_(members)) for each in (comments, events)
    )
    with database.read() as connection:
        numbers = sorted(connection.scalars(sa.union(*took_part)))
    threads = list(knowledge.threads.each(numbers))
    with database.write() as connection:
        connection.execute(maintainers.delete().filter_by(**own).where(maintainers.c.login.in_(asked)))
        connection.execute(asked_rights.delete().filter_by(**own))
        record_maintainers(database, connection, knowledge.repository.id, threads)
