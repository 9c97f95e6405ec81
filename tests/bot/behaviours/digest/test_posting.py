"""The digest from the schedule to GitHub."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.behaviours.digest.posting import DIGEST
from bot.behaviours.digest.sections.score import own_score
from bot.behaviours.digest.store import DigestStore
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.week import WEEK, last_week_due, week_to_show
from bot.behaviours.stale.guard import SWEEP
from bot.outbox.stamp import Stamp
from bot.settings.digest import DigestSettings
from bot.settings.repository import RepositorySettings
from tests.bot.behaviours.digest.support import crash
from tests.support.live_bot import LiveBot
from tests.support.sample_project import report

SETTINGS = ".github/fixtrail.yml"


class Project:
    """Installed long ago, with one report that nobody has answered. `moment` is the bot's clock."""

    def __init__(self, github, bot):
        self.github, self.bot = github, bot
        self.moment = self.due = last_week_due(DigestSettings(), datetime.now(UTC)).due_at(8)
        github.clock.set(self.due - timedelta(days=200))
        self.tracker = github.create_repository("acme/engine", installed=False)
        self.report = self.tracker.open_issue("Crash on load", "It crashes.")
        github.clock.set(datetime.now(UTC))
        self.tracker.install()
        bot.work()
        self.start(bot, installed_at=self.due - timedelta(days=300))

    def start(self, bot, installed_at):
        self.bot, bot.service.clock = bot, lambda: self.moment
        bot.service.installations.update(bot.stored(self.tracker), installed_at=installed_at)

    def hold(self):
        self.github.clock.set(self.due - timedelta(days=199))
        self.report.label("keep-open", by=self.github.app.login)

    def is_held_after(self, days):
        self.moment += timedelta(days=days)
        self.bot.run(SWEEP, self.tracker)
        return self.report.labels == ["keep-open"]

    def configure(self, text):
        self.tracker.set_file(SETTINGS, text)
        self.bot.work()

    def tick(self, moment=None):
        self.moment = moment or self.moment
        self.github.clock.set(self.moment)
        for _ in range(3):
            self.bot.run(DIGEST, self.tracker)

    @property
    def standing(self):
        return [issue for issue in self.tracker.issues.values() if issue.title == "Weekly digest"]

    @property
    def digests(self):
        return [body for issue in self.standing for body in self.bot.comments_on(issue)]


@pytest.fixture
def live(github, bot):
    return Project(github, bot)


def test_each_week_is_posted_once_on_one_issue_at_the_local_hour(live):
    live.configure("digest:\n  timezone: Asia/Shanghai\n  hour: 9\n")
    due = live.due.replace(hour=1) - WEEK
    live.start(live.bot, installed_at=due - timedelta(days=3))
    live.tick(due - timedelta(minutes=1))
    assert live.standing == []
    live.moment = due
    live.bot.run(DIGEST, live.tracker)
    live.bot.skip_the_wait()
    assert len(live.digests) == 1 and "/issues/1)" in live.digests[0]
    live.start(LiveBot(live.github, live.bot.workspace), installed_at=due - timedelta(days=3))
    live.configure("digest:\n  day: tuesday\n")
    live.tick(due + timedelta(days=2))
    assert len(live.digests) == 1
    live.standing[0].close()
    live.tick(due + timedelta(days=9))
    assert (len(live.standing), len(live.digests), live.standing[0].state) == (1, 2, "closed")
    assert not [event for event in live.report.events if event.kind == "cross-referenced"]


def test_a_crash_and_lost_replies_post_nothing_twice(live, monkeypatch):
    live.github.faults.lose_reply("POST", "/issues$")
    live.github.faults.lose_reply("POST", "/comments$")
    with monkeypatch.context() as patch:
        patch.setattr(DigestStore, "add_week", lambda *_: 1 / 0)
        for _ in range(4):
            live.bot.service.jobs.add(DIGEST, live.tracker.id)
            live.bot.service.jobs.hurry(live.tracker.id)
            live.bot.work(may_fail=True)
    assert len(live.digests) == 1
    live.bot.skip_the_wait()
    live.tick()
    assert (len(live.standing), len(live.digests)) == (1, 1)


def test_nothing_is_posted_when_it_is_off_or_there_is_nothing_to_say(live):
    live.configure("digest:\n  enabled: false\n")
    live.tick()
    live.configure("stale:\n  kinds: [question]\n")
    live.tick()
    assert live.standing == []


def test_a_deleted_standing_issue_is_replaced_and_a_deleted_report_leaves_old_digests(live):
    live.tick(live.due - WEEK)
    live.standing[0].delete()
    live.tick()
    assert live.standing == []
    live.tick(live.due)
    assert len(live.digests) == 1 and "Crash on load" in live.digests[0]
    live.report.delete()
    live.tick()
    assert len(live.digests) == 1 and "Crash on load" not in live.digests[0]


def test_a_hold_lapses_only_a_week_after_its_notice_is_on_github(live):
    live.hold()
    live.configure("mode: shadow\n")
    live.tick(live.due - 2 * WEEK)
    assert live.standing == []
    assert live.bot.service.outbox(live.bot.stored(live.tracker)).audit_log.lines(outcome="shadow")
    live.configure("mode: live\n")
    live.github.faults.fail("POST", "/comments$", status=403, message="Issue is locked")
    live.tick(live.due - WEEK)
    assert live.digests == [] and live.is_held_after(8)

    live.tick(live.due)
    assert "Holds about to lapse" in live.digests[0]
    assert live.is_held_after(6) and not live.is_held_after(2)


def test_a_notice_that_activity_overtook_does_not_count(live):
    live.hold()
    live.github.clock.set(live.due - timedelta(hours=1))
    live.report.comment("It still crashes.")
    live.tick()
    assert "Holds about to lapse" in live.digests[0]
    assert live.is_held_after(200)


def test_the_score_counts_what_the_bot_really_said(bot, tracker):
    thanked, disputed = (tracker.open_issue("No start", report(), by=f"user-{n}", number=20 + n) for n in (1, 2))
    unseen = tracker.open_issue("Odd output", "No log.", by="user-3")
    bot.work()
    thanked.comment("Upgraded to 1.1.0 and it works now.", by="user-1")
    disputed.comment("/fixtrail wrong", by="maintainer")
    unseen.comment("Fixed in #8.", by="maintainer")
    bot.work()
    now, settings = datetime.now(UTC) + timedelta(minutes=5), RepositorySettings()
    section = own_score(Survey(bot.knowledge(tracker), settings, week_to_show(None, settings.digest, now), now), set())
    assert section.figures == {"comments": 2, "confirmed": 1, "wrong": 1, "missed": 1, "undecided": 0}
    assert [(line.number, line.facts) for line in section.lines] == [(22, "A maintainer marked it wrong.")]


def test_a_week_that_github_refused_is_not_posted_when_a_line_of_it_is_dropped(live):
    live.github.faults.fail("POST", "/comments$", status=403, message="Issue is locked")
    live.tick()
    live.report.delete()
    live.tick()
    assert (len(live.standing), live.digests) == (1, [])


def test_an_error_that_was_quoted_from_a_comment_goes_when_that_is_deleted(live):
    live.github.clock.set(live.due - timedelta(days=2))
    pasted = [live.report.comment(crash("KeyError: 'private_weights'"), by=f"user-{n}") for n in range(3)]
    live.tick()
    assert "private_weights" in live.digests[0]
    for comment in pasted:
        comment.delete()
    live.tick()
    assert "private_weights" not in live.digests[0] and "Crash on load" in live.digests[0]


def test_a_replaced_standing_issue_is_found_though_only_the_old_one_is_remembered(live):
    live.tick(live.due - WEEK)
    old = live.standing[0]
    old.delete()
    live.bot.work()
    stamp = Stamp(number=0, purpose=DIGEST, subject=f"after {old.number}")
    new = live.tracker.open_issue("Weekly digest", stamp.around("Subscribe."), by=live.github.app.login)
    live.bot.work()
    live.tick(live.due)
    assert (live.standing, len(live.digests)) == ([new], 1)
