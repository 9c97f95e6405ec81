"""A server started on the data of an earlier release loses nothing and posts nothing twice. See README.md."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.record.store import RecordStore
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support.live_bot import LiveBot
from tests.support.waiting import has_work, wait_until

HERE = Path(__file__).parent
KEPT = [
    "SELECT number, comment_id, verdict, question_digest FROM diagnoses",
    "SELECT number, kind, subject, actor, created_at FROM corrections",
    "SELECT number, purpose, subject, github_id FROM outbox WHERE state = 'done'",
    "SELECT number, purpose, outcome, summary, created_at FROM audit_trail",
    "SELECT number, title, body FROM threads",
    "SELECT number, id, body FROM comments WHERE body NOT LIKE '%<!-- fixtrail%'",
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

    def settle(self, set_aside=()):
        def is_idle():
            self.bot.github.webhooks.flush()
            return not has_work(self.bot.service.jobs)

        wait_until(is_idle, what="the jobs to end")
        assert [job.number for job in self.set_aside()] == list(set_aside)

    def set_aside(self):
        return self.bot.service.jobs.in_state("set-aside")


@pytest.fixture(params=["data folder", "backup"])
def source(request):
    return request.param


@pytest.fixture
def posted_before(github, tracker):
    login = github.app.login
    return {number: [each.body for each in issue.comments_by(login)] for number, issue in tracker.issues.items()}


@pytest.fixture
def server(source, data, github, tracker, posted_before, monkeypatch):
    quick = {"FIXTRAIL_RETRY_SECONDS": "0.01", "FIXTRAIL_HEARTBEAT_SECONDS": "0.2"}
    for name, value in (github.environment() | quick).items():
        monkeypatch.setenv(name, value)
    settings = OperatorSettings()
    if source == "backup":
        assert CliRunner().invoke(app, ["restore", str(data / "backup.db")]).exit_code == 0
    else:
        shutil.copytree(data / "home", settings.home)
    with Workspace(settings) as workspace:
        workspace.repositories.add(tracker.name, git=tracker.clone_url)  # The fake's port differs in each run.
        bot = LiveBot(github, workspace)
        try:
            yield Upgraded(bot, tracker)
        finally:
            bot.running.stop()


@pytest.mark.parametrize("data", [HERE / "250f3bd"], ids=["250f3bd"])
def test_the_first_releases_data_loses_nothing_and_posts_nothing_twice(source, data, server, history, posted_before):
    tracker = server.tracker
    server.settle()
    resumed = server.comments()
    assert _added(posted_before, resumed) == {26: 1, 28: 1, 29: 1, 30: 1}
    assert all("tinyserve 1.1.0" in resumed[number][0] for number in (21, 26))
    assert "#10" in resumed[25][0]
    if source == "data folder":
        # Catching up would find #30 without its delivery, so look for the delivery itself.
        unread = rows(data / "home" / "inbox.db", "SELECT guid FROM inbox")
        assert len(unread) == 1
        assert unread <= rows(server.database, "SELECT guid FROM deliveries WHERE payload IS NULL")
        assert not list(server.database.parent.glob("inbox.db*"))

    _stir(server, data, range(20, 28))
    assert "keep-open" in tracker.issues[24].labels

    history.tag("v1.2.0", date=tracker.github.clock.now())
    tracker.publish_release("v1.2.0")
    server.bot.service.jobs.add("watch-answers", tracker.id)  # the daily job that follows #25
    server.settle()
    released = server.comments()
    assert _added(resumed, released) == {9: 1, 21: 1, 22: 1, 25: 1}
    assert all("tinyserve 1.2.0" in released[number][-1] for number in (21, 22, 25))


@pytest.mark.parametrize("data", [HERE / "5ec0295"], ids=["5ec0295"])
def test_the_second_releases_jobs_are_all_carried_over(data, server, history, posted_before):
    tracker = server.tracker
    server.settle(set_aside=[26])
    # Catching up would find these issues without their jobs, so look for the deliveries themselves.
    unhandled = "SELECT number FROM deliveries WHERE payload IS NOT NULL"
    assert rows(data / "home" / "fixtrail.db", unhandled) == {(26,), (28,), (29,), (30,)}
    assert rows(server.database, unhandled) == {(26,)}
    [failed] = server.set_aside()
    assert (failed.attempts, failed.error) == (10, "OSError: No space left on device")
    assert CliRunner().invoke(app, ["jobs", "--retry", str(failed.id)]).exit_code == 0
    server.settle()
    assert rows(server.database, unhandled) == set()
    resumed = server.comments()
    assert _added(posted_before, resumed) == dict.fromkeys(range(26, 31), 1)
    assert all("tinyserve 1.1.0" in resumed[number][0] for number in (21, *range(26, 31)))

    _stir(server, data, range(21, 28))
    history.tag("v1.2.0", date=tracker.github.clock.now())
    tracker.publish_release("v1.2.0")
    server.settle()
    released = server.comments()
    assert _added(resumed, released) == {9: 1, 22: 1}
    assert "tinyserve 1.2.0" in released[22][-1]


def _stir(server, data, numbers):
    """Any event makes the bot compare an issue's stored hashes with those that it computes now."""
    before = server.comments()
    for number in numbers:
        server.tracker.issues[number].label("triaged")
    server.settle()
    for query in KEPT:
        assert rows(data / "home" / "fixtrail.db", query) <= rows(server.database, query), query
    assert _added(before, server.comments()) == {}


def _added(before, after):
    """How many comments each issue gained."""
    gained = {number: len(comments) - len(before.get(number, [])) for number, comments in after.items()}
    return {number: count for number, count in gained.items() if count}


@pytest.mark.parametrize("data", [HERE / "250f3bd", HERE / "5ec0295"], ids=["250f3bd", "5ec0295"])
def test_the_diagnoses_that_were_posted_are_in_the_track_record(data):
    settings = OperatorSettings()
    shutil.copytree(data / "home", settings.home)
    posted = rows(
        data / "home" / "fixtrail.db",
        "SELECT number FROM diagnoses JOIN outbox USING (repository_id, number) "
        "WHERE verdict != 'none' AND purpose LIKE '%diagnosis' AND github_id IS NOT NULL",
    )
    with Workspace(settings) as workspace:
        (repository,) = workspace.repositories.all()
        said = RecordStore(workspace.knowledge(repository)).said(["posted"])
    assert posted and {(each.number,) for each in said} >= posted
