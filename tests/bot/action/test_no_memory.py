"""Most runs cannot save the cache, and any run may lose it."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.cli.init import WORKFLOW_PATH
from bot.outbox.stamp import WORKFLOW_LOGIN
from bot.settings.file import SETTINGS_PATH
from tests.support.runner import texts
from tests.support.sample_project import report

LABELLING = {SETTINGS_PATH: "diagnosis: {labels: {upgrade: fixed upstream}}"}
STEP = "jobs:\n  fixtrail:\n    steps:\n      - uses: example/fixtrail/deploy/action@main\n        with: {mode: %s}\n"


def test_the_hourly_cap_counts_what_earlier_runs_wrote(github, make_project):
    project = make_project(files=LABELLING)
    project.runner.environment["FIXTRAIL_WRITES_PER_HOUR"] = "2"
    project.run(on=project.report())
    summary = project.run(on=project.report(by="second")).summary
    assert len(github.writes()) == 2 and "the cap of 2 writes" in summary


def test_a_label_that_a_person_removed_stays_off(make_project):
    project = make_project(files=LABELLING)
    issue = project.report()
    project.run(on=issue)
    issue.unlabel("fixed upstream")
    project.run("created", issue.comment("Not that one.", by="maintainer"), on=issue)
    assert issue.labels == [] and len(texts(issue)) == 1


def test_our_label_comes_off_with_its_diagnosis(github, make_project):
    project = make_project(files=LABELLING)
    issue = project.report()
    project.run(on=issue)
    github.clock.advance(seconds=2)
    issue.edit(body="Never mind, it was my disk.")
    project.run("edited", on=issue)
    assert issue.labels == [] and "No diagnosis for now" in texts(issue)[0]


def test_a_maintainers_edit_of_our_comment_stands(github, project):
    issue = project.report()
    project.run(on=issue)
    [ours] = issue.comments
    ours.edit(ours.body.replace("**Fixed in", "Please read this. **Fixed in"), by="maintainer")
    project.run("schedule")
    assert texts(issue)[0].startswith("Please read this.") and not github.requests_to("PATCH")


def test_going_live_comments_on_no_issue_from_the_time_in_shadow_mode(github, make_project):
    project = make_project(days=5, files={WORKFLOW_PATH: STEP % "shadow"})
    github.clock.advance(days=-3)
    issue = project.report()
    github.clock.advance(days=3)
    project.history.commit("Go live", {WORKFLOW_PATH: STEP % "live"}, date=datetime.now(UTC) - timedelta(minutes=1))
    project.runner.push()
    assert texts(issue) == []


def test_the_settings_file_does_not_override_the_workflows_shadow_mode(github, make_project):
    project = make_project(files={SETTINGS_PATH: "mode: live"})
    project.runner.inputs["mode"] = "shadow"
    assert "would have done" in project.run(on=project.report()).summary and github.writes() == []


def test_a_mistake_in_the_settings_opens_one_issue_and_the_last_good_ones_come_from_git(github, make_project):
    project = make_project(files=LABELLING)

    def push(text):
        project.history.commit("Settings", {SETTINGS_PATH: text}, date=datetime.now(UTC) - timedelta(hours=1))
        project.tracker.files[SETTINGS_PATH] = text.encode()
        project.runner.caches.clear()
        project.runner.push()
        project.runner.caches.clear()
        return [each.title for each in project.tracker.issues.values() if each.author == WORKFLOW_LOGIN]

    broken = f"fixtrail cannot use {SETTINGS_PATH}"
    assert push("diagnosys: {}") == [broken]
    issue = project.report()
    assert "diagnosys" in project.run(on=issue).summary and issue.labels == ["fixed upstream"]
    assert push("diagnoses: {}") == [broken]
    assert push("diagnosis: {}") == [mended := f"{SETTINGS_PATH} is valid again"]
    assert push("diagnosys: {}") == [mended, broken]


@pytest.mark.parametrize("login", ["helper-app[bot]", "maintainer"])
def test_with_another_accounts_token_it_knows_its_own_posts(github, project, login):
    project.runner.inputs["token"] = github.token(login)
    issue = project.report()
    project.run(on=issue)
    project.run("created", issue.comments[0], on=issue)
    project.run("schedule")
    assert [each.author for each in issue.comments] == [login]


def test_a_rerun_of_an_old_push_judges_by_todays_code(github, make_project):
    project = make_project(released=False)
    issue = project.report()
    project.run(on=issue)
    before = texts(issue)
    project.runner.checked_out = "v1.0.0"
    project.runner.push()
    assert texts(issue) == before and "#8" in before[0] and not github.requests_to("PATCH")


def test_a_mute_ends_with_its_comment(github, project):
    issue = project.report("Log to follow.")
    command = issue.comment("/fixtrail mute", by="maintainer")
    project.run("schedule")
    github.clock.advance(seconds=2)
    command.delete()
    issue.edit(body=report())
    project.run("edited", on=issue)
    assert len(texts(issue)) == 1


def test_of_two_copies_the_later_is_deleted_and_the_log_says_so(github, project):
    issue = project.report()
    project.run(on=issue)
    first = issue.comments[0]
    issue.comment(first.body, by=WORKFLOW_LOGIN)
    assert "delete a comment of its own" in project.run("schedule").summary
    assert issue.comments == [first]
