"""A thread's comments as statements, each with who made it."""

from dataclasses import dataclass

from index.threads.maintainers import Maintainers
from index.threads.model import Actor, Thread
from index.threads.resolution import Role, Source
from index.threads.statements import FixStatement, read_statement


@dataclass(frozen=True, slots=True)
class Remark:
    source: Source
    statement: FixStatement
    by_reporter: bool
    """A maintainer can be the reporter too."""

    @property
    def is_trusted(self) -> bool:
        return self.source.role != "other"

    def says(self, flag: str) -> bool:
        return flag in self.statement.flags


def remarks(
    thread: Thread, maintainers: Maintainers, repository: str, package: str | None, others: frozenset[str] = frozenset()
) -> list[Remark]:
    return [
        Remark(
            Source(_role(comment.author, thread, maintainers), comment.created_at, comment.id),
            read_statement(comment.body, repository, package, others),
            _is_reporter(comment.author, thread),
        )
        for comment in thread.visible_comments
        if not comment.author.is_bot
    ]


def _role(actor: Actor, thread: Thread, maintainers: Maintainers) -> Role:
    if actor in maintainers:
        return "maintainer"
    return "reporter" if _is_reporter(actor, thread) else "other"


def _is_reporter(actor: Actor, thread: Thread) -> bool:
    return bool(actor.login) and actor.login == thread.author.login
