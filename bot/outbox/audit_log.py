"""The audit trail: what the bot did, or in shadow mode would have done, and why."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Literal

import sqlalchemy as sa

from bot.outbox.actions import Action, AddLabel, DeleteComment, OpenIssue, PostComment, React, RemoveLabel, Reopen
from bot.store.tables.outbox import audit_trail
from index.store.database import Database

SendResult = Literal["done", "shadow", "refused", "deleted"]
FOUND_ON_GITHUB = "found on GitHub"
"""The reason of a write that another run made, and that this one only learned of."""


@dataclass(frozen=True, slots=True)
class AuditLine:
    number: int
    purpose: str
    subject: str
    kind: str
    """The action's class, such as `PostComment`."""
    outcome: SendResult
    summary: str
    reason: str
    created_at: datetime


class AuditLog:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id

    def add(
        self, connection: sa.Connection, action: Action, outcome: SendResult, summary: str, at: datetime | None = None
    ) -> None:
        key = {"number": action.number, "purpose": action.purpose, "subject": action.subject}
        what = {"kind": type(action).__name__, "outcome": outcome, "summary": summary, "reason": action.reason}
        insert = audit_trail.insert().values(repository_id=self._repository_id, created_at=at or datetime.now(UTC))
        connection.execute(insert.values(**key, **what))

    def lines(
        self,
        *,
        number: int | None = None,
        outcome: SendResult | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        limit: int | None = None,
    ) -> list[AuditLine]:
        """List the lines that match the filters, newest first."""
        query = sa.select(*(audit_trail.c[field.name] for field in fields(AuditLine)))
        query = query.where(audit_trail.c.repository_id == self._repository_id)
        if number is not None:
            query = query.where(audit_trail.c.number == number)
        if outcome is not None:
            query = query.where(audit_trail.c.outcome == outcome)
        if since is not None:
            query = query.where(audit_trail.c.created_at > since)
        if until is not None:
            query = query.where(audit_trail.c.created_at <= until)
        query = query.order_by(audit_trail.c.created_at.desc(), audit_trail.c.id.desc()).limit(limit)
        with self._database.read() as connection:
            return [AuditLine(*row) for row in connection.execute(query)]


def summarise(action: Action, *, is_edit: bool) -> str:
    match action:
        case PostComment():
            return "edit the comment" if is_edit else "post a comment"
        case DeleteComment():
            return "delete a comment of its own"
        case OpenIssue():
            return "edit the issue" if is_edit else "open an issue"
        case AddLabel():
            return f"add the label {action.label}"
        case RemoveLabel():
            return f"remove the label {action.label}"
        case Reopen():
            return "reopen the issue"
        case React():
            return f"react with {action.content}"
