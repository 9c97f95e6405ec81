"""Whose turn a bisection is, and how the backlog shows it."""

from bot.behaviours.backlog.backlog import build_backlog
from bot.behaviours.backlog.snapshot import Snapshot
from bot.settings.repository import RepositorySettings
from tests.bot.behaviours.commands.test_bisect import CAUSE, Engine


def test_a_bisection_waits_on_its_reporter_and_then_on_the_maintainers(github, bot, tmp_path):
    engine = Engine(github, tmp_path)
    engine.through("app", bot)

    def row():
        knowledge = bot.workspace.knowledge(bot.workspace.repositories.named("example/acme"))
        [only] = build_backlog(Snapshot(knowledge, RepositorySettings())).issues
        return only

    reply = engine.say(issue := engine.report(), "/fixtrail bisect")
    assert (row().group, row().reason) == ("missing", "A bisection waits for the reporter's next test.")
    while "Please try" in reply:
        reply = engine.say(issue, f"/fixtrail {engine.result_of(reply)}")
    ended = row()
    assert (ended.group, ended.step) == ("waiting", "Check the change that it found.")
    assert ended.regression == f"A bisection ended at #{CAUSE}."
