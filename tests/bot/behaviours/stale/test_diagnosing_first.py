"""The guard tells a reporter what the diagnosis knows, and then lets the stale bot take its course."""

import pytest

from bot.behaviours import context
from bot.behaviours.stale import turn
from bot.behaviours.stale.guard import SWEEP
from bot.settings.file import SETTINGS_PATH
from tests.bot.behaviours.stale.stale_bots import LOGIN
from tests.support import sample_project
from tests.support.live_bot import sample_tracker


@pytest.fixture
def marked(github, bot, tmp_path):
    """An issue from before the installation, which a stale bot now marks."""

    def marked(title, body, settings="", command=None):
        tracker = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
        tracker.files[SETTINGS_PATH] = settings.encode()
        github.clock.advance(days=-2)
        issue = tracker.open_issue(title, body)
        github.clock.advance(days=2)
        tracker.install()
        bot.work()
        if command:
            issue.comment(command, by="maintainer")
        issue.label("stale", by=LOGIN)
        bot.work()
        bot.run(SWEEP, tracker)
        return issue

    return marked


def test_an_old_issue_whose_fix_is_out_is_told_and_let_go(bot, marked):
    issue = marked("No start", sample_project.report())
    [told] = bot.comments_on(issue)
    assert told.startswith("**Fixed in tinyserve 1.1.0.**") and issue.labels == ["stale"]


def test_a_bare_report_is_asked_once_and_held_when_it_answers(github, bot, marked):
    issue = marked("Does not work", "Help.", "diagnosis: {ask_for_missing: true}")
    [asked] = bot.comments_on(issue)
    assert asked.startswith("**Could you paste") and issue.labels == ["stale"]
    github.clock.advance(seconds=5)
    issue.comment("It prints nothing at all, why?")
    bot.work()
    assert len(bot.comments_on(issue)) == 1 and issue.labels == []


@pytest.mark.parametrize(
    ("body", "settings"), [("Does not work.", ""), (sample_project.report(), "diagnosis: {enabled: false}")]
)
def test_what_the_settings_keep_it_from_telling_is_held(bot, marked, body, settings):
    issue = marked("No start", body, settings)
    assert (bot.comments_on(issue), issue.labels) == ([], [])


def test_a_muted_issue_is_held_since_its_reporter_cannot_be_told(bot, marked):
    issue = marked("No start", sample_project.report(), command="/fixtrail mute")
    assert (bot.comments_on(issue), issue.labels) == ([], [])


def test_one_event_is_diagnosed_once(bot, tracker, monkeypatch):
    made, real = [], context.diagnose
    for module in (context, turn):
        monkeypatch.setattr(module, "diagnose", lambda *given: made.append(given) or real(*given))
    bot.github.webhooks.hold()
    tracker.open_issue("It hangs", "Nothing is printed.").label("stale", by=LOGIN)
    bot.github.webhooks.send(bot.github.webhooks.take_held()[-1])
    bot.work()
    assert len(made) == 1
