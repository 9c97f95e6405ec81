"""Stores the comments of the track record."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from bot.diagnosis.replay.run import Replayed
from bot.diagnosis.result import Diagnosis
from bot.outbox.actions import DIAGNOSIS, REQUESTED_DIAGNOSIS
from bot.outbox.stamp import Claim
from bot.store.tables.outbox import outbox
from bot.store.tables.record import recorded_comments, shadow_progress
from index.knowledge import Knowledge

Origin = Literal["posted", "shadow", "replay"]
LIVE: tuple[Origin, ...] = ("posted", "shadow")
"""What the running bot said. A replay's comments are a record of their own."""


@dataclass(frozen=True, slots=True)
class RecordedComment:
    number: int
    report_id: int
    """The comment that it answers; 0 for the issue's own report."""
    origin: Origin
    login: str
    """Whose report it answers."""
    claim: Claim
    text: str | None
    """None once something that it may quote was edited or deleted."""
    position: int = 0
    """Rises where an edit of the comment makes another claim."""
    disliked_at: datetime | None = None
    reactions_read_at: datetime | None = None
    github_id: int | None = None
    deleted_at: datetime | None = None

    @property
    def id(self) -> str:
        return f"{self.origin}-{self.number}-{self.report_id}-{self.position}"


_STORED = [field.name for field in fields(RecordedComment) if field.name in recorded_comments.c]


def claim_of(diagnosis: Diagnosis, made_at: datetime) -> Claim | None:
    headline, fix = diagnosis.headline, diagnosis.fix
    if headline is None or diagnosis.verdict == "none":
        return None
    return Claim(
        made_at=made_at,
        check=headline.check,
        verdict=diagnosis.verdict,
        keys=sorted(headline.keys),
        cited=sorted(diagnosis.cited),
        pulls=list(fix.pulls if fix else headline.open_pulls),
        commit=fix.commit if fix else None,
        release=fix.first_release if fix else None,
        subject=headline.subject,
    )


def replayed_comment(replayed: Replayed, origin: Origin) -> RecordedComment | None:
    thread, diagnosis = replayed.thread, replayed.diagnosis
    if not replayed.is_covered or (claim := claim_of(diagnosis, thread.created_at)) is None:
        return None
    return RecordedComment(thread.number, 0, origin, thread.author.login, claim, diagnosis.comment)


class RecordStore:
    def __init__(self, knowledge: Knowledge) -> None:
        self._database = knowledge.database
        self._repository_id = knowledge.repository.id
        self._own = recorded_comments.c.repository_id == self._repository_id

    def note(self, comment: RecordedComment) -> None:
        """Add a comment. An edit that rests on the same issue, fix or name takes the place of what it said before."""
        earlier = self.on_report(comment.number, comment.report_id, comment.origin)
        same = next((each for each in earlier if not set(each.claim.keys).isdisjoint(comment.claim.keys)), None)
        if same:
            claim = comment.claim.model_copy(update={"made_at": same.claim.made_at})
            comment = replace(same, claim=claim, text=comment.text or same.text)
        else:
            comment = replace(comment, position=len(earlier))
        with self._database.write() as connection:
            if comment.origin == "posted":
                self._delete(connection, comment.number, comment.report_id, "shadow")
            self._save(connection, comment)

    def replace_own(self, number: int, origin: Origin, comment: RecordedComment | None) -> None:
        """Store what a replay of the issue's own report says, or that it says nothing."""
        with self._database.write() as connection:
            self._delete(connection, number, 0, origin)
            if comment:
                self._save(connection, comment)

    def note_reactions(self, comment: RecordedComment, disliked_at: datetime | None, read_at: datetime) -> None:
        key = {name: getattr(comment, name) for name in ("number", "report_id", "origin", "position")}
        update = recorded_comments.update().where(self._own).filter_by(**key)
        with self._database.write() as connection:
            connection.execute(update.values(disliked_at=disliked_at, reactions_read_at=read_at))

    def on_report(self, number: int, report_id: int, origin: Origin) -> list[RecordedComment]:
        """List a report's claims in order, also those that wait to be sent."""
        columns = recorded_comments.c
        return self._select(columns.number == number, columns.report_id == report_id, columns.origin == origin)

    def said(self, origins: Sequence[Origin], numbers: Collection[int] | None = None) -> list[RecordedComment]:
        """List the comments, newest first. One that was to be posted counts once it has reached GitHub."""
        columns = recorded_comments.c
        on_issues = sa.true() if numbers is None else columns.number.in_(numbers)
        found = self._select(columns.origin.in_(origins), on_issues)
        said = [each for each in found if each.origin != "posted" or each.github_id]
        return sorted(said, key=lambda each: (each.claim.made_at, each.number, each.position), reverse=True)

    def has(self, origins: Sequence[Origin]) -> bool:
        query = sa.select(recorded_comments.c.number).where(self._own, recorded_comments.c.origin.in_(origins))
        with self._database.read() as connection:
            return connection.scalar(query.limit(1)) is not None

    def erase_text(self, number: int, report_id: int | None = None) -> None:
        """Drop the text of the comments on this report; with no report, of all that are on the thread or cite it."""
        numbers = {number}
        if report_id is None:
            numbers |= {each.number for each in self._select() if number in each.claim.cited}
        on_report = sa.true() if report_id is None else recorded_comments.c.report_id == report_id
        update = recorded_comments.update().where(self._own, recorded_comments.c.number.in_(numbers), on_report)
        with self._database.write() as connection:
            connection.execute(update.values(text=None))

    def forget(self, number: int) -> None:
        with self._database.write() as connection:
            connection.execute(recorded_comments.delete().where(self._own, recorded_comments.c.number == number))

    def shadow_progress(self) -> int:
        """Return the last issue whose would-be comment has been worked out."""
        query = sa.select(shadow_progress.c.number).filter_by(repository_id=self._repository_id)
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def save_shadow_progress(self, number: int) -> None:
        insert = self._database.insert(shadow_progress).values(repository_id=self._repository_id, number=number)
        with self._database.write() as connection:
            connection.execute(insert.on_conflict_do_update(index_elements=["repository_id"], set_={"number": number}))

    def _save(self, connection: sa.Connection, comment: RecordedComment) -> None:
        values = {name: getattr(comment, name) for name in _STORED} | {"claim": comment.claim.model_dump(mode="json")}
        insert = self._database.insert(recorded_comments).values(repository_id=self._repository_id, **values)
        key = list(recorded_comments.primary_key)
        connection.execute(insert.on_conflict_do_update(index_elements=key, set_=values))

    def _delete(self, connection: sa.Connection, number: int, report_id: int, origin: Origin) -> None:
        key = {"number": number, "report_id": report_id, "origin": origin}
        connection.execute(recorded_comments.delete().where(self._own).filter_by(**key))

    def _select(self, *conditions: sa.ColumnElement[bool]) -> list[RecordedComment]:
        columns = recorded_comments.c
        its_post = sa.and_(
            columns.origin == "posted",
            outbox.c.repository_id == columns.repository_id,
            outbox.c.number == columns.number,
            outbox.c.purpose.in_((DIAGNOSIS, REQUESTED_DIAGNOSIS)),
            outbox.c.subject == sa.case((columns.report_id == 0, ""), else_=sa.cast(columns.report_id, sa.Text)),
        )
        query = sa.select(*(columns[name] for name in _STORED), outbox.c.github_id, outbox.c.state, outbox.c.planned_at)
        query = query.select_from(recorded_comments.outerjoin(outbox, its_post)).where(self._own, *conditions)
        found: dict[str, RecordedComment] = {}
        with self._database.read() as connection:
            for row in connection.execute(query.order_by(columns.position)):
                values: dict[str, Any] = {name: getattr(row, name) for name in _STORED}
                values["claim"] = Claim.model_validate(row.claim)
                deleted_at = row.planned_at if row.state == "deleted" else None
                comment = RecordedComment(**values, github_id=row.github_id, deleted_at=deleted_at)
                found.setdefault(comment.id, comment)
        return list(found.values())
