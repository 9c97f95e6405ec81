"""Lines of a comment that link other threads: they leave no backlink, and do not outlive what they quote."""

import re
from collections.abc import Set
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from bot.behaviours.context import Context
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.text import write_card
from bot.diagnosis.result import Diagnosis
from bot.outbox.actions import PostComment
from bot.outbox.outbox import Outbox
from index.store.database import Database
from index.store.repositories import Repository
from index.store.tables import deletions
from signatures.facts import Language

_PUBLIC = "https://github.com/"
_LINKED_THREAD = re.compile(r"/issues(?:/|\?q=)(\d{1,10})")
_QUOTED_COMMENT = re.compile(r"/issues/(\d{1,10})#issuecomment-(\d{1,20})\) `")

Deleted = Set[tuple[int, int]]
"""Thread and comment. The comment is 0 where the whole thread is gone."""


def quiet_url(repository: Repository, number: int, comment_id: int | None = None) -> str:
    """GitHub notes every link on the issue that it points to, unless it goes through its redirecting host.

    Enterprise hosts have none, so there the link is a search for the number.
    """
    url = repository.link(number, comment_id)
    if url.startswith(_PUBLIC):
        return "https://redirect.github.com/" + url.removeprefix(_PUBLIC)
    return f"{repository.url}/issues?q={number}"


def deleted_from(database: Database, repository: Repository) -> Deleted:
    query = sa.select(deletions.c.number, deletions.c.comment_id).where(deletions.c.repository_id == repository.id)
    with database.read() as connection:
        return frozenset((row.number, row.comment_id) for row in connection.execute(query))


def drop_deleted_lines(context: Context, purpose: str) -> None:
    database = context.workspace.database
    deleted = deleted_from(database, context.repository)
    for entry in context.outbox.entries(purpose=purpose) if deleted else ():
        if isinstance(action := entry.action, PostComment) and entry.state != "deferred":
            body = "\n".join(line for line in action.body.split("\n") if not _quotes(line, deleted))
            if body != action.body:
                # What never reached GitHub must not be posted now, weeks late.
                is_unposted = entry.state == "shadow" or (entry.state == "refused" and entry.github_id is None)
                outbox = Outbox(database, context.repository.id, shadow=is_unposted)
                outbox.record(replace(action, body=body, reason="something that it quoted was deleted"))


def _quotes(line: str, deleted: Deleted) -> bool:
    threads = {(int(number), 0) for number in _LINKED_THREAD.findall(line)}
    comments = {(int(number), int(comment_id)) for number, comment_id in _QUOTED_COMMENT.findall(line)}
    return line.startswith("- ") and not deleted.isdisjoint(threads | comments)


def card_for_github(diagnosis: Diagnosis, language: Language) -> str:
    """A plain link would leave a mention on a thread that may have nothing to do with this one."""
    return write_card(card_of(diagnosis), partial(quiet_url, diagnosis.inquiry.knowledge.repository), language)
