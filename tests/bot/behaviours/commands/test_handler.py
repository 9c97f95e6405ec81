"""What holds for every command: rights, edits, repeats, the rate, and silence."""

import pytest

from bot.settings.file import SETTINGS_PATH
from tests.support.sample_project import FIX, ISSUE, report

FOR_MAINTAINERS = (f"fixed-by #{FIX}", f"duplicate #{ISSUE}", "keep-open", "mute", "unmute")


@pytest.fixture
def issue(tracker, file):
    return file(tracker, "How do I set the batch size?", "A question")


def corrections(bot, issue):
    return [(each.kind, each.actor) for each in bot.knowledge(issue.repository).corrections.about(issue.number)]


def test_rights_come_from_the_role_and_not_from_the_badge(bot, tracker, issue, say):
    tracker.set_role("helper", "triage", private=True)
    refused = say(issue, "\n".join(f"/fixtrail {command}" for command in FOR_MAINTAINERS))
    assert (refused.reactions, refused.reply.count("Only maintainers")) == (["confused"], len(FOR_MAINTAINERS))
    tracker.association_of = lambda login: "MEMBER" if login == "read-only-member" else "NONE"
    refused = say(issue, "/fixtrail wrong\n/fixtrail reopen", "read-only-member")
    assert refused.reply.count("Only this issue's reporter") == 2
    assert corrections(bot, issue) == []
    assert say(issue, "/fixtrail keep-open", "helper").reactions == ["+1"]
    assert corrections(bot, issue) == [("keep-open", "helper")]


def test_an_edit_runs_what_it_adds_with_the_editors_rights(github, bot, issue, say):
    asked = say(issue, "/fixtrail hlep")
    assert asked.reply.startswith("Did you mean `/fixtrail help`?")

    def edit(body, by=None):
        github.clock.advance(seconds=1)
        asked.comment.edit(body, by)
        bot.work()
        return [reply.partition("\n")[0] for reply in bot.comments_on(issue)]

    helped = ["Put a command on a line of its own in a comment."]
    assert edit("/fixtrail help") == helped
    assert edit("Thanks!\n/fixtrail help") == helped
    assert edit("Thanks!\n/fixtrail help\n/fixtrail mute")[1].startswith("Only maintainers")
    edit("Thanks.\n/fixtrail help\n/fixtrail mute", by="maintainer")
    assert corrections(bot, issue) == []
    assert edit("/fixtrail help\n/fixtrail keep-open", by="maintainer") == [*helped, "Done."]
    assert corrections(bot, issue) == [("keep-open", "maintainer")]

    writes = len(github.writes())
    for delivery in github.webhooks.deliveries[::-1]:
        delivery.guid += "-again"
        github.webhooks.send(delivery)
    bot.work()
    assert len(github.writes()) == writes


def test_bots_quotes_and_lines_that_are_gone_get_nothing(github, bot, tracker, issue, say):
    say(issue, "/fixtrail help", "other[bot]").comment.edit("/fixtrail diagnose", by="maintainer")
    say(issue, "> /fixtrail help\n\n```\n/fixtrail help\n```")
    github.webhooks.hold()
    regretted = issue.comment("/fixtrail mute", "maintainer")
    github.clock.advance(seconds=1)
    regretted.edit("Never mind.")
    for delivery in github.webhooks.take_held()[::-1]:
        github.webhooks.send(delivery)
    github.webhooks.release()
    bot.work()
    tracker.set_file(SETTINGS_PATH, "commands: {enabled: false}")
    say(issue, "/fixtrail help")
    tracker.set_file(SETTINGS_PATH, "mode: shadow")
    say(issue, "/fixtrail help")
    assert (github.writes(), corrections(bot, issue)) == ([], [])
    [would_reply, _] = bot.service.outbox(bot.stored(tracker)).audit_log.lines(number=issue.number)
    assert (would_reply.outcome, would_reply.reason) == ("shadow", "/fixtrail help")


def test_the_rate_is_limited_for_each_person_who_is_told_once(github, tracker, issue, say):
    tracker.set_file(SETTINGS_PATH, "commands: {per_hour: 2}")
    assert "reached the limit of 2 commands" in say(issue, "/fixtrail help\n/fixtrail what\n/fixtrail reopen").reply
    unheard = say(tracker.issues[ISSUE], "/fixtrail help")
    assert (unheard.replies, unheard.reactions) == ([], [])
    assert say(issue, "/fixtrail help", "bystander").reactions == ["+1"]
    many = say(issue, "\n".join(f"/fixtrail what{count}" for count in range(7)), "maintainer")
    assert many.reply.endswith("lists them.\n\nI read only the first 5 commands of a comment.")
    github.clock.advance(hours=1)
    assert say(issue, "/fixtrail help").reactions == ["+1"]


def test_a_failed_check_of_rights_is_tried_again(github, bot, issue):
    github.faults.fail("GET", "/permission$", status=403, message="Forbidden")
    comment = issue.comment("/fixtrail mute", "maintainer")
    bot.work(may_fail=True)
    assert (comment.reactions, corrections(bot, issue)) == ([], [])
    bot.skip_the_wait()
    assert (len(comment.reactions), corrections(bot, issue)) == (1, [("mute", "maintainer")])


def test_mute_silences_everything_but_maintainers_commands(bot, issue, say):
    muted = say(issue, "/fixtrail unmute\n/fixtrail mute", "maintainer")
    assert (muted.reactions, muted.replies) == (["+1"], [])
    assert say(issue, report()).replies == []
    assert say(issue, "/fixtrail diagnose").reactions == []
    assert say(issue, f"/fixtrail contains #{FIX}", "maintainer").replies
    assert say(issue, "/fixtrail unmute", "maintainer").reply.startswith("**Fixed in tinyserve 1.1.0.**")


def test_replies_are_in_the_language_of_whoever_asks(tracker, file, say):
    issue = file(tracker, "加载模型的时候很慢，请问怎么办？", "加载很慢")
    assert "| `/fixtrail help` | 任何人 | 列出这些命令 |" in say(issue, "/fixtrail help").reply
    assert say(issue, "/fixtrail diagnose").reply.startswith("**没有可靠的诊断")
    assert say(issue, f"/fixtrail contains ＃{FIX} 1.0.0", "bystander").reply.startswith("**1.0.0 不包含 #8。**")
    assert say(issue, "Let me look.\n/fixtrail helpp", "maintainer").reply.startswith("Did you mean")
