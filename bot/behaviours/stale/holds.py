"""Which issues are held open and by whom, and which closures were stopped. Every read takes a moment."""

from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from bot.behaviours.stale.traces import human_activity
from bot.store.tables.holds import holds, rescues
from index.store.database import Database
from index.threads.model import Thread

Owner = Literal["fixtrail", "maintainer"]
HoldEnding = Literal["lifted", "lapsed", "overruled", "taken-over", "closed"]
Remedy = Literal["exempt", "clear-waiting", "unmark", "comment", "reopen"]

NOTICE_PERIOD = timedelta(days=7)
"""A hold outlives the notice of its lapse by at least this."""


@dataclass(frozen=True, slots=True)
class Hold:
    number: int
    placed_at: datetime
    owner: Owner
    """A maintainer's is a `keep-open` command or label. Only our own are lifted, or lapse."""
    reason: str
    """Why it was placed. It quotes nobody."""
    label: str | None = None
    noticed_at: datetime | None = None
    ended_at: datetime | None = None
    ending: HoldEnding | None = None

    def lapses_at(self, thread: Thread, lapse_days: int) -> datetime | None:
        """When it is due to lapse, unless a person does something on the issue first."""
        if self.owner != "fixtrail":
            return None
        due = max(self.placed_at, last_human_activity(thread)) + timedelta(days=lapse_days)
        notice = self.standing_notice(thread)
        return max(due, notice + NOTICE_PERIOD) if notice else due

    def standing_notice(self, thread: Thread) -> datetime | None:
        """When notice of the lapse was given. Any activity since then withdraws it."""
        return self.noticed_at if self.noticed_at and self.noticed_at >= last_human_activity(thread) else None


@dataclass(frozen=True, slots=True)
class Rescue:
    """One closure that was stopped or undone."""

    number: int
    cycle: datetime
    remedy: Remedy
    reason: str
    created_at: datetime


def last_human_activity(thread: Thread) -> datetime:
    return max(human_activity(thread))


class HoldStore:
    def __init__(self, database: Database, repository_id: int) -> None:
        self._database = database
        self._repository_id = repository_id

    def standing(self, moment: datetime | None = None) -> list[Hold]:
        """The holds in force, as they were then, oldest first."""
        if moment is None:
            return self._holds(holds.c.ended_at.is_(None))
        found = self._holds(holds.c.placed_at <= moment, holds.c.ended_at.is_(None) | (holds.c.ended_at > moment))
        return [_as_of(hold, moment) for hold in found]

    def ended_between(self, start: datetime, end: datetime) -> list[Hold]:
        return self._holds(holds.c.ended_at >= start, holds.c.ended_at < end)

    def about(self, number: int) -> list[Hold]:
        """Every hold that the issue has had, oldest first."""
        return self._holds(holds.c.number == number)

    def rescues_between(self, start: datetime, end: datetime) -> list[Rescue]:
        return self._rescues(rescues.c.created_at >= start, rescues.c.created_at < end)

    def rescues_of(self, number: int) -> list[Rescue]:
        return self._rescues(rescues.c.number == number)

    def note_notice(self, hold: Hold, moment: datetime) -> None:
        """The digest has said that this hold will lapse. Call it only while there is no `standing_notice`."""
        key = (holds.c.number == hold.number, holds.c.placed_at == hold.placed_at, holds.c.owner == hold.owner)
        update = holds.update().where(holds.c.repository_id == self._repository_id, *key)
        with self._database.write() as connection:
            connection.execute(update.values(noticed_at=moment))

    def save(self, changed: tuple[Hold, ...], rescue: Rescue | None = None) -> None:
        with self._database.write() as connection:
            for hold in changed:
                insert = self._database.insert(holds).values(repository_id=self._repository_id, **asdict(hold))
                news = {"label": hold.label, "ended_at": hold.ended_at, "ending": hold.ending}
                connection.execute(insert.on_conflict_do_update(index_elements=list(holds.primary_key), set_=news))
            if rescue:
                insert = self._database.insert(rescues).values(repository_id=self._repository_id, **asdict(rescue))
                connection.execute(insert.on_conflict_do_nothing())

    def _holds(self, *conditions: sa.ColumnElement[bool]) -> list[Hold]:
        query = sa.select(*(holds.c[field.name] for field in fields(Hold))).order_by(holds.c.placed_at, holds.c.number)
        with self._database.read() as connection:
            rows = connection.execute(query.where(holds.c.repository_id == self._repository_id, *conditions))
            return [Hold(*row) for row in rows]

    def _rescues(self, *conditions: sa.ColumnElement[bool]) -> list[Rescue]:
        query = sa.select(*(rescues.c[field.name] for field in fields(Rescue))).order_by(rescues.c.created_at)
        with self._database.read() as connection:
            rows = connection.execute(query.where(rescues.c.repository_id == self._repository_id, *conditions))
            return [Rescue(*row) for row in rows]


def _as_of(hold: Hold, moment: datetime) -> Hold:
    noticed_at = hold.noticed_at if hold.noticed_at and hold.noticed_at <= moment else None
    return replace(hold, noticed_at=noticed_at, ended_at=None, ending=None)
