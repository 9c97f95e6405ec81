"""Waits for something that another thread or process will do."""

import time
from datetime import UTC, datetime, timedelta


def wait_until(condition, seconds=60, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.03)
    return result


def has_work(jobs):
    """Whether a job is running, due soon or being retried. One that was planned for much later does not count."""
    soon = datetime.now(UTC) + timedelta(seconds=10)
    return any(
        job.state != "waiting" or job.due_at < soon or job.error
        for job in jobs.in_state("waiting", "queued", "running")
    )
