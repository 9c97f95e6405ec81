"""The track record in a workflow, whose runs for an issue save nothing."""

from datetime import timedelta

from bot.outbox.stamp import WORKFLOW_LOGIN
from tests.support.runner import texts

CITED = "Same error and call path as"


def test_a_scheduled_run_shows_what_shadow_mode_would_have_said_when_each_issue_was_filed(github, make_project):
    project = make_project(days=5)
    project.runner.inputs["mode"] = "shadow"
    now = github.clock.now()
    github.clock.set(now - timedelta(days=4))
    closed, marked = project.report(title="A private title"), project.report(by="second")
    github.clock.advance(hours=1)
    closed.comment("Some private words. Fixed in #8.", by="maintainer")
    closed.close()
    marked.comment("/fixtrail wrong", by="maintainer")
    github.clock.set(now)
    summary = project.run("schedule").summary
    assert "would have posted 2 comments: 1 proved right and 1 wrong." in summary
    assert summary.count("which is open.**") == 2, "the fix has merged only since"
    assert "A maintainer marked it wrong." in summary
    assert "private" not in summary and github.writes() == []


def test_marks_and_a_quiet_check_outlast_the_cache(github, project):
    right, *rejected = [project.report(by=f"user-{number}") for number in range(4)]
    project.run(on=right)
    right.comment("/fixtrail right", by="maintainer")
    github.clock.advance(seconds=2)
    marks = [issue.comment("/fixtrail wrong", by="maintainer") for issue in rejected]
    project.run("schedule")
    (notice,) = [each for each in project.tracker.issues.values() if "gone quiet" in each.title]
    assert notice.author == WORKFLOW_LOGIN

    project.runner.caches.clear()
    summary = project.run("schedule").summary
    assert "check is quiet" in summary and summary.count("A maintainer marked it") == 1 + len(marks)

    # So much happens that a run with no cache reads neither the marks nor the notice among the recent threads.
    project.runner.caches.clear()
    github.clock.advance(seconds=2)
    for number in range(260):
        project.tracker.open_issue(f"Question {number}")
        project.tracker.open_pull(f"Change {number}")
    github.clock.advance(seconds=2)
    project.tracker.issues[7].comment("Still of interest.", by="bystander")
    project.tracker.issues[8].comment("Thanks.", by="bystander")
    for is_on in (False, True):
        issue = project.report(by="newcomer")
        project.run(on=issue)
        assert any(CITED in text for text in texts(issue)) is is_on
        notice.close()
