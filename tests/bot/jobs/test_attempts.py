"""What becomes of a job that succeeds, waits, fails or kills its worker."""

import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.github.errors import RateLimited
from bot.jobs.attempts import MAX_ATTEMPTS, Attempts
from bot.jobs.job import Later
from bot.jobs.store import JobStore


@pytest.fixture
def jobs(workspace):
    return JobStore(workspace.database)


def attempt(jobs, error=None):
    def run(job):
        if error:
            raise error

    [job] = jobs.in_state("waiting")
    Attempts(jobs, run, retry_seconds=10).make(job.id, job.round)


def wait_of(job):
    return round((job.due_at - datetime.now(UTC)).total_seconds(), -1)


def test_a_failing_job_backs_off_is_set_aside_and_can_be_retried(workspace, jobs):
    jobs.add("send", 7, 3)
    waits = []
    for _ in range(MAX_ATTEMPTS):
        attempt(jobs, ValueError("boom\nwith the report's text"))
        waits += [wait_of(job) for job in jobs.in_state("waiting")]
    assert waits[:3] == [10, 20, 40] and len(waits) == MAX_ATTEMPTS - 1

    url = workspace.database.url.render_as_string(hide_password=False)
    runner = CliRunner(env={"FIXTRAIL_DATABASE_URL": url, "FIXTRAIL_HOME": str(workspace.settings.home)})
    shown = json.loads(runner.invoke(app, ["jobs", "--json"]).stdout)
    assert (shown["state"], shown["error"]) == ("set-aside", "ValueError: boom")
    assert "not among those set aside" in str(runner.invoke(app, ["jobs", "--retry", "999"]).exception)
    assert runner.invoke(app, ["jobs", "--retry", str(shown["id"])]).exit_code == 0
    attempt(jobs)
    assert jobs.counts() == {"done": 1}


@pytest.mark.parametrize("error", [Later(500, "not yet"), RateLimited(500)])
def test_waiting_is_not_failing(jobs, error):
    jobs.add("send")
    for _ in range(MAX_ATTEMPTS + 1):
        attempt(jobs, error)
    [job] = jobs.in_state("waiting")
    assert (job.attempts, wait_of(job), jobs.due(10)) == (0, 500, [])


def test_a_job_that_keeps_killing_its_worker_is_set_aside(jobs):
    jobs.add("send")
    [job] = jobs.due(1)
    for _ in range(MAX_ATTEMPTS):
        jobs.start(job.id, job.round)
    Attempts(jobs, lambda job: None, 10).make(job.id, job.round)
    assert jobs.counts() == {"set-aside": 1}


def test_asking_twice_makes_one_job_unless_the_first_has_started(jobs):
    jobs.add("sync", 7, delay=600)
    jobs.add("sync", 7)
    [job] = jobs.due(10)
    assert jobs.counts() == {"waiting": 1}
    jobs.start(job.id, job.round)
    jobs.add("sync", 7)
    assert jobs.counts() == {"running": 1, "waiting": 1}


def test_a_round_that_is_over_does_not_run_again(jobs):
    jobs.add("sync")
    [job] = jobs.due(1)
    attempt(jobs, Later(5, "not yet"))
    assert jobs.start(job.id, job.round) is None
