"""The server's jobs, kept by DBOS in the same database as all else. Any process may add and list them."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from threading import Event

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, EnqueueOptions

from bot.jobs.deliveries import DELIVERY_TASK, Delivery, DeliveryStore
from bot.jobs.job import SCHEDULE_TASK, Job, JobState, current_job
from bot.server.queue.counters import Counters
from bot.store.owed_jobs import POSTGRES_SCHEMA, SET_ASIDE, Workflows
from bot.store.tables.jobs import carried_jobs
from index.store.database import Database
from index.store.engines import explained
from index.threads.text import storable

APPLICATION = "fixtrail"
APPLICATION_VERSION = "1"
"""DBOS runs only what its own version enqueued. Jobs are just ids, so every release can run every other's."""
WORKFLOW = "job"
THREADS, REPOSITORIES = "threads", "repositories"
"""The two queues. Work on whole repositories has its own, so that a backfill never delays a new issue."""
PARTITIONS = 256
"""A partition runs one job at a time. DBOS visits each at every claim, so issues share a fixed number of them."""
UNFINISHED: tuple[JobState, ...] = ("waiting", "queued", "running")
DELIVERIES_KEPT_FOR = timedelta(days=8)
"""Longer than GitHub offers a delivery again."""
SET_ASIDE_KEPT_FOR = timedelta(days=30)
_LARGEST_PRIORITY = 2**31 - 1
_LAST_ID = "last job"


class JobQueue:
    def __init__(self, database: Database) -> None:
        """Create DBOS's tables if need be, and take over the jobs that an upgrade or a restore brought."""
        self.url = database.url.render_as_string(hide_password=False)
        self.changed = {name: Event() for name in (THREADS, REPOSITORIES, SET_ASIDE)}
        """Set for a queue when this process adds a job that is due, to wake its worker before the next poll."""
        self.counters = Counters(database)
        self._database = database
        self._deliveries = DeliveryStore(database)
        self._workflows = Workflows(database.engine.dialect)
        with explained(database.url, "open the queue in"):
            DBOS.migrate(self.url, schema=POSTGRES_SCHEMA)
            self._client = DBOSClient(
                system_database_engine=database.engine,
                dbos_system_schema=POSTGRES_SCHEMA,
                application_name=APPLICATION,
                retry_connection_errors=False,
            )
            with database.write() as connection:
                for row in connection.execute(carried_jobs.delete().returning(carried_jobs)).all():
                    self._enqueue(connection, Job(**row._mapping))

    def add(self, task: str, github_repository: int | None = None, number: int = 0, *, delay: float = 0) -> None:
        """Add a job, unless the same job is already waiting to start. That one is then due no later than this."""
        cause = current_job.get()
        job = Job.new(task, github_repository, number, cause.delivery if cause else "", delay=delay)
        with self._database.write() as connection:
            # Locks the counter, so that two machines cannot both find no twin.
            self.counters.add(connection, _LAST_ID, 0)
            twins = self._unstarted_twins(connection, job)
            if not twins:
                self._enqueue_new(connection, [job])
        for workflow_id, twin in twins.items():
            if twin.state == "waiting" and not twin.attempts and twin.due_at > job.due_at:
                self._client.set_workflow_delay(workflow_id, delay_seconds=delay)

    def add_deliveries(self, *incoming: Delivery) -> list[Delivery]:
        """Store the new deliveries with their jobs, in one transaction, and return them. Repeats are left out."""
        with self._database.write() as connection:
            fresh = self._deliveries.add(connection, incoming)
            jobs = [Job.new(DELIVERY_TASK, each.github_repository, each.number, each.guid) for each in fresh]
            self._enqueue_new(connection, jobs)
        return fresh

    def add_scheduled(self, name: str, period_start: int) -> None:
        """Add a schedule's job for the period that starts at this Unix time, unless some machine already has."""
        with self._database.write() as connection:
            if self.counters.add(connection, f"schedule {name}", 0) < period_start:
                self.counters.set(connection, f"schedule {name}", period_start)
                self._enqueue_new(connection, [Job.new(SCHEDULE_TASK, argument=name)])

    def put_back(self, workflow_id: str, job: Job) -> None:
        """Queue the next attempt at a workflow's job, or set it aside. A repeated call has no effect."""
        with self._database.write() as connection:
            self._enqueue(connection, job, str(uuid.uuid5(uuid.NAMESPACE_OID, workflow_id)))

    def retry(self, job_ids: Collection[int]) -> int:
        """Give jobs that were set aside a fresh start, and return how many there were."""
        wanted = {key: job for key, job in self._owed(self._workflows.state == SET_ASIDE).items() if job.id in job_ids}
        for workflow_id, job in wanted.items():
            self.put_back(workflow_id, replace(job, state="queued", attempts=0, due_at=datetime.now(UTC)))
            self._client.delete_workflow(workflow_id)
        return len(wanted)

    def hurry(self, github_repository: int | None) -> None:
        for workflow_id, job in self._owed(self._workflows.c.status == "DELAYED").items():
            if job.github_repository == github_repository:
                self._client.set_workflow_delay(workflow_id, delay_seconds=0)

    def drop(self, github_repository: int | None) -> None:
        for workflow_id, job in self._owed(self._workflows.c.status != "PENDING").items():
            if job.github_repository == github_repository:
                self._client.delete_workflow(workflow_id)

    def prune(self) -> None:
        """Remove what was set aside long ago, and old deliveries whose job can no longer run."""
        workflows, now = self._workflows, datetime.now(UTC)
        for workflow_id, job in self._owed(workflows.state == SET_ASIDE).items():
            if job.due_at < now - SET_ASIDE_KEPT_FOR:
                self._client.delete_workflow(workflow_id)
        owed = sa.select(workflows.c.attributes["argument"].as_string()).where(workflows.is_owed)
        self._deliveries.prune(now - DELIVERIES_KEPT_FOR, sparing=owed)

    def is_busy(self) -> bool:
        return self.longest_due(self._workflows.c.queue_name == THREADS) is not None

    def job_of(self, workflow_id: str) -> Job | None:
        return self._owed(self._workflows.c.workflow_uuid == workflow_id).get(workflow_id)

    def in_state(self, *states: JobState, limit: int | None = None) -> list[Job]:
        """List the jobs in these states, oldest first."""
        return list(self._owed(self._workflows.state.in_(states), limit=limit).values())

    def counts(self) -> dict[JobState, int]:
        states = sa.select(self._workflows.state.label("state")).where(self._workflows.is_owed).subquery()
        with self._database.read() as connection:
            rows = connection.execute(sa.select(states.c.state, sa.func.count()).group_by(states.c.state))
            return {row[0]: row[1] for row in rows}

    def longest_due(self, *conditions: sa.ColumnElement[bool]) -> datetime | None:
        """Return the due time of the job that has waited longest for a worker."""
        workflows, now_ms = self._workflows, int(datetime.now(UTC).timestamp() * 1000)
        is_due = (workflows.state == "queued") | ((workflows.state == "waiting") & (workflows.due_ms <= now_ms))
        query = sa.select(sa.func.min(workflows.due_ms)).where(workflows.is_owed, is_due, *conditions)
        with self._database.read() as connection:
            due_ms = connection.scalar(query)
        return None if due_ms is None else datetime.fromtimestamp(due_ms / 1000, UTC)

    def _owed(self, *conditions: sa.ColumnElement[bool], limit: int | None = None) -> dict[str, Job]:
        with self._database.read() as connection:
            return {key: Job(**fields) for key, fields in self._workflows.owed(connection, *conditions, limit=limit)}

    def _unstarted_twins(self, connection: sa.Connection, job: Job) -> dict[str, Job]:
        """DBOS's own deduplication would also count a running job, which may have read its input already."""
        columns = self._workflows.c
        same = [columns.queue_name == queue_of(job), columns.queue_partition_key == _partition_of(job)]
        same += [columns.attributes["task"].as_string() == job.task]
        same += [columns.attributes["number"].as_integer() == job.number]
        # Each is spelt as one of DBOS's partial indexes is, or SQLite would not use it.
        unstarted = ("status = 'DELAYED'", "status = 'ENQUEUED' AND status IN ('ENQUEUED', 'PENDING')")
        return {
            workflow_id: Job(**fields)
            for status in unstarted
            for workflow_id, fields in self._workflows.owed(connection, sa.literal_column(status), *same)
            if fields["github_repository"] == job.github_repository
        }

    def _enqueue_new(self, connection: sa.Connection, jobs: Sequence[Job]) -> None:
        last = self.counters.add(connection, _LAST_ID, len(jobs))
        for job_id, job in enumerate(jobs, last - len(jobs) + 1):
            self._enqueue(connection, replace(job, id=job_id))

    def _enqueue(self, connection: sa.Connection, job: Job, workflow_id: str | None = None) -> None:
        fields = asdict(job) | {"created_at": job.created_at.isoformat(), "error": job.error and storable(job.error)}
        del fields["state"], fields["due_at"]  # DBOS keeps these.
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "workflow_id": workflow_id or str(uuid.uuid4()),
            "app_version": APPLICATION_VERSION,
            "queue_name": queue_of(job),
            "queue_partition_key": _partition_of(job),
            # Without a rising priority, the jobs of one second would run in any order.
            "priority": job.id % _LARGEST_PRIORITY + 1,
            "attributes": fields,
        }
        if (delay := job.due_at - datetime.now(UTC)) > timedelta(0):
            options["delay_seconds"] = delay.total_seconds()
        else:
            self.changed[queue_of(job)].set()
        self._client.enqueue_in_transaction(connection, options)


def queue_of(job: Job) -> str:
    if job.state == SET_ASIDE:
        return SET_ASIDE
    return THREADS if job.number else REPOSITORIES


def _partition_of(job: Job) -> str:
    repository = job.github_repository or 0
    return str((repository + job.number) % PARTITIONS if job.number else repository)
