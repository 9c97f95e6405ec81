"""Takes jobs from the server's real queue in the test's own thread, as DBOS would, without starting DBOS."""

import time

import sqlalchemy as sa

from bot.store.owed_jobs import Workflows


def run_next(database, jobs, attempt):
    """Give the oldest due job to `attempt`, and put back what that returns. Return False if none is due."""
    workflows = Workflows(database.engine.dialect)
    is_due = (workflows.state == "queued") | ((workflows.state == "waiting") & (workflows.due_ms <= time.time() * 1000))
    with database.write() as connection:
        workflow_id, _ = next(workflows.owed(connection, is_due, limit=1), (None, None))
        if workflow_id is None:
            return False
        own = workflows.c.workflow_uuid == workflow_id
        claim = {"status": "PENDING", "recovery_attempts": workflows.c.recovery_attempts + 1}
        connection.execute(sa.update(workflows.table).where(own).values(claim))
    if unfinished := attempt(jobs.job_of(workflow_id)):
        jobs.put_back(workflow_id, unfinished)
    with database.write() as connection:
        connection.execute(sa.delete(workflows.table).where(own))
    return True
