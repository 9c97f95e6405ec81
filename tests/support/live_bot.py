"""The whole bot in this process, as the fake GitHub's App, with jobs run when the test says.

def test_something(bot, tracker):
    issue = tracker.open_issue("Crash", sample_project.report())
    bot.work()
    assert "Fixed in" in bot.comments_on(issue)[0]
"""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient

from bot.jobs import tasks
from bot.server.queue.attempts import Attempts
from bot.server.running import Running
from bot.server.web.app import create_app
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support import sample_project
from tests.support.queued_jobs import run_next


def unstamped(body):
    return body.partition("\n\n")[2] if body.startswith("<!-- fixtrail-stamp") else body


class LiveBot:
    def __init__(self, github, workspace):
        self.github = github
        self.workspace = workspace
        self.running = Running(workspace)
        self.service = self.running.service
        self.running.start()
        self.http = TestClient(create_app(self.running))
        self._receiving = threading.Lock()
        github.webhooks.receiver = self.receive

    def receive(self, delivery):
        with self._receiving:  # The test client starts an event loop for each request, and a real server has one.
            return self.http.post("/webhook", content=delivery.body, headers=delivery.headers).status_code

    def work(self, *, may_fail=False):
        """Run every job that is due, and those that follow from them. A failure fails the test, unless `may_fail`."""
        failures = []

        def run(job):
            try:
                self.running.run(job)
            except Exception as error:
                failures.append((job.id, error))
                raise

        attempts = Attempts(run, retry_seconds=3600, metrics=self.running.metrics)
        while run_next(self.workspace.database, self.running.jobs, attempts.make):
            pass
        counted = {job.id for job in self.service.jobs.in_state("waiting", "set-aside") if job.attempts}
        for job_id, error in failures:
            if job_id in counted and not may_fail:
                raise error

    def skip_the_wait(self):
        """Make every waiting job due, and run it."""
        for job in self.service.jobs.in_state("waiting"):
            self.service.jobs.hurry(job.github_repository)
        self.work()

    def run(self, task, repository=None):
        """Run a task now: one of the schedule's for a fake repository, or one of the App's."""
        self.service.jobs.add(task, repository and repository.id)
        self.work()

    def catch_up(self):
        self.run(tasks.RECOVER)

    def stored(self, repository):
        return self.workspace.repositories.by_github_id(repository.id)

    def knowledge(self, repository):
        return self.workspace.knowledge(self.stored(repository))

    def comments_on(self, issue):
        return [unstamped(comment.body) for comment in issue.comments_by(self.github.app.login)]


def sample_tracker(github, history, *, fixed=True):
    """The sample project on the fake, not yet installed. Without `fixed`, its issue is open and has no fix.

    The clock is left a little ahead, so that what the test opens is newer than the installation.
    """
    repository = github.create_repository(sample_project.NAME, git=history.path, installed=False)
    github.clock.advance(days=-10)
    body = sample_project.report(words="Loading an older checkpoint stops with an error.")
    repository.open_issue("Older checkpoints do not load", body, by="first-reporter", number=sample_project.ISSUE)
    if fixed:
        github.clock.advance(days=5)
        merge_sample_fix(repository, history)
    github.clock.set(datetime.now(UTC) + timedelta(seconds=30))
    return repository


def merge_sample_fix(repository, history):
    pull = repository.open_pull(
        "Tidy the loader's defaults", f"Fixes #{sample_project.ISSUE}", number=sample_project.FIX
    )
    pull.merge(history.sha())


@pytest.fixture
def bot(github, monkeypatch):
    for name, value in (github.environment() | {"FIXTRAIL_WORKERS": "0", "FIXTRAIL_RETRY_SECONDS": "0.0001"}).items():
        monkeypatch.setenv(name, value)
    with Workspace(OperatorSettings()) as workspace:
        yield LiveBot(github, workspace)


@pytest.fixture
def tracker(github, bot, tmp_path):
    """The sample project with its fix released, installed and backfilled."""
    repository = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    repository.install()
    bot.work()
    return repository
