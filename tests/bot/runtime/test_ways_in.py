"""The App, the Action and `sync` with `backlog --post` do the same, alone or mixed on one repository."""

import random
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from bot.cli.init import WORKFLOW_PATH
from bot.cli.main import app
from bot.settings.file import SETTINGS_PATH
from tests.support import sample_project
from tests.support.live_bot import sample_tracker
from tests.support.runner import Runner
from tests.support.sample_project import report

SHADOW_WORKFLOW = "jobs: {a: {steps: [{uses: example/fixtrail/deploy/action@main, with: {mode: shadow}}]}}"


class World:
    """One repository, the three ways in, and how many diagnoses each issue should show."""

    def __init__(self, github, bot, folder, seed, settings="", workflow="on: issues"):
        self.github, self.bot, self.folder, self.random = github, bot, folder, random.Random(seed)
        history = sample_project.build_history(folder / "origin")
        self.tracker = sample_tracker(github, history)
        history.commit("Add fixtrail", {WORKFLOW_PATH: workflow}, date=datetime.now(UTC) - timedelta(days=1))
        self.tracker.files[SETTINGS_PATH] = settings.encode()
        self.runner = Runner(self.tracker, folder / "runner", in_process=True)
        self.deserved = {}

    def install_app(self):
        self.tracker.install()
        self.bot.work()

    def app(self, _):
        self.bot.work()

    def action(self, issue):
        if self.random.random() < 0.5:
            self.runner.caches.clear()
        result = self.runner.on(issue) if issue and self.random.random() < 0.7 else self.runner.run("schedule")
        assert result.status == 0, result.log

    def command_line(self, _):
        self.fixtrail("sync", self.tracker.name)
        return self.fixtrail("backlog", self.tracker.name, "--post", "--yes")

    def fixtrail(self, *arguments):
        as_person = dict.fromkeys(["FIXTRAIL_APP_ID", "FIXTRAIL_PRIVATE_KEY_FILE"])
        as_person |= {"FIXTRAIL_HOME": str(self.folder / "laptop"), "GITHUB_TOKEN": self.github.token("maintainer")}
        result = CliRunner().invoke(app, list(arguments), env=as_person)
        assert result.exit_code == 0 or "shadow mode" in str(result.exception), repr(result.exception)
        return result

    def diagnoses(self, issue):
        return [each for each in issue.comments if "**Fixed in tinyserve" in each.body]

    def something_happens(self):
        self.github.clock.advance(seconds=2)
        issue = self.random.choice([*self.deserved]) if self.deserved else None
        what = self.random.choice(["report", "report", "muted report", "mute", "chat", "edit", "delete"])
        if issue is None or what.endswith("report"):
            issue = self.tracker.open_issue("No start", report(), by=f"reporter-{len(self.deserved)}")
            self.deserved[issue] = 1
        if what.startswith("mute"):
            issue.comment("/fixtrail mute", by="maintainer")
            self.deserved[issue] = len(self.diagnoses(issue))
        elif what == "chat":
            issue.comment(self.random.choice(["Any news?", "/fixtrail mute"]), by="bystander")
        elif what == "edit":
            issue.edit(body=report(words=f"Attempt {self.random.random()}."))
        elif what == "delete" and self.diagnoses(issue):
            self.diagnoses(issue)[0].delete(by="moderator")
            self.deserved[issue] = 0
        return issue

    def play(self, names, events):
        if "app" in names:
            self.install_app()
        ways = [getattr(self, name) for name in names]
        for _ in range(events):
            issue = self.something_happens()
            for way in self.random.sample(ways, self.random.randint(0, min(len(ways), 2))):
                way(issue)
            assert all(len(self.diagnoses(each)) <= most for each, most in self.deserved.items())
        for way in ways:
            way(None)


ALL = ("app", "action", "command_line")


@pytest.mark.parametrize(("ways", "seed"), [*(((way,), 1) for way in ALL), (ALL, 1), (ALL, 2)], ids=str)
def test_each_deserved_comment_appears_once(github, bot, tmp_path, ways, seed):
    world = World(github, bot, tmp_path, seed)
    world.play(ways, events=12)
    assert {issue.number: len(world.diagnoses(issue)) for issue in world.deserved} == {
        issue.number: count for issue, count in world.deserved.items()
    }
    assert set(world.deserved.values()) == {0, 1} and not github.requests_to("DELETE")


def test_in_shadow_mode_none_of_them_writes(github, bot, tmp_path):
    World(github, bot, tmp_path, 3, settings="mode: shadow").play(ALL, events=4)
    assert github.writes() == []


@pytest.mark.parametrize(
    "wish",
    [{"workflow": SHADOW_WORKFLOW}, {"settings": "diagnosis: {verdicts: {upgrade: false}}"}],
    ids=["workflow", "verdict"],
)
def test_the_command_line_follows_the_repositorys_wishes(github, bot, tmp_path, wish):
    world = World(github, bot, tmp_path, 0, **wish)
    world.tracker.open_issue("No start", report())
    world.command_line(None)
    assert github.writes() == []


def test_the_backlog_leaves_alone_what_the_action_answered_or_people_silenced(github, bot, tmp_path):
    world = World(github, bot, tmp_path, 0)
    answered, muted, deleted = (world.tracker.open_issue("No start", report(), by=name) for name in "abc")
    muted.comment("/fixtrail mute", by="maintainer")
    world.runner.on(deleted)
    deleted.comments[0].delete()
    assert "No comment is due" in world.command_line(None).stderr
    assert [len(world.diagnoses(each)) for each in (answered, muted, deleted)] == [1, 0, 0]


def test_after_sync_a_replay_has_the_settings_and_only_a_public_repository_is_public(github, bot, workspace, tmp_path):
    world = World(github, bot, tmp_path, 0, settings="diagnosis: {verdicts: {upgrade: false}}")
    issue = world.tracker.open_issue("No start", report())
    world.fixtrail("sync", world.tracker.name)
    assert '"verdict": "none"' in world.fixtrail("diagnose", "--json", world.tracker.name, str(issue.number)).stdout
    world.install_app()
    hidden = github.create_repository("example/hidden", private=True)
    bot.work()
    assert [bot.stored(each).is_public for each in (world.tracker, hidden)] == [True, False]


@pytest.mark.parametrize("meanwhile", ["nothing", "closed", "answered", "muted", "edited away"])
def test_a_comment_that_had_to_wait_is_sent_only_if_it_is_still_due(github, bot, tracker, monkeypatch, meanwhile):
    github.faults.fail("POST", "/comments$", status=403, message="Resource not accessible by integration")
    issue = tracker.open_issue("No start", report())
    bot.work(may_fail=True)
    github.webhooks.hold()
    github.clock.advance(seconds=2)
    {
        "nothing": lambda: None,
        "closed": issue.close,
        "answered": lambda: issue.comment("That is mended in 1.1.0.", by="maintainer"),
        "muted": lambda: issue.comment("/fixtrail mute", by="maintainer"),
        "edited away": lambda: issue.edit(body="It was my disk."),
    }[meanwhile]()
    monkeypatch.setattr("bot.runtime.repository.LATE_AFTER", timedelta(0))
    bot.skip_the_wait()
    assert len(bot.comments_on(issue)) == (meanwhile == "nothing")


def test_an_event_is_diagnosed_once(github, bot, tracker, monkeypatch):
    from bot.behaviours import context

    tracker.set_file(SETTINGS_PATH, "triage: {card: true}")
    bot.work()
    calls, diagnose = [], context.diagnose
    monkeypatch.setattr(context, "diagnose", lambda *given: calls.append(given) or diagnose(*given))
    issue = tracker.open_issue("No start", report())
    bot.work()
    assert (len(bot.comments_on(issue)), len(calls)) == (2, 1)


def test_an_issues_type_and_a_hidden_comment_are_read(github, bot, tracker):
    github.webhooks.hold()
    issue = tracker.open_issue("No start", report())
    issue.issue_type = "Bug"
    issue.comment("That is mended in 1.1.0.", by="maintainer").hide()
    github.webhooks.take_held()
    bot.catch_up()
    assert bot.knowledge(tracker).threads.get(issue.number).issue_type == "Bug" and len(bot.comments_on(issue)) == 1


def test_deleting_another_bots_comment_does_not_silence_this_one(github, bot, tmp_path):
    world = World(github, bot, tmp_path, 0)
    issue = world.tracker.open_issue("No start", "It does not start.")
    issue.comment("Have you tried a restart?", by="other[bot]").delete(by="maintainer")
    github.clock.advance(seconds=5)
    issue.edit(body=report())
    world.runner.on(issue, "edited")
    assert len(world.diagnoses(issue)) == 1
