"""Those who wait for a fix hear of its merge and of its release, once each."""

from datetime import timedelta

import pytest

from bot.behaviours.follow import revisit, store
from bot.jobs import tasks
from tests.support import sample_project
from tests.support.live_bot import merge_sample_fix, sample_tracker
from tests.support.sample_project import ISSUE, report


class Project:
    def __init__(self, github, bot, folder):
        self.bot = bot
        self.history = sample_project.build_history(folder, until=5)
        self.tracker = sample_tracker(github, self.history, fixed=False)
        self.tracker.install()
        bot.work()

    def report(self, **options):
        issue = self.tracker.open_issue(options.pop("title", "No start"), report(**options), number=self._number())
        self.bot.work()
        return issue

    def merge(self):
        sample_project.advance(self.history, since=5, until=10)
        merge_sample_fix(self.tracker, self.history)
        self.tracker.push()
        self.bot.work()

    def release(self):
        sample_project.advance(self.history, since=10, until=20)
        self.tracker.publish_release("v1.1.0")
        self.bot.work()

    def _number(self):
        return max(20, self.tracker.next_number())


@pytest.fixture
def project(github, bot, tmp_path):
    return Project(github, bot, tmp_path / "origin")


def test_the_merge_and_the_release_are_each_told_once(bot, project):
    issue = project.report()
    assert len(bot.comments_on(issue)) == 1
    project.merge()
    project.release()
    project.tracker.publish_release("v1.1.0")
    bot.catch_up()
    diagnosis, merged, released = bot.comments_on(issue)
    assert diagnosis.startswith("**Fixed in tinyserve 1.1.0.**")
    assert merged.startswith("**The fix is merged** (#8)")
    assert released.startswith("**The fix is released in tinyserve 1.1.0** (#8)")
    [on_original] = bot.comments_on(project.tracker.issues[ISSUE])
    assert on_original.startswith("**The fix is released in tinyserve 1.1.0** (#8).\n")


def test_those_who_pasted_a_traceback_on_the_original_hear_of_the_release_once(bot, project):
    original = project.tracker.issues[ISSUE]
    for login in ("second", "third"):
        original.comment(report(), by=login)
    bot.work()
    project.merge()
    project.release()
    bot.catch_up()
    assert sum(body.startswith("**The fix is released") for body in bot.comments_on(original)) == 1


@pytest.mark.parametrize("said", ["/fixtrail mute", "This will be in 1.1.0."])
def test_an_original_that_is_muted_or_knows_gets_no_news(bot, project, said):
    project.report()
    project.merge()
    project.tracker.issues[ISSUE].comment(said, by="maintainer")
    bot.work()
    project.release()
    assert bot.comments_on(project.tracker.issues[ISSUE]) == []


def test_a_promised_release_is_told_in_chinese_on_a_closed_issue_without_any_delivery(github, bot, project):
    project.merge()
    issue = project.report(title="无法启动", words="加载旧的模型时引擎无法启动，请问怎么解决？")
    issue.close()
    github.webhooks.hold()
    project.release()
    bot.catch_up()
    assert bot.comments_on(issue)[1].startswith("**修复已随 tinyserve 1.1.0 发布**")


def test_a_reporter_who_linked_the_issue_hears_only_of_its_fix(bot, project):
    issue = project.report(words=f"Looks like #{ISSUE}.")
    assert bot.comments_on(issue) == []
    project.merge()
    [diagnosis] = bot.comments_on(issue)
    assert diagnosis.startswith("**Fixed by #8, which is merged")
    project.release()
    assert bot.comments_on(issue)[1].startswith("**The fix is released")


def test_only_so_many_are_told_at_a_time(bot, project, monkeypatch):
    monkeypatch.setattr(store, "_BATCH", 2)
    project.merge()
    issues = [project.report() for _ in range(3)]
    monkeypatch.setattr(revisit, "MAX_ISSUES_PER_RUN", 2)
    project.release()
    bot.run(tasks.REVISIT, project.tracker)
    assert [len(bot.comments_on(issue)) for issue in issues] == [2, 2, 1]
    monkeypatch.setattr(revisit, "TIME_BETWEEN_RUNS", timedelta(0))
    bot.skip_the_wait()
    assert [len(bot.comments_on(issue)) for issue in issues] == [2, 2, 2]


def test_no_news_follows_a_comment_that_was_deleted(bot, project):
    issue = project.report()
    issue.comments[0].delete()
    project.merge()
    project.release()
    assert bot.comments_on(issue) == []
