"""A server started on the data of release 0.1.0 loses nothing and posts nothing twice. See README.md."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support.live_bot import LiveBot
from tests.support.waiting import has_work, wait_until

HERE = Path(__file__).parent
RELEASED = HERE / "home" / "fixtrail.db"
HASHES = "SELECT number, comment_id, verdict, question_digest, sources_digest FROM diagnoses"
KEPT = [
    HASHES,
    "SELECT number, kind, subject, actor, created_at FROM corrections",
    "SELECT number, owner, label, ending FROM holds",
    "SELECT number, purpose, subject, github_id FROM outbox WHERE state = 'done'",
    "SELECT number, purpose, outcome, summary, created_at FROM audit_trail",
    "SELECT number, title, body FROM threads",
    "SELECT number, id, body FROM comments WHERE number != 25",
    "SELECT number, id FROM comments",
    "SELECT guid FROM deliveries",
]


def rows(database, query):
    """`immutable` keeps SQLite from writing journal files beside the committed data."""
    options = "immutable=1" if database.is_relative_to(HERE) else "mode=ro"
    with closing(sqlite3.connect(f"{database.as_uri()}?{options}", uri=True)) as connection:
        return set(connection.execute(query))


class Upgraded:
    """The real worker, with DBOS, on a copy of the released data."""

    def __init__(self, bot, tracker):
        self.bot, self.tracker = bot, tracker
        self.database = bot.workspace.settings.home / "fixtrail.db"

    def comments(self):
        return {number: self.bot.comments_on(issue) for number, issue in self.tracker.issues.items()}

    def settle(self):
        def is_idle():
            self.bot.github.webhooks.flush()
            return not has_work(self.bot.service.jobs)

        wait_until(is_idle, what="the jobs to end")
        assert self.bot.service.jobs.in_state("set-aside") == []


@pytest.fixture(params=["data folder", "backup"])
def source(request):
    return request.param


@pytest.fixture
def posted_before(github, tracker):
    login = github.app.login
    return {number: [each.body for each in issue.comments_by(login)] for number, issue in tracker.issues.items()}


@pytest.fixture
def server(source, github, tracker, posted_before, monkeypatch):
    quick = {"FIXTRAIL_RETRY_SECONDS": "0.01", "FIXTRAIL_HEARTBEAT_SECONDS": "0.2"}
    for name, value in (github.environment() | quick).items():
        monkeypatch.setenv(name, value)
    settings = OperatorSettings()
    if source == "backup":
        assert CliRunner().invoke(app, ["restore", str(HERE / "backup.db")]).exit_code == 0
    else:
        shutil.copytree(HERE / "home", settings.home)
    with Workspace(settings) as workspace:
        workspace.repositories.add(tracker.name, git=tracker.clone_url)  # The fake's port differs in each run.
        bot = LiveBot(github, workspace)
        try:
            yield Upgraded(bot, tracker)
        finally:
            bot.running.stop()


def test_nothing_is_lost_or_posted_twice(source, server, tracker, history, posted_before):
    server.settle()
    resumed = server.comments()
    assert {number: resumed[number] for number in range(20, 25)} == {n: posted_before[n] for n in range(20, 25)}
    # A requested diagnosis was stored without a hash, so it is made again and edited into today's wording.
    assert [body.split("<details>")[0] for body in resumed[25]] == [b.split("<details>")[0] for b in posted_before[25]]
    assert _added(posted_before, resumed) == {26: 1, 28: 1, 29: 1, 30: 1}
    assert resumed[26][0].startswith("**Fixed in tinyserve 1.1.0.**")
    if source == "data folder":
        # Catching up would find #30 without its delivery, so look for the delivery itself.
        unread = rows(HERE / "home" / "inbox.db", "SELECT guid FROM inbox")
        assert len(unread) == 1
        assert unread <= rows(server.database, "SELECT guid FROM deliveries WHERE payload IS NULL")
        assert not list(server.database.parent.glob("inbox.db*"))

    # Any event makes the bot compare an issue's stored hashes with those that it computes now.
    for number in range(20, 28):
        tracker.issues[number].label("triaged")
    server.settle()
    for query in KEPT:
        assert rows(RELEASED, query) <= rows(server.database, query), query
    assert server.comments() == resumed
    assert "keep-open" in tracker.issues[24].labels

    history.tag("v1.2.0", date=tracker.github.clock.now())
    tracker.publish_release("v1.2.0")
    server.bot.service.jobs.add("watch-answers", tracker.id)  # the daily job that follows #25
    server.settle()
    released = server.comments()
    assert _added(resumed, released) == {9: 1, 21: 1, 22: 1, 25: 1}
    assert all("tinyserve 1.2.0" in released[number][-1] for number in (21, 22, 25))


def _added(before, after):
    """How many comments each issue gained."""
    gained = {number: len(comments) - len(before.get(number, [])) for number, comments in after.items()}
    return {number: count for number, count in gained.items() if count}
