"""A bisection in a thread, and a recorded cause."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from bot.cli.init import WORKFLOW_PATH
from bot.settings.file import SETTINGS_PATH
from tests.support.acme import crash, frame, project
from tests.support.live_bot import unstamped
from tests.support.runner import Runner

CAUSE = 6
SUMS = "def total(values):\n    return sum(values{})\n"
WORDS = "acme==1.2.0\n\nIt worked in 1.0.0."


class Engine:
    """#1 to #4, 1.1.0, #5 to #12, 1.2.0. #6 breaks `total`."""

    def __init__(self, github, folder):
        changes = [(f"Change part {n} (#{n})", {f"acme/part{n}.py": f"VALUE = {n}\n"}) for n in range(1, 13)]
        changes[CAUSE - 1][1]["acme/sums.py"] = SUMS.format(".flat_values")
        self.history = project(
            folder / "origin", {"acme/sums.py": SUMS.format("")}, *changes[:4], "v1.1.0", *changes[4:], "v1.2.0"
        )
        self.shas = {n: self.history.sha(f"main~{12 - n}") for n in range(1, 13)}
        self.history.commit("Add fixtrail", {WORKFLOW_PATH: "on: issues"}, date=datetime.now(UTC) - timedelta(days=1))
        self.github, self.folder = github, folder
        self.tracker = github.create_repository("example/acme", git=self.history.path, installed=False)
        for number, sha in self.shas.items():
            self.tracker.open_pull(f"Change part {number}", by="author-of-it").merge(sha)
        github.clock.advance(seconds=30)

    def through(self, way, bot):
        if way == "app":
            self.tracker.install()
            bot.work()
        runner = Runner(self.tracker, self.folder / "runner", in_process=True)
        self.runner = runner
        self.work = (lambda _: bot.work()) if way == "app" else runner.on

    def report(self, body=WORDS, title="Wrong totals", by="reporter"):
        self.github.clock.advance(seconds=1)
        issue = self.tracker.open_issue(title, body, by)
        self.work(issue)
        return issue

    def say(self, issue, line, by="reporter"):
        """Return the comment that it brought, if any."""
        self.github.clock.advance(seconds=1)
        said = issue.comment(line, by)
        self.work(issue)
        return "" if issue.comments[-1] is said else unstamped(issue.comments[-1].body)

    def result_of(self, reply):
        build = re.search(r"Please try acme ([\w.]+)\.\*\*", reply)[1]
        number = 4 if build == "1.1.0" else next(n for n, sha in self.shas.items() if sha.startswith(build))
        return "bad" if number >= CAUSE else "good"

    def traceback(self, at="v1.2.0"):
        failed = frame(self.history, "acme/sums.py", "return sum", "total", at)
        return crash(
            "AttributeError: 'RaggedBatch' object has no attribute 'flat_values'", failed, stated=f"acme=={at[1:]}"
        )


@pytest.fixture
def engine(github, tmp_path):
    return Engine(github, tmp_path)


@pytest.mark.parametrize("way", ["app", "action with no cache"])
def test_a_whole_bisection_with_a_skip_and_a_correction(github, bot, engine, way):
    engine.through(way, bot)
    issue = engine.report()
    reply = engine.say(issue, "/fixtrail bisect")
    state = issue.comments[-1]
    assert 'pip install "acme==1.1.0"' in reply and "12 changes are left" in reply
    assert "only" in engine.say(issue, "/fixtrail bad", by="bystander").lower()
    engine.say(issue, "/fixtrail bad")
    assert "I took back the answer for 1.1.0" in engine.say(issue, "/fixtrail undo")
    assert "--force-reinstall" in engine.say(issue, "/fixtrail good")
    assert "cannot be bad, since 1.1.0 is good" in engine.say(issue, f"/fixtrail bad {engine.shas[2]}")
    reply = engine.say(issue, f"/fixtrail skip {engine.shas[9]}")
    while "Please try" in reply:
        reply = engine.say(issue, f"/fixtrail {engine.result_of(reply)}")
    assert f"the first bad change is #{CAUSE} " in reply and "author-of-it" not in reply
    assert "| 1.1.0 | good |" in state.body and "skipped" in state.body and f"is #{CAUSE} " in state.body
    card = engine.say(issue, "/fixtrail diagnose", by="maintainer")
    assert re.search(rf"Pull request {CAUSE}\].*found by the bisection in this thread", card)


def test_an_answer_is_about_the_build_that_its_author_saw(github, bot, engine):
    engine.through("app", bot)
    issue = engine.report()
    assert "No bisection" in engine.say(issue, "/fixtrail good")
    engine.say(issue, "/fixtrail bisect")
    state, first = issue.comments[-1], issue.comment("/fixtrail bad")
    assert "which build" in engine.say(issue, "/fixtrail good")
    github.clock.advance(seconds=1)
    first.edit("/fixtrail good")
    bot.work()
    assert "| 1.1.0 | good |" in state.body and "| bad |" not in state.body and "8 changes are left" in state.body


@pytest.mark.parametrize(
    ("words", "answer", "end", "ending"),
    [
        ("1.1.0 main", "good", "bad", "works,** so this range does not show the cause"),
        ("1.1.5 1.2.0", "bad", "good", "1.1.0 has the bug already"),
    ],
)
def test_an_end_that_nobody_tested_is_tried_before_a_change_is_blamed(bot, engine, words, answer, end, ending):
    engine.through("app", bot)
    issue = engine.report("The totals are wrong.")
    replies = [engine.say(issue, f"/fixtrail bisect {words}")]
    while "Please try" in replies[-1]:
        replies.append(engine.say(issue, f"/fixtrail {answer}, just as before"))
    assert f"rests on its being {end}" in replies[-2]
    assert ending in replies[-1] and "caused-by" not in replies[-1]


@pytest.mark.parametrize("way", ["app", "action with no cache"])
def test_an_edited_answer_replaces_the_first(github, bot, engine, way):
    engine.through(way, bot)
    issue = engine.report()
    engine.say(issue, "/fixtrail bisect")
    state = issue.comments[-1]
    engine.say(issue, first := f"/fixtrail good {engine.shas[8]}")
    github.clock.advance(seconds=5)
    (answer := issue.comments[-2]).edit("/fixtrail good 1.1.0")
    bot.work() if way == "app" else engine.runner.on(issue, "edited", answer, previous_body=first)
    assert state.body.count("| good |") == 1 and "8 changes are left" in state.body


def test_a_long_bisection_stays_within_the_limits_of_commands_and_requests(github, bot, engine):
    engine.through("action", bot)
    issue, costs = engine.report(), []
    for line in ["bisect", *["bad", "undo"] * 5]:
        before = len(github.requests)
        reply = engine.say(issue, f"/fixtrail {line}")
        costs.append(len(github.requests) - before)
    assert "I took back" in reply and costs[-1] <= costs[2]


def test_a_write_left_waiting_in_the_cache_does_not_undo_later_answers(github, bot, engine):
    engine.through("action", bot)
    issue, runner = engine.report(), engine.runner
    engine.say(issue, "/fixtrail bisect")
    state, usual = issue.comments[-1], runner.environment
    issue.comment("/fixtrail good")
    runner.environment = usual | {"FIXTRAIL_WRITES_PER_HOUR": "1"}
    runner.run("schedule")
    runner.environment = usual
    runner.on(issue)
    for _ in range(2):
        engine.say(issue, "/fixtrail skip")
    assert state.body.count("| skipped |") == 2


def test_a_fix_that_is_open_or_came_before_the_release_is_told_truly(bot, engine):
    engine.through("app", bot)
    pull = engine.tracker.open_pull("Mend the sums", by="maintainer")
    for fix, said in ((pull.number, "broken from 1.2.0."), (8, "mended before any release had it")):
        issue = engine.report(f"The totals are wrong by {fix}.")
        engine.say(issue, f"/fixtrail fixed-by #{fix}", by="maintainer")
        assert said in engine.say(issue, f"/fixtrail caused-by #{CAUSE}", by="maintainer")


def test_the_settings_describe_builds_that_need_no_compiling(bot, engine):
    engine.through("app", bot)
    issue = engine.report("The totals are wrong.")
    assert "which version worked" in engine.say(issue, "/fixtrail bisect")
    assert "is newer than" in engine.say(issue, "/fixtrail bisect 1.2.0 1.1.0")
    engine.tracker.set_file(SETTINGS_PATH, "bisect: {commit_build: 'docker pull example/acme:{commit}'}")
    assert re.search(r"docker pull example/acme:\w{40}\n", engine.say(issue, "/fixtrail bisect 1.1.0 1.2.0"))
    engine.tracker.set_file(
        SETTINGS_PATH, "bisect: {nightly_build: 'pip install acme-nightly=={date}', nightly_hour: 1}"
    )
    day, build = re.search(r"acme (\w+)\..*==(\d{8})", engine.say(issue, "/fixtrail bisect 1.1.0 1.2.0"), re.S).group(
        2, 1
    )
    assert engine.history.git("log", "-1", "--format=%cd", "--date=format:%Y%m%d", build) == day


def test_a_recorded_cause_gives_later_reports_the_last_good_release_and_then_the_way_out(github, bot, engine):
    engine.through("app", bot)
    original = engine.report(engine.traceback())
    assert "only" in engine.say(original, f"/fixtrail caused-by #{CAUSE}").lower()
    learned = engine.say(original, f"/fixtrail caused-by #{CAUSE}", by="maintainer")
    assert "broken from 1.2.0." in learned and "The last release before it is 1.1.0." in learned

    later = engine.report(engine.traceback(), by="second")
    [comment] = bot.comments_on(later)
    assert comment.startswith(
        f"**This is the regression in #{original.number},** which a maintainer traced to #{CAUSE}."
    )
    assert "go back to 1.1.0" in comment and 'pip install "acme<1.2.0"' in comment

    engine.history.revert(engine.shas[CAUSE], date=github.clock.now() - timedelta(hours=1))
    engine.history.tag("v1.2.1")
    engine.tracker.publish_release("v1.2.1")
    bot.work()
    assert (
        "broken from 1.2.0, and fixed in 1.2.1" in bot.comments_on(later)[0]
        and '"acme>=1.2.1"' in bot.comments_on(later)[0]
    )
    assert "1.2.1" in bot.comments_on(later)[1]
