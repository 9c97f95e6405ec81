"""The table of jobs: the record of all pending work. The queue only decides who runs a job, and when."""

from collections.abc import Collection
from dataclasses import fields
from datetime import UTC, datetime, timedelta
from threading import Event

import sqlalchemy as sa

from bot.jobs.job import Job, JobState, Lane, current_job
from bot.store.tables.jobs import jobs
from index.store.database import Database

UNFINISHED: tuple[JobState, ...] = ("waiting", "queued", "running")
_COLUMNS = [jobs.c[field.name] for field in fields(Job)]


class JobStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.changed = Event()
        """Set on every change, to wake this process's worker before its next poll."""

    def add(self, task: str, github_repository: int | None = None, number: int = 0, *, delay: float = 0) -> None:
        """Add a job, unless the same job is already waiting to start."""
        due_at = datetime.now(UTC) + timedelta(seconds=delay)
        same = [jobs.c.task == task, jobs.c.github_repository == github_repository, jobs.c.number == number]
        unstarted = jobs.update().where(*same, jobs.c.state.in_(("waiting", "queued")))
        is_sooner = sa.and_(jobs.c.attempts == 0, jobs.c.due_at > due_at)
        sooner = sa.case((is_sooner, sa.literal(due_at, jobs.c.due_at.type)), else_=jobs.c.due_at)
        cause = current_job.get()
        row = new_job(task, github_repository, number, cause.delivery if cause else "") | {"due_at": due_at}
        with self._database.write() as connection:
            if not connection.execute(unstarted.values(due_at=sooner)).rowcount:
                connection.execute(jobs.insert(), row)
        self.changed.set()

    def add_once(self, key: str, task: str, argument: str = "") -> None:
        """Add a job unless one with this key exists, so that only one machine's call counts."""
        insert = self._database.insert(jobs).on_conflict_do_nothing()
        with self._database.write() as connection:
            connection.execute(insert, new_job(task, argument=argument) | {"once_key": key})
        self.changed.set()

    def due(self, limit: int, lane: Lane | None = None) -> list[Job]:
        """List the waiting jobs whose time has come, oldest first."""
        is_due = [jobs.c.state == "waiting", jobs.c.due_at <= datetime.now(UTC)]
        return self._select(*is_due, _in_lane(lane) if lane else sa.true(), limit=limit)

    def is_busy(self) -> bool:
        return bool(self.due(1, "threads") or self.count_queued("threads"))

    def count_queued(self, lane: Lane) -> int:
        with self._database.read() as connection:
            return connection.scalar(sa.select(sa.func.count()).where(jobs.c.state == "queued", _in_lane(lane))) or 0

    def in_state(self, *states: JobState, limit: int | None = None) -> list[Job]:
        """List the jobs in these states, oldest first."""
        return self._select(jobs.c.state.in_(states), limit=limit)

    def counts(self) -> dict[JobState, int]:
        with self._database.read() as connection:
            rows = connection.execute(sa.select(jobs.c.state, sa.func.count()).group_by(jobs.c.state))
            return {row[0]: row[1] for row in rows}

    def longest_due(self) -> datetime | None:
        """Return the due time of the job that has waited longest for a worker."""
        is_due = [jobs.c.state.in_(("waiting", "queued")), jobs.c.due_at <= datetime.now(UTC)]
        with self._database.read() as connection:
            due_at: datetime | None = connection.scalar(sa.select(sa.func.min(jobs.c.due_at)).where(*is_due))
        return due_at

    def last_done(self, task: str) -> datetime | None:
        """Return when the newest finished job of a task was created."""
        query = sa.select(sa.func.max(jobs.c.created_at)).where(jobs.c.task == task, jobs.c.state == "done")
        with self._database.read() as connection:
            asked_at: datetime | None = connection.scalar(query)
        return asked_at

    def mark_queued(self, handed_over: Collection[Job]) -> None:
        rounds = sa.tuple_(jobs.c.id, jobs.c.round).in_([(job.id, job.round) for job in handed_over])
        self._update([jobs.c.state == "waiting", rounds], state="queued")

    def start(self, job_id: int, round_: int) -> Job | None:
        """Mark a job as running and count the attempt, so a crash counts too. Return None if that round is over."""
        update = jobs.update().where(*_current(job_id, round_)).values(state="running", attempts=jobs.c.attempts + 1)
        with self._database.write() as connection:
            row = connection.execute(update.returning(*_COLUMNS)).first()
        return Job(*row) if row else None

    def finish(self, job: Job) -> None:
        self._update(_current(job.id, job.round), state="done", error=None)

    def put_back(self, job: Job, seconds: float, why: str | None, *, attempts: int) -> None:
        due_at = datetime.now(UTC) + timedelta(seconds=seconds)
        waiting = {"state": "waiting", "round": job.round + 1, "due_at": due_at}
        self._update(_current(job.id, job.round), **waiting, error=why, attempts=attempts)

    def set_aside(self, job: Job, error: str) -> None:
        self._update(_current(job.id, job.round), state="set-aside", error=error)

    def retry(self, job_ids: Collection[int]) -> int:
        """Give jobs that were set aside a fresh start, and return how many there were."""
        fresh = {"state": "waiting", "round": jobs.c.round + 1, "attempts": 0, "due_at": datetime.now(UTC)}
        return self._update([jobs.c.state == "set-aside", jobs.c.id.in_(job_ids)], **fresh)

    def hurry(self, github_repository: int | None) -> None:
        """Make all of a repository's waiting jobs due now."""
        waiting = [jobs.c.github_repository == github_repository, jobs.c.state == "waiting"]
        self._update(waiting, due_at=datetime.now(UTC))

    def drop(self, github_repository: int | None) -> None:
        with self._database.write() as connection:
            connection.execute(jobs.delete().where(jobs.c.github_repository == github_repository))

    def prune(self, state: JobState, before: datetime) -> None:
        with self._database.write() as connection:
            connection.execute(jobs.delete().where(jobs.c.state == state, jobs.c.due_at < before))

    def _update(self, conditions: list[sa.ColumnElement[bool]], **values: object) -> int:
        with self._database.write() as connection:
            count = connection.execute(jobs.update().where(*conditions).values(**values)).rowcount
        self.changed.set()
        return count

    def _select(self, *conditions: sa.ColumnElement[bool], limit: int | None) -> list[Job]:
        query = sa.select(*_COLUMNS).where(*conditions).order_by(jobs.c.id).limit(limit)
        with self._database.read() as connection:
            return [Job(*row) for row in connection.execute(query)]


def new_job(task: str, github_repository: int | None = None, number: int = 0, argument: str = "") -> dict[str, object]:
    """The row of a job that is due now."""
    now = datetime.now(UTC)
    about = {"task": task, "github_repository": github_repository, "number": number, "argument": argument}
    return about | {"state": "waiting", "round": 0, "attempts": 0, "created_at": now, "due_at": now}


def _in_lane(lane: Lane) -> sa.ColumnElement[bool]:
    return jobs.c.number != 0 if lane == "threads" else jobs.c.number == 0


def _current(job_id: int, round_: int) -> list[sa.ColumnElement[bool]]:
    return [jobs.c.id == job_id, jobs.c.round == round_, jobs.c.state.in_(UNFINISHED)]
