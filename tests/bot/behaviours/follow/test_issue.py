"""From events on an issue to what the bot says there."""

from datetime import timedelta

import pytest

from bot.behaviours.follow.restraint import MAX_CHECKS_PER_ISSUE
from bot.behaviours.follow.store import DiagnosisStore
from bot.jobs import tasks
from bot.settings.file import SETTINGS_PATH
from index.threads.model import Correction
from tests.support.sample_project import ERROR, FIX, ISSUE, report, traceback

UPGRADE = "**Fixed in tinyserve 1.1.0.**"


def diagnoses(bot, issue):
    return DiagnosisStore(bot.workspace.database, bot.stored(issue.repository).id).about(issue.number)


def verdicts(bot, issue):
    bot.work()
    return [stored.verdict for stored in diagnoses(bot, issue)]


def correct(bot, issue, kind, subject=""):
    bot.github.clock.advance(seconds=1)
    correction = Correction(issue.number, kind, subject, "reporter", False, bot.github.clock.now())
    bot.knowledge(issue.repository).corrections.add(correction)
    bot.service.jobs.add(tasks.CHANGED, issue.repository.id, issue.number)
    bot.work()


@pytest.fixture
def answered(bot, tracker):
    issue = tracker.open_issue("No start", report())
    bot.work()
    return issue


def test_a_new_issue_gets_one_comment_whatever_is_delivered_again(github, bot, answered):
    [comment] = bot.comments_on(answered)
    assert comment.startswith(UPGRADE)
    [stored] = diagnoses(bot, answered)
    assert (stored.basis, stored.fix_pull, stored.first_release, stored.cited) == (ISSUE, FIX, "1.1.0", {ISSUE, FIX})
    assert stored.evidence["build"]["releases"] == ["1.0.0"]
    for delivery in github.webhooks.deliveries[::-1]:
        delivery.guid += "-again"
        github.webhooks.send(delivery)
    bot.catch_up()
    assert len(github.writes()) == 1


def test_bots_and_maintainers_issues_are_left_alone_unless_asked_for(bot, tracker):
    issues = [tracker.open_issue("No start", report(), by=author) for author in ("ci[bot]", "maintainer")]
    bot.work()
    tracker.set_file(SETTINGS_PATH, "diagnosis: {maintainers_issues: true}")
    issues += [tracker.open_issue("No start", report(), by=author) for author in ("ci[bot]", "maintainer")]
    bot.work()
    assert [len(bot.comments_on(issue)) for issue in issues] == [0, 0, 0, 1]


def test_a_traceback_that_comes_later_is_diagnosed_pasted_or_attached(github, bot, tracker):
    pasted, attached = (tracker.open_issue("No start", "It stops.") for _ in range(2))
    assert verdicts(bot, pasted) == ["none"] and github.writes() == []
    pasted.comment(f"```\n{traceback()}\n```")
    attached.comment(f"[run.log]({github.attach('run.log', traceback())})")
    bot.work()
    assert bot.comments_on(pasted)[0].startswith(UPGRADE) and bot.comments_on(attached)[0].startswith(UPGRADE)


def test_a_version_that_comes_later_updates_the_comment(bot, tracker):
    issue = tracker.open_issue("No start", report(None))
    assert verdicts(bot, issue) == ["upgrade"]
    issue.comment("I have tinyserve==1.1.0")
    assert verdicts(bot, issue) == ["wrong-install"] and len(bot.comments_on(issue)) == 1


def test_the_version_that_cured_it_changes_nothing(github, bot, answered):
    answered.comment("Thanks, it works with tinyserve 1.1.0!")
    answered.comment("升级到 tinyserve 1.1.0 了")
    assert verdicts(bot, answered) == ["upgrade"] and len(github.writes()) == 1


def test_a_comment_that_became_wrong_is_withdrawn_with_its_label(bot, tracker):
    tracker.set_file(SETTINGS_PATH, "diagnosis: {labels: {upgrade: already fixed}}")
    issue = tracker.open_issue("No start", report(), labels=["bug"])
    bot.work()
    assert issue.labels == ["bug", "already fixed"]
    issue.edit(body="Sorry, wrong log. How do I set the port?")
    bot.work()
    [comment] = bot.comments_on(issue)
    assert comment.startswith("**No diagnosis for now.**") and issue.labels == ["bug"]


def test_what_a_maintainer_removed_does_not_come_back(bot, tracker):
    tracker.set_file(SETTINGS_PATH, "diagnosis: {labels: {upgrade: already fixed}}")
    issue = tracker.open_issue("No start", report())
    bot.work()
    issue.unlabel("already fixed")
    issue.edit(title="Still no start")
    bot.work()
    issue.comments[0].delete()
    issue.edit(body=report("1.1.0"))
    bot.catch_up()
    assert issue.comments == [] and issue.labels == []


def test_another_user_who_still_fails_gets_one_check_even_on_an_old_issue(bot, tracker):
    old = tracker.issues[ISSUE]
    old.comment("Same here.", by="bystander")
    old.comment("> " + report().replace("\n", "\n> ") + "\n\nWhich model is that?", by="curious")
    complaint = old.comment(report("1.1.0", words="Still failing."), by="second-user")
    bot.work()
    old.comment(report("1.1.0", words="And again."), by="second-user")
    assert verdicts(bot, old) == ["wrong-install"]
    [comment] = bot.comments_on(old)
    assert f"#issuecomment-{complaint.id}" in comment and "1.0.0" in comment


def test_a_crowd_gets_only_so_many_checks(bot, answered):
    for count in range(MAX_CHECKS_PER_ISSUE + 2):
        answered.comment(report(), by=f"user-{count}")
    bot.work()
    assert len(bot.comments_on(answered)) == 1 + MAX_CHECKS_PER_ISSUE


def test_a_maintainers_answer_is_repeated_only_to_add_something(bot, tracker, monkeypatch):
    monkeypatch.setattr("bot.server.events.tasks.LATE_AFTER", timedelta(0))
    told, half_told, misled = (tracker.open_issue("No start", report(v)) for v in ("1.0.0", "1.0.0", "1.1.0"))
    told.comment("Please upgrade to v1.1.0.", by="maintainer")
    half_told.comment(f"See #{ISSUE}.", by="maintainer")
    misled.comment("Please upgrade to 1.1.0.", by="maintainer")
    bot.work()
    assert [len(bot.comments_on(issue)) for issue in (told, half_told, misled)] == [0, 1, 1]
    assert diagnoses(bot, told)[0].withheld == "a maintainer has said so"


def test_corrections_withdraw_and_mute(bot, answered):
    correct(bot, answered, "mute")
    answered.edit(body=report("1.1.0"))
    assert verdicts(bot, answered) == ["upgrade"]
    correct(bot, answered, "unmute")
    assert verdicts(bot, answered) == ["wrong-install"]
    correct(bot, answered, "wrong", f"#{ISSUE}")
    assert bot.comments_on(answered)[0].startswith("**Diagnosis withdrawn:**")


def test_the_request_for_a_missing_piece_becomes_the_diagnosis(bot, tracker):
    tracker.set_file(SETTINGS_PATH, "diagnosis: {ask_for_missing: true}")
    issue = tracker.open_issue("Error at start", "![screenshot](shot.png)")
    bot.work()
    assert len(bot.comments_on(issue)) == 1
    issue.comment(report())
    bot.work()
    [comment] = bot.comments_on(issue)
    assert comment.startswith(UPGRADE)


def test_a_stock_reply_is_given_as_advice(bot, tracker):
    tracker.set_file(SETTINGS_PATH, "replies: {out-of-memory: Lower the batch size.}")
    issue = tracker.open_issue("Crash", traceback().replace(ERROR, "torch.OutOfMemoryError: CUDA out of memory."))
    bot.work()
    assert "Lower the batch size." in bot.comments_on(issue)[0]


def test_going_live_does_not_post_what_shadow_mode_held_back(github, bot, tracker):
    tracker.set_file(SETTINGS_PATH, "mode: shadow")
    issue = tracker.open_issue("No start", report())
    bot.work()
    [line] = bot.service.outbox(bot.stored(tracker)).audit_log.lines()
    assert (line.outcome, line.reason) == ("shadow", "verdict upgrade; matches #7; fixed by #8; released in 1.1.0")
    tracker.set_file(SETTINGS_PATH, None)
    issue.label("bug")
    bot.catch_up()
    assert github.writes() == []
