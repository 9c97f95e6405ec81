"""The record of a running App: what people do to its comments, and a check that goes quiet."""

from datetime import UTC, datetime, timedelta

from bot.behaviours.digest.sections.score import own_score
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.week import week_to_show
from bot.behaviours.track_record import KEEP_RECORD
from bot.record.marks import quiet_checks
from bot.record.report import build_record
from bot.settings.repository import RepositorySettings
from tests.support.fake_github.issue import FakeReaction
from tests.support.sample_project import report

SETTINGS = RepositorySettings()


def answered(bot, tracker, count):
    issues = [tracker.open_issue("No start", report(), by="reporter") for _ in range(count)]
    bot.work()
    return issues


def outcomes(bot, tracker):
    rows = build_record(bot.knowledge(tracker), SETTINGS).rows
    return {row.thread.number: (row.outcome.result, row.outcome.why) for row in rows if row.comment.position == 0}


def test_replies_reactions_deletions_and_commands_decide(github, bot, tracker):
    worked, failed, disliked, heckled, deleted, marked, overruled = answered(bot, tracker, 7)
    github.clock.advance(seconds=5)
    worked.comment("Thanks, that fixed it.")
    failed.comment("It still fails.")
    for issue, login in ((disliked, "reporter"), (heckled, "bystander")):
        issue.comments[0].reactions.append(FakeReaction(github.next_id(), "-1", login, github.clock.now()))
    deleted.comments[0].delete()
    heckled.comment("/fixtrail right", by="reporter")
    mark = marked.comment("/fixtrail right", by="maintainer")
    overruled.comment("/fixtrail right", by="maintainer")
    overruled.comment("/fixtrail wrong", by="reporter")
    bot.work()
    bot.run(KEEP_RECORD, tracker)
    assert outcomes(bot, tracker) == {
        worked.number: ("right", "The reporter answered that it worked."),
        failed.number: ("wrong", "The reporter answered that it still fails."),
        disliked.number: ("wrong", "The reporter or a maintainer gave it a thumbs-down."),
        heckled.number: ("undecided", "fixtrail cannot tell from the thread."),
        deleted.number: ("wrong", "A maintainer deleted it."),
        marked.number: ("right", "A maintainer marked it right."),
        overruled.number: ("right", "A maintainer marked it right."),
    }
    mark.delete()
    worked.delete()
    bot.work()
    found = outcomes(bot, tracker)
    assert found[marked.number][0] == "undecided" and worked.number not in found


def test_a_comment_keeps_no_text_of_a_report_that_was_edited_away(bot, tracker):
    (issue,) = answered(bot, tracker, 1)
    issue.edit(body="Never mind.")
    bot.work()
    (row,) = build_record(bot.knowledge(tracker), SETTINGS).rows
    assert (row.comment.claim.verdict, row.comment.text) == ("upgrade", None)


def test_a_check_goes_quiet_says_so_and_speaks_again_once_a_person_closes_its_notice(github, bot, tracker):
    standing, *rejected = answered(bot, tracker, 4)
    for issue in rejected:
        assert quiet_checks(bot.knowledge(tracker)) == []
        issue.comment("/fixtrail wrong", by="maintainer")
        bot.work()
    (notice,) = [each for each in tracker.issues.values() if each.author == github.app.login]
    assert notice.title == "fixtrail's earlier-report check has gone quiet"
    now = datetime.now(UTC) + timedelta(minutes=5)
    survey = Survey(bot.knowledge(tracker), SETTINGS, week_to_show(None, SETTINGS.digest, now), now)
    assert f"To turn it on again, close #{notice.number}." in own_score(survey, set()).note

    def cites_the_earlier_report(issue):
        return any("Same error and call path as" in body for body in bot.comments_on(issue))

    standing.comment("/fixtrail diagnose")
    assert not cites_the_earlier_report(*answered(bot, tracker, 1)) and cites_the_earlier_report(standing)
    github.clock.advance(seconds=5)
    notice.close(by="github-actions[bot]")
    assert not cites_the_earlier_report(*answered(bot, tracker, 1))
    github.clock.advance(seconds=5)
    notice.reopen()
    github.clock.advance(seconds=5)
    notice.close()
    assert cites_the_earlier_report(*answered(bot, tracker, 1))
    assert sum(each.author == github.app.login for each in tracker.issues.values()) == 1
