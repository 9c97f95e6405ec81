"""`fixed-by`, `duplicate`, `reopen` and `keep-open`, from the comment to what changes."""

from bot.settings.file import SETTINGS_PATH
from bot.stale.holds import HoldStore
from tests.support.sample_project import ERROR, FIX, ISSUE, report

STALE_BOT = "github-actions[bot]"
OTHER_FAILURE = report().replace(ERROR, "TypeError: rotary_base must be a float")


def test_fixed_by_answers_the_next_report_until_it_is_taken_back(github, bot, tracker, file, say):
    first = file(tracker, OTHER_FAILURE)
    say(first, f"/fixtrail fixed-by #{FIX}", "bystander")
    waiting = file(tracker, OTHER_FAILURE, by="second")
    assert bot.comments_on(waiting)[0].startswith(f"**Already reported in #{first.number}")

    taught = say(first, f"/fixtrail fixed-by #{FIX}", "maintainer")
    assert taught.reply == "Noted: fixed by #8, first released in 1.1.0."
    assert bot.comments_on(waiting)[0].startswith("**Fixed in tinyserve 1.1.0.**")
    assert bot.comments_on(file(tracker, OTHER_FAILURE, by="third"))[0].startswith("**Fixed in tinyserve 1.1.0.**")

    def fixes():
        bot.work()
        return [named.fix for named in bot.knowledge(tracker).resolution(first.number).fixes]

    commit = tracker.issues[FIX].merge_commit
    for subject, field, value in [(commit, "commits", (commit,)), ("v1.1.0", "version", "1.1.0")]:
        github.clock.advance(seconds=1)
        taught.comment.edit(f"/fixtrail fixed-by {subject}")
        assert [getattr(fix, field) for fix in fixes()] == [value]
    taught.comment.delete()
    assert fixes() == []
    assert bot.comments_on(waiting)[0].startswith("**Already reported")


def test_duplicate_answers_the_next_report_from_the_original(bot, tracker, file, say):
    repeat = file(tracker, OTHER_FAILURE)
    taught = say(repeat, f"/fixtrail duplicate #{ISSUE}", "maintainer")
    assert (taught.reactions, taught.replies, repeat.state) == (["+1"], [], "open")
    assert f"a repeat of #{ISSUE}, fixed by #{FIX}" in bot.comments_on(file(tracker, OTHER_FAILURE, by="second"))[0]


def test_a_lesson_that_cannot_be_right_is_refused(bot, tracker, file, say):
    issue, other = file(tracker, "It is slow.", "Slow"), file(tracker, "It takes ages.", "Ages")
    assert "only as a lead" in say(other, f"/fixtrail duplicate {issue.number}", "maintainer").reply
    for command, reply in [
        (f"duplicate #{issue.number}", "own number"),
        (f"duplicate #{other.number}", "leads back to this issue"),
        (f"duplicate #{FIX}", f"use `/fixtrail fixed-by #{FIX}`"),
        ("duplicate #4040", "can't find"),
        ("fixed-by #4040", "can't find"),
        (f"fixed-by other/project#{FIX}", "only knows this repository"),
    ]:
        assert reply in say(issue, f"/fixtrail {command}", "maintainer").reply
    assert bot.knowledge(tracker).corrections.about(issue.number) == []
    assert "I know no tag or wheel" in say(issue, "/fixtrail fixed-by 1.10", "maintainer").reply


def time_out(bot, issue):
    issue.comment("This issue is stale, and will be closed.", STALE_BOT)
    issue.label("Stale", by=STALE_BOT)
    issue.close(STALE_BOT, reason="not_planned")
    bot.work()


def test_reopen_undoes_a_stale_bot_and_never_a_person(bot, tracker, file, say):
    tracker.set_file(SETTINGS_PATH, "stale: {enabled: false}")
    issue = file(tracker, "It is slow.", "Slow")
    assert say(issue, "/fixtrail reopen").reply == "This issue is already open."
    assert "turned off" in say(issue, "/fixtrail keep-open", "maintainer").reply
    for allowed in ("reporter", "maintainer"):
        time_out(bot, issue)
        say(issue, "/fixtrail reopen", "bystander")
        assert issue.state == "closed"
        assert say(issue, "/fixtrail reopen", allowed).reactions == ["+1"]
        assert (issue.state, issue.labels) == ("open", [])
    bot.github.clock.advance(seconds=1)
    issue.close("maintainer")
    assert say(issue, "/fixtrail reopen").reply.startswith("I only reopen what a stale bot closed")
    assert issue.state == "closed"


def test_keep_open_holds_what_the_guard_would_let_go(bot, tracker, file, say):
    issue = file(tracker, "Please add support for another format.", "[Feature] Another format")
    say(issue, "/fixtrail keep-open")
    issue.label("Stale", by=STALE_BOT)
    bot.work()
    assert issue.labels == ["Stale"]
    assert say(issue, "/fixtrail keep-open", "maintainer").reactions == ["+1"]
    assert issue.labels == []
    assert [hold.owner for hold in HoldStore(bot.workspace.database, bot.stored(tracker).id).standing()] == [
        "maintainer"
    ]
    bot.github.clock.advance(seconds=1)
    issue.close("maintainer")
    assert "Reopen it first" in say(issue, "/fixtrail keep-open", "maintainer").reply
