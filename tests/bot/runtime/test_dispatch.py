"""Installation, edits, deletions, renames and missed deliveries."""

import pytest
import sqlalchemy as sa

from bot.outbox.actions import AddLabel
from bot.settings.file import SETTINGS_PATH
from bot.stored_settings import settings_for
from index.store.columns import metadata
from tests.support import sample_project
from tests.support.live_bot import sample_tracker
from tests.support.sample_project import ISSUE, report

PRIVATE = "zanzibar"


def tables_holding(bot, text):
    with bot.workspace.database.read() as connection:
        rows = {table.name: connection.execute(sa.select(table)).all() for table in metadata.sorted_tables}
    return {name for name in rows if any(text in str(value) for row in rows[name] for value in row)}


def test_installing_backfills_in_silence_and_then_answers_issues_opened_meanwhile(github, bot, tmp_path):
    tracker = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    now = github.clock.now()
    github.clock.advance(minutes=-5)
    old = tracker.open_issue("Old", report())
    github.clock.set(now)
    github.faults.fail("POST", "graphql", times=3)
    tracker.install()
    new = tracker.open_issue("New", report())
    old.label("bug")
    bot.work(may_fail=True)
    assert github.writes() == []
    bot.skip_the_wait()
    assert (len(bot.comments_on(old)), len(bot.comments_on(new))) == (0, 1)


@pytest.mark.parametrize("is_listed", [True, False], ids=["listed as failed", "never heard of"])
def test_catching_up_makes_good_a_missed_installation_issue_and_deletion(github, bot, tmp_path, is_listed):
    def lose_deliveries():
        held = github.webhooks.take_held()
        github.webhooks.drop(held if is_listed else [])
        bot.catch_up()

    tracker = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    github.webhooks.hold()
    tracker.install()
    lose_deliveries()
    issue, doomed = tracker.open_issue("No start", report()), tracker.open_issue("Oops", PRIVATE)
    lose_deliveries()
    assert len(bot.comments_on(issue)) == 1 and tables_holding(bot, PRIVATE)
    doomed.delete()
    lose_deliveries()
    assert tables_holding(bot, PRIVATE) == set()
    tracker.uninstall()
    lose_deliveries()
    assert bot.workspace.repositories.all() == []


def test_changes_within_one_second_end_right_in_any_order(github, bot, tracker):
    github.webhooks.hold()
    issue = tracker.open_issue("First", "one")
    comment = issue.comment("draft")
    comment.edit("final")
    issue.edit(title="Second")
    issue.label("bug")
    issue.close()
    for delivery in github.webhooks.take_held()[::-1]:
        github.webhooks.send(delivery)
    bot.work()
    thread = bot.knowledge(tracker).threads.get(issue.number)
    assert (thread.title, thread.state, thread.labels, thread.comments[0].body) == (
        "Second",
        "closed",
        ("bug",),
        "final",
    )
    assert {(event.kind, event.actor.login) for event in thread.events} == {
        ("labeled", "maintainer"),
        ("closed", "maintainer"),
    }


@pytest.mark.parametrize("what", ["issue", "comment", "transfer"])
def test_deleted_text_leaves_every_table_and_a_late_delivery_does_not_bring_it_back(github, bot, tracker, what):
    text = report().replace("/opt/venv", f"/opt/{PRIVATE}")
    issue = tracker.open_issue("No start", "" if what == "comment" else text)
    target = issue.comment(text) if what == "comment" else issue
    late = github.webhooks.deliveries[-1]
    bot.work()
    assert {"diagnoses"} < tables_holding(bot, PRIVATE)
    target.transfer(github.create_repository("other/place", installed=False)) if what == "transfer" else target.delete()
    bot.work()
    late.guid += "-late"
    github.webhooks.send(late)
    bot.work()
    assert tables_holding(bot, PRIVATE) == set()


def test_a_diagnosis_stops_citing_an_issue_that_was_deleted(bot, tracker):
    issue = tracker.open_issue("No start", report())
    bot.work()
    tracker.issues[ISSUE].delete()
    bot.work()
    assert f"#{ISSUE}" not in bot.comments_on(issue)[0]


def test_a_rename_keeps_the_history_and_outlasts_a_late_delivery(github, bot, tracker):
    github.webhooks.hold()
    issue = tracker.open_issue("No start", report())
    tracker.rename("example/renamed")
    for delivery in github.webhooks.take_held()[::-1]:
        github.webhooks.send(delivery)
    bot.work()
    [stored] = bot.workspace.repositories.all()
    assert (stored.name, stored.git) == ("example/renamed", tracker.clone_url)
    assert f"#{ISSUE}" in bot.comments_on(issue)[0]


def test_a_new_repository_does_not_inherit_the_history_of_its_namesake(github, bot, tracker):
    github.webhooks.hold()
    tracker.delete()
    github.webhooks.take_held()
    namesake = github.create_repository(sample_project.NAME)
    github.webhooks.release()
    bot.work()
    assert bot.stored(tracker) is None and bot.knowledge(namesake).threads.numbers() == []


def test_nothing_is_asked_while_suspended_and_what_was_missed_follows(github, bot, tracker):
    issue = tracker.open_issue("No start", report())
    bot.work()
    tracker.installation.suspend()
    unheard = tracker.open_issue("No start either", report())
    bot.catch_up()
    assert bot.comments_on(unheard) == [] and bot.knowledge(tracker).threads.get(issue.number)
    tracker.installation.unsuspend()
    bot.work()
    assert len(bot.comments_on(unheard)) == 1


@pytest.mark.parametrize("how", ["uninstall", "delete", "installation"])
def test_leaving_removes_all_the_repositorys_data_for_good(github, bot, tracker, how):
    tracker.open_issue(PRIVATE, report())
    late = github.webhooks.deliveries[-1]
    bot.work()
    mirror = bot.workspace.mirror_path(bot.stored(tracker))
    assert mirror.exists()
    tracker.installation.delete() if how == "installation" else getattr(tracker, how)()
    late.guid += "-late"
    github.webhooks.send(late)
    bot.work()
    assert tables_holding(bot, PRIVATE) == tables_holding(bot, "tinyserve") == set() and not mirror.exists()


def test_only_allowed_owners_are_served(github, bot):
    bot.workspace.settings.allowed_owners = ("acme",)
    github.create_repository("stranger/engine")
    served = github.create_repository("acme/engine")
    bot.catch_up()
    assert [repository.name for repository in bot.workspace.repositories.all()] == ["acme/engine"]
    served.rename("stranger/taken")
    bot.work()
    assert bot.workspace.repositories.all() == []


def test_a_mistake_in_the_settings_is_reported_once_and_the_last_good_ones_stay(bot, tracker):
    tracker.set_file(SETTINGS_PATH, "diagnosis:\n  confidence: 0.97\n")
    bot.work()
    tracker.set_file(SETTINGS_PATH, "diagnosis:\n  confidense: 0.5\n")
    bot.catch_up()
    [notice] = [issue for issue in tracker.issues.values() if issue.author == "fixtrail[bot]"]
    assert "line 2: diagnosis.confidense: unknown key" in notice.body
    assert settings_for(bot.workspace, bot.stored(tracker)).diagnosis.confidence == 0.97
    tracker.set_file(SETTINGS_PATH, "")
    bot.work()
    assert "valid again" in notice.title


def test_a_failing_handler_does_not_stop_the_next(bot, tracker, monkeypatch):
    def broken(context, event):
        raise ValueError("a bug")

    def labeller(context, event):
        return [AddLabel(number=event.thread.number, purpose="test", label="seen", reason="it was heard of")]

    monkeypatch.setattr("bot.runtime.repository.HANDLERS", [broken, labeller])
    issue = tracker.open_issue()
    bot.work(may_fail=True)
    assert issue.labels == ["seen"]
    assert {job.error for job in bot.service.jobs.in_state("waiting") if job.attempts} == {"ValueError: a bug"}


def test_a_comment_survives_an_outage_an_expired_token_and_a_lost_reply(github, bot, tracker):
    github.app.expire_tokens()
    github.faults.fail("POST", "access_tokens")
    github.faults.lose_reply("POST", "/comments$")
    issue = tracker.open_issue("No start", report())
    for _ in range(2):
        bot.work(may_fail=True)
        bot.service.jobs.hurry(tracker.id)
    bot.work()
    assert len(bot.comments_on(issue)) == 1 and bot.service.jobs.counts() == {}
