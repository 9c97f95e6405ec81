"""One repository's planned actions, each stored under its key with its state."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, get_args

import sqlalchemy as sa

from bot.outbox.actions import Action, PostComment, marker_of
from bot.outbox.audit_log import AuditLog, SendResult, summarise
from bot.store.tables.outbox import outbox
from index.store.database import Database

State = SendResult | Literal["pending", "deferred"]
"""A deferred action is not sent until it is recorded again."""
_KINDS = {kind.__name__: kind for kind in get_args(Action)}
_OWN_COLUMNS = ("number", "purpose", "subject", "reason")


@dataclass(frozen=True, slots=True)
class Entry:
    action: Action
    """The latest that was planned under this key."""
    state: State
    revision: int
    planned_at: datetime
    performed_at: datetime | None
    github_id: int | None
    """The comment's id, or the number of the issue that was opened."""

    @property
    def is_unsent(self) -> bool:
        """Whether it waits, and nothing under its key is on GitHub yet."""
        return self.state == "pending" and self.github_id is None and self.performed_at is None


class Outbox:
    def __init__(self, database: Database, repository_id: int, *, shadow: bool = False) -> None:
        self.shadow = shadow
        self.audit_log = AuditLog(database, repository_id)
        self._database = database
        self._repository_id = repository_id

    def record(self, action: Action, *, deferred: bool = False) -> None:
        """Plan an action, unless the same is planned or done already, or somebody deleted its comment."""
        details = _details(action)
        with self._database.write() as connection:
            known = connection.execute(outbox.select().where(self._keyed(action)).with_for_update()).first()
            if known is not None and not self._supersedes(action, details, known):
                return
            if deferred and known is not None and known.state not in ("deferred", "shadow"):
                return
            last = connection.scalar(sa.select(sa.func.max(outbox.c.revision)).where(self._on(action.number)))
            values = {
                "kind": type(action).__name__,
                "details": details,
                "reason": action.reason,
                "state": "shadow" if self.shadow else "deferred" if deferred else "pending",
                "revision": (last or 0) + 1,
                "planned_at": datetime.now(UTC),
            }
            self._upsert(connection, action, values)
            if self.shadow:
                self.audit_log.add(connection, action, "shadow", summarise(action, is_edit=known is not None))

    def adopt(
        self, action: Action, written_at: datetime, github_id: int | None = None, planned_at: datetime | None = None
    ) -> bool:
        """Take GitHub's word that an action was performed, unless later is known. Return whether that is news.

        What was planned later overtakes a pending action, such as one that an old cache brings back.
        """
        known = self.get(action.number, action.purpose, action.subject)
        is_same = known is not None and (type(known.action), _details(known.action)) == (type(action), _details(action))
        is_overtaken = known is not None and planned_at is not None and planned_at > known.planned_at
        if known and known.state == "pending" and not is_same and not is_overtaken:
            with self._database.write() as connection:
                connection.execute(outbox.update().where(self._keyed(action)).values(github_id=github_id))
            return False
        is_outdated = known is not None and known.performed_at is not None and known.performed_at > written_at
        if known and known.github_id == github_id and known.state in ("done", "deleted") and (is_same or is_outdated):
            return False
        with self._database.write() as connection:
            self._overwrite(connection, action, "done", written_at, github_id=github_id, performed_at=written_at)
            self.audit_log.add(connection, action, "done", summarise(action, is_edit=known is not None), written_at)
        return True

    def note_deleted(self, number: int, purpose: str, subject: str) -> None:
        """Record that somebody deleted the comment with this key, so that it is never posted again."""
        erased = PostComment(number=number, purpose=purpose, subject=subject, body="", reason="deleted on GitHub")
        known = self.get(number, purpose, subject)
        if known is None or known.state != "deleted":
            with self._database.write() as connection:
                self._overwrite(connection, erased, "deleted", datetime.now(UTC))
                if known:
                    self.audit_log.add(connection, known.action, "deleted", "somebody deleted the comment")

    def get(self, number: int, purpose: str, subject: str = "") -> Entry | None:
        found = self._select(self._on(number), outbox.c.purpose == purpose, outbox.c.subject == subject)
        return next(iter(found), None)

    def entries(
        self, number: int | None = None, *, purpose: str | None = None, state: State | None = None
    ) -> list[Entry]:
        """List the entries that match the filters, by issue and then in the order planned."""
        wanted = {outbox.c.number: number, outbox.c.purpose: purpose, outbox.c.state: state}
        conditions = [column == value for column, value in wanted.items() if value is not None]
        return self._select(outbox.c.repository_id == self._repository_id, *conditions)

    def claim(self, entry: Entry, duration: timedelta) -> bool:
        """Lock an entry for sending. The lock survives a crash, since the write may still reach GitHub."""
        now = datetime.now(UTC)
        is_free = sa.or_(outbox.c.claimed_until.is_(None), outbox.c.claimed_until <= now)
        is_unchanged = sa.and_(outbox.c.state == "pending", outbox.c.revision == entry.revision)
        update = outbox.update().where(self._keyed(entry.action), is_unchanged, is_free)
        with self._database.write() as connection:
            return connection.execute(update.values(claimed_until=now + duration)).rowcount == 1

    def release(self, entry: Entry) -> None:
        with self._database.write() as connection:
            connection.execute(outbox.update().where(self._keyed(entry.action)).values(claimed_until=None))

    def settle(self, entry: Entry, outcome: SendResult, summary: str, github_id: int | None = None) -> None:
        """Record the result of sending. A newer action planned under the same key stays pending."""
        update = outbox.update().where(self._keyed(entry.action))
        with self._database.write() as connection:
            connection.execute(update.values(claimed_until=None))
            if outcome == "done":
                connection.execute(update.values(performed_at=datetime.now(UTC), github_id=github_id))
            if outcome != "deleted":
                update = update.where(outbox.c.revision == entry.revision, outbox.c.state == "pending")
            connection.execute(update.values(state=outcome))
            self.audit_log.add(connection, entry.action, outcome, summary)

    def withdraw(self, entry: Entry, why: str) -> None:
        """Drop an action that has not been sent. If it is planned again, it starts afresh."""
        is_unsent = outbox.c.state.in_(("pending", "deferred"))
        with self._database.write() as connection:
            connection.execute(outbox.delete().where(self._keyed(entry.action), is_unsent))
            self.audit_log.add(connection, entry.action, "refused", f"withdrawn: {why}")

    def note_deleted_comment(self, number: int, comment_id: int, marker: str) -> None:
        """Mark the entry of a deleted comment of ours. Its marker finds it even where its id was never stored."""
        for entry in self.entries(number):
            key = entry.action.purpose, entry.action.subject
            if marker_of(*key) == marker and entry.github_id in (None, comment_id):
                self.note_deleted(number, *key)

    def forget(self, number: int) -> None:
        """Delete a deleted issue's entries. The audit log quotes no text, and is kept."""
        with self._database.write() as connection:
            connection.execute(outbox.delete().where(self._on(number)))

    def _overwrite(self, connection: sa.Connection, action: Action, state: State, at: datetime, **more: object) -> None:
        values = {"kind": type(action).__name__, "details": _details(action), "reason": action.reason, "state": state}
        self._upsert(connection, action, values | {"revision": 0, "planned_at": at, "claimed_until": None} | more)

    def _upsert(self, connection: sa.Connection, action: Action, values: Mapping[str, Any]) -> None:
        key = {"number": action.number, "purpose": action.purpose, "subject": action.subject}
        insert = self._database.insert(outbox).values(repository_id=self._repository_id, **key, **values)
        connection.execute(insert.on_conflict_do_update(index_elements=list(outbox.primary_key), set_=values))

    def _supersedes(self, action: Action, details: dict[str, Any], known: sa.Row[Any]) -> bool:
        if known.state == "deleted":
            return False
        has_gone_live = known.state == "deferred" or (known.state == "shadow" and not self.shadow)
        return has_gone_live or (known.kind, known.details) != (type(action).__name__, details)

    def _select(self, *conditions: sa.ColumnElement[bool]) -> list[Entry]:
        query = outbox.select().where(*conditions).order_by(outbox.c.number, outbox.c.revision)
        with self._database.read() as connection:
            return [_entry(row) for row in connection.execute(query)]

    def _on(self, number: int) -> sa.ColumnElement[bool]:
        return sa.and_(outbox.c.repository_id == self._repository_id, outbox.c.number == number)

    def _keyed(self, action: Action) -> sa.ColumnElement[bool]:
        return sa.and_(self._on(action.number), outbox.c.purpose == action.purpose, outbox.c.subject == action.subject)


def _details(action: Action) -> dict[str, Any]:
    return {name: value for name, value in asdict(action).items() if name not in _OWN_COLUMNS}


def _entry(row: sa.Row[Any]) -> Entry:
    action = _KINDS[row.kind](**{name: getattr(row, name) for name in _OWN_COLUMNS}, **row.details)
    return Entry(action, row.state, row.revision, row.planned_at, row.performed_at, row.github_id)
