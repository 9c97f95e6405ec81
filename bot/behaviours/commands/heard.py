"""The commands that have been dealt with: so that each runs once, and nobody gives too many."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from datetime import timedelta

import sqlalchemy as sa

from bot.behaviours.commands.call import Call, Fate
from bot.store.tables.commands import commands

RATE_WINDOW = timedelta(hours=1)


class Heard:
    def __init__(self, call: Call) -> None:
        self._call = call
        self._database = call.context.workspace.database
        self._own = commands.c.repository_id == call.context.repository.id
        self._in_comment = (
            self._own,
            commands.c.number == call.thread.number,
            commands.c.comment_id == call.comment.id,
        )

    def new_among(self, lines: list[str]) -> list[str]:
        return self._without(lines, sa.true())

    def unanswered_among(self, lines: list[str]) -> list[str]:
        return self._without(lines, commands.c.fate != "ignored")

    def answers_so_far(self) -> int:
        """How many of the comment's commands have an answer that should stay."""
        query = sa.select(sa.func.count()).where(*self._in_comment, commands.c.fate == "answered")
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def recent_fates(self) -> Counter[Fate]:
        """Of this person's commands in the whole repository."""
        is_recent = commands.c.given_at > self._call.given_at - RATE_WINDOW
        query = sa.select(commands.c.fate, sa.func.count()).group_by(commands.c.fate)
        with self._database.read() as connection:
            rows = connection.execute(query.where(self._own, commands.c.login == self._call.login, is_recent))
            return Counter({row[0]: row[1] for row in rows})

    def note(self, fates: Mapping[str, Fate]) -> None:
        if not fates:
            return
        call = self._call
        place = {"repository_id": call.context.repository.id, "number": call.thread.number}
        given = {"comment_id": call.comment.id, "login": call.login, "given_at": call.given_at}
        rows = [place | given | {"line_digest": self._digest(line), "fate": fate} for line, fate in fates.items()]
        with self._database.write() as connection:
            connection.execute(self._database.insert(commands).on_conflict_do_nothing(), rows)

    def _without(self, lines: list[str], fate: sa.ColumnElement[bool]) -> list[str]:
        with self._database.read() as connection:
            known = set(connection.scalars(sa.select(commands.c.line_digest).where(*self._in_comment, fate)))
        return [line for line in lines if self._digest(line) not in known]

    def _digest(self, line: str) -> str:
        """With the time, since a line that one edit removed and another put back is given anew."""
        return hashlib.sha256(f"{self._call.given_at.timestamp()} {line}".encode(errors="replace")).hexdigest()
