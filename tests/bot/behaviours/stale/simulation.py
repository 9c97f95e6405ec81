"""A repository on the fake GitHub in which days pass, with a stale bot and the whole of fixtrail."""

import subprocess
import tempfile
from datetime import timedelta
from pathlib import Path

from bot.action import run as action
from bot.action.workflow import Workflow
from bot.behaviours.digest.posting import DIGEST
from bot.behaviours.stale.guard import SWEEP
from bot.cli.init import WORKFLOW_PATH
from bot.runtime.payloads import read_payload
from bot.runtime.service import Service
from bot.settings.file import SETTINGS_PATH
from bot.settings.operator import OperatorSettings
from tests.support.git_repository import GitRepository
from tests.support.runner import LOGIN, PERMISSIONS

QUESTION = "Could you share the command that you ran?"
ANSWER = "It is `serve --tp 2`, on two cards."
PROMISE = "I'll look into this."


class Simulation:
    """fixtrail as an App."""

    def __init__(self, bot, folder, stale_bot, *, settings=None, files=None, installed=True):
        self.bot, self.login = bot, bot.github.app.login
        self._create(bot.github, folder, stale_bot, settings, stale_bot.files if files is None else files)
        bot.service.clock = self.clock.now
        if installed:
            self.install()

    def _create(self, github, folder, stale_bot, settings, files):
        self.stale_bot, self.clock = stale_bot, github.clock
        history = GitRepository(folder)
        history.commit("Start", {"README.md": "An engine", **files}, date=self.clock.now() - timedelta(minutes=5))
        self.repository = github.create_repository(git=history.path, installed=False)
        if settings:
            self.repository.set_file(SETTINGS_PATH, settings)

    def install(self):
        self.repository.install()
        self.settle()

    def report(self, title="The server crashes", body="It stops on the first request.", **details):
        issue = self.repository.open_issue(title, body, **details)
        self.settle()
        return issue

    def say(self, issue, words, by="reporter"):
        comment = issue.comment(words, by=by)
        self.settle()
        return comment

    def settle(self):
        self.bot.work()
        self.clock.advance(minutes=1)

    def keep_schedule(self):
        self.bot.run(SWEEP, self.repository)

    def post_digest(self):
        for _ in range(2):
            self.bot.run(DIGEST, self.repository)

    def pass_days(self, days, *, step=1):
        """The stale bot runs before the sweep, which is the worse order for the guard."""
        for _ in range(0, days, step):
            self.clock.advance(days=step)
            self.run_stale_bot()
            self.clock.advance(minutes=1)
            self.keep_schedule()
            self.clock.advance(minutes=1)

    def run_stale_bot(self):
        for issue in list(self.repository.issues.values()):
            if issue.state == "open" and not issue.is_pull:
                self.stale_bot.visit(issue)

    def writes_on(self, issue):
        """All that fixtrail did there, oldest first."""
        return [what for _, what in self._dated_writes(issue)]

    def interventions_on(self, issue):
        """When it stepped in. Writes that belong together count once."""
        times = [when for when, _ in self._dated_writes(issue)]
        return [when for index, when in enumerate(times) if not index or when - times[index - 1] > timedelta(hours=1)]

    def _dated_writes(self, issue):
        done = [(e.id, e.created_at, f"{e.kind} {e.name or ''}".strip()) for e in issue.events if e.actor == self.login]
        said = [(comment.id, comment.created_at, "commented") for comment in issue.comments_by(self.login)]
        return [(when, what) for key, when, what in sorted(done + said) if self._is_own(key)]

    def _is_own(self, key):
        return True


class ActionSimulation(Simulation):
    """fixtrail as the Action, which shares the stale bot's account. Every run is a scheduled one with no cache."""

    def __init__(self, github, monkeypatch, folder, stale_bot, *, settings=""):
        self.github, self.login, self.folder, self._own_ids = github, LOGIN, folder, set()
        settings += "" if "digest" in settings else "\ndigest: {enabled: false}"
        self._create(github, folder / "origin", stale_bot, settings, stale_bot.files | {WORKFLOW_PATH: "on: issues"})
        subprocess.run(["git", "clone", "--quiet", folder / "origin", folder / "checkout"], check=True)
        files = {"GITHUB_OUTPUT": str(folder / "output"), "GITHUB_STEP_SUMMARY": str(folder / "summary")}
        for name, value in (files | {"FIXTRAIL_GITHUB_API_URL": github.url, "FIXTRAIL_RETRY_SECONDS": "0.001"}).items():
            monkeypatch.setenv(name, value)

        def service(*given):
            made = Service(*given)
            made.clock = self.clock.now
            return made

        monkeypatch.setattr(action, "Service", service)

    @property
    def summaries(self):
        return (self.folder / "summary").read_text()

    def report(self, title="The server crashes", body="It stops on the first request.", **details):
        return self.repository.open_issue(title, body, **details)

    def settle(self):
        self.keep_schedule()
        self.clock.advance(minutes=1)

    def keep_schedule(self):
        first, token = self.github.next_id(), self.github.token(LOGIN, PERMISSIONS)
        name, checkout = self.repository.name, self.folder / "checkout"
        with tempfile.TemporaryDirectory(dir=self.folder) as home:
            workflow = Workflow("schedule", read_payload(b"{}"), name, WORKFLOW_PATH, checkout, token)
            assert action.run(workflow, OperatorSettings(home=Path(home))) == 0, self.summaries
        self._own_ids.update(range(first, self.github.next_id()))

    post_digest = keep_schedule

    def _is_own(self, key):
        return key in self._own_ids


def was_ever_closed(issue):
    return any(event.kind == "closed" for event in issue.events)
