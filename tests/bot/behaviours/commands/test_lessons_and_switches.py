"""`fixed-by`, `duplicate`, `reopen` and `keep-open`, from the comment to what changes."""

from bot.settings.file import SETTINGS_PATH
from index.code.facts import Fix
from tests.support.sample_project import ERROR, FIX, ISSUE, report

STALE_BOT = "github-actions[bot]"
OTHER_FAILURE = report().replace(ERROR, "TypeError: rotary_base must be a float")


def test_fixed_by_answers_other_reports_until_it_is_taken_back(github, bot, tracker, file, say):
    first = file(tracker, OTHER_FAILURE)
    waiting = file(tracker, OTHER_FAILURE, by="second")
    assert bot.comments_on(waiting)[0].startswith(f"**The same error was reported in #{first.number}")

    taught = say(first, f"/fixtrail fixed-by #{FIX}", "maintainer")
    assert taught.reply == "Noted: fixed by #8, first released in 1.1.0."
    assert bot.comments_on(waiting)[0].startswith("**Fixed in tinyserve 1.1.0.**")

    commit = tracker.issues[FIX].merge_commit
    github.clock.advance(seconds=1)
    taught.comment.edit(f"/fixtrail fixed-by {commit}\n/fixtrail fixed-by v1.1.0")
    bot.work()
    [named] = bot.knowledge(tracker).resolution(first.number).fixes
    assert named.fix == Fix(commits=(commit,), version="1.1.0")
    taught.comment.delete()
    bot.work()
    assert bot.comments_on(waiting)[0].startswith("**The same error was reported")


def test_fixed_by_keeps_the_package_and_takes_another_projects_change(bot, tracker, file, say):
    first = file(tracker, OTHER_FAILURE)
    assert (
        say(first, "/fixtrail fixed-by transformers==4.45.0", "maintainer").reply
        == "Noted: fixed in transformers 4.45.0."
    )
    older, newer = (
        file(tracker, f"transformers=={each}\n{OTHER_FAILURE}", by=f"user{each[2:4]}") for each in ("4.44.2", "4.46.0")
    )
    assert bot.comments_on(older)[0].startswith(
        "**Fixed in transformers 4.45.0.** You are running transformers 4.44.2."
    )
    assert "pip install" not in bot.comments_on(newer)[0]
    upstream = say(first, "/fixtrail fixed-by https://github.com/example/transformers/pull/8", "maintainer")
    assert upstream.reply.startswith("Noted: fixed by example/transformers#8. To check it")
    assert bot.knowledge(tracker).resolution(first.number).fixes == ()


def test_duplicate_answers_the_next_report_from_the_original(bot, tracker, file, say):
    repeat = file(tracker, OTHER_FAILURE)
    taught = say(repeat, f"/fixtrail duplicate #{ISSUE}", "maintainer")
    assert (taught.reactions, taught.replies, repeat.state) == (["+1"], [], "open")
    assert f"a repeat of #{ISSUE}, fixed by #{FIX}" in bot.comments_on(file(tracker, OTHER_FAILURE, by="second"))[0]


def test_a_lesson_that_cannot_be_right_is_refused(bot, tracker, file, say):
    issue, other = file(tracker, "It is slow.", "Slow"), file(tracker, "It takes ages.", "Ages")
    assert "only as a lead" in say(other, f"/fixtrail duplicate {issue.number}", "maintainer").reply
    refusals = {
        f"/fixtrail duplicate #{issue.number}": "own number",
        f"/fixtrail duplicate #{other.number}": "leads back to this issue",
        f"/fixtrail duplicate #{FIX}": f"use `/fixtrail fixed-by #{FIX}`",
        "/fixtrail duplicate #4040": "can't find",
        f"/fixtrail duplicate other/project#{FIX}": "only knows this repository",
    }
    replies = say(issue, "\n".join(refusals), "maintainer").reply.split("\n\n")
    for expected, reply in zip(refusals.values(), replies, strict=True):
        assert expected in reply
    assert bot.knowledge(tracker).corrections.about(issue.number) == []
    assert "I know no tag or wheel" in say(issue, "/fixtrail fixed-by 1.10", "maintainer").reply


def test_reopen_undoes_a_stale_bot_and_never_a_person(bot, tracker, file, say):
    tracker.set_file(SETTINGS_PATH, "stale: {enabled: false}")
    issue = file(tracker, "It is slow.", "Slow")
    too_early = say(issue, "/fixtrail reopen\n/fixtrail keep-open", "maintainer").reply
    assert too_early.startswith("This issue is already open.\n\nThe stale guard is turned off")
    issue.label("Stale", by=STALE_BOT)
    issue.close(STALE_BOT, reason="not_planned")
    say(issue, "/fixtrail reopen", "bystander")
    assert issue.state == "closed"
    assert say(issue, "/fixtrail reopen").reactions == ["+1"]
    assert (issue.state, issue.labels) == ("open", [])
    bot.github.clock.advance(seconds=1)
    issue.close("maintainer")
    assert say(issue, "/fixtrail reopen").reply.startswith("I only reopen what a stale bot closed")
    assert issue.state == "closed"


def test_keep_open_holds_what_the_guard_would_let_go(bot, tracker, file, say):
    issue = file(tracker, "Please add support for another format.", "[Feature] Another format")
    issue.label("Stale", by=STALE_BOT)
    bot.work()
    assert issue.labels == ["Stale"]
    assert say(issue, "/fixtrail keep-open", "maintainer").reactions == ["+1"]
    assert issue.labels == []
    bot.github.clock.advance(seconds=1)
    issue.close("maintainer")
    assert "Reopen it first" in say(issue, "/fixtrail keep-open", "maintainer").reply
