"""`backlog --post`: nothing unconfirmed, nothing twice, and nothing ahead of a new issue."""

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.jobs import tasks
from tests.support import sample_project
from tests.support.live_bot import sample_tracker
from tests.support.sample_project import NAME, report


@pytest.fixture
def tracker(github, bot, tmp_path):
    """Four reports of the fixed bug were open before the App came."""
    repository = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    github.clock.advance(days=-1)
    repository.old = [repository.open_issue("No start", report(), by=f"user-{n}") for n in range(4)]
    github.clock.advance(days=1)
    repository.install()
    bot.work()
    return repository


def post(*options, answer=None):
    return CliRunner().invoke(app, ["backlog", NAME, "--post", *options], input=answer)


def counts(bot, tracker):
    return [len(bot.comments_on(issue)) for issue in tracker.old]


def test_it_previews_asks_and_posts_once(github, bot, tracker):
    declined = post(answer="n\n")
    assert declined.stderr.count("**Fixed in tinyserve 1.1.0.**") == 4 and "as fixtrail[bot]?" in declined.stderr
    assert "--yes" in str(post().exception)
    bot.run(tasks.BACKLOG, tracker)
    assert github.writes() == []

    github.webhooks.hold()  # Otherwise the deliveries of its own comments would be queued ahead of it.
    assert "Posted 4." in post(answer="y\n").stderr
    assert "No comment is due." in post("--yes").stderr
    assert counts(bot, tracker) == [1, 1, 1, 1]


def test_it_leaves_half_the_cap_to_new_issues_and_the_server_goes_on(bot, tracker, monkeypatch):
    monkeypatch.setenv("FIXTRAIL_WRITES_PER_HOUR", "2")
    bot.workspace.settings.writes_per_hour = 2
    assert "3 wait" in post("--yes").stderr
    new = tracker.open_issue("No start", report())
    bot.work()
    assert counts(bot, tracker) == [1, 0, 0, 0] and len(bot.comments_on(new)) == 1

    tracker.old[1].close()
    tracker.old[2].comment("/fixtrail mute", by="maintainer")
    bot.workspace.settings.writes_per_hour = 60
    for _ in range(4):
        bot.skip_the_wait()
    assert counts(bot, tracker) == [1, 0, 0, 1]
    assert bot.service.outbox(bot.stored(tracker)).entries(state="deferred") == []


def test_it_waits_while_a_new_issue_is_queued(bot, tracker):
    tracker.open_issue("No start", report())
    assert "4 wait" in post("--yes").stderr
    assert counts(bot, tracker) == [0, 0, 0, 0]


def test_a_run_that_github_cut_short_is_resumed(github, bot, tracker):
    github.webhooks.hold()
    github.faults.lose_reply("POST", "/comments$", after=1)
    assert post("--yes").exit_code == 1
    assert post().exit_code == 0
    assert counts(bot, tracker) == [1, 1, 1, 1]


def test_without_the_app_it_posts_as_the_tokens_owner(github, tmp_path, monkeypatch):
    repository = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    old = repository.open_issue("No start", report())
    for name, value in {"FIXTRAIL_GITHUB_API_URL": github.url, "GITHUB_TOKEN": github.token()}.items():
        monkeypatch.setenv(name, value)
    assert CliRunner().invoke(app, ["sync", NAME]).exit_code == 0
    assert "as maintainer?" in post(answer="y\n").stderr
    assert len(old.comments_by("maintainer")) == 1
