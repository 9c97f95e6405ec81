"""The action's own steps, with event files, against the fake GitHub."""

from datetime import timedelta

from bot.outbox.stamp import WORKFLOW_LOGIN as LOGIN
from bot.settings.file import SETTINGS_PATH
from tests.support import acme, sample_project
from tests.support.runner import texts
from tests.support.sample_project import ERROR, ISSUE, report

FIXED = "**Fixed in tinyserve 1.1.0.**"


def test_a_new_issue_gets_its_comment_card_and_outputs_once_and_its_text_stays_text(github, project):
    project.runner.in_process = False
    hostile = "::error::$(touch x) ##[error] @everyone\n::set-output name=verdict::x"
    issue = project.report(report(words=hostile), title=hostile.partition("\n")[0])
    github.clock.advance(days=-2)
    from_before = project.report()
    for _ in range(2):
        result = project.run(on=issue)
    assert [text[: len(FIXED)] for text in texts(issue)] == [FIXED] and texts(from_before) == []
    assert len(github.writes()) == 1
    assert (result.outputs["verdict"], result.outputs["save"]) == ("upgrade", "false")
    assert result.outputs["comment"].startswith(FIXED)
    assert "**Crash:** [tinyserve/loader.py:" in result.summary and "@everyone" not in result.summary
    first, *_, last = result.log.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::" and "everyone" not in result.log


def test_shadow_mode_only_writes_the_summary(github, project):
    project.runner.inputs["mode"] = "shadow"
    assert "would have done" in project.run(on=project.report()).summary
    assert github.writes() == []


def test_a_lost_event_is_caught_up_and_the_cache_holds_only_data(project):
    issue = project.report()
    command = issue.comment("/fixtrail contains #8 1.1.0")
    project.run("schedule")
    assert len(texts(issue)) == 2 and [each.content for each in command.reactions] == ["+1"]
    [cache] = project.runner.caches
    files = [file for file in cache.rglob("*") if file.is_file()]
    assert {file.read_bytes()[:15] for file in files} == {b"SQLite format 3"}
    assert not any(project.runner.inputs["token"].encode() in file.read_bytes() for file in files)
    assert project.runner.push().outputs["save"] == "false"

    (cache / "fixtrail" / "fixtrail.db").write_bytes(b"damaged" * 1000)
    assert "without the cache" in project.run("schedule").log and len(texts(issue)) == 2


def test_the_release_is_told_once_with_no_cache_at_all(make_project):
    project = make_project(released=False)
    issue = project.report()
    project.run(on=issue)
    project.history.tag("v1.1.0")
    for _ in range(2):
        project.run("release", {"action": "published"})
    diagnosis, news = texts(issue)
    assert diagnosis.startswith(FIXED) and news.startswith("**The fix is released in tinyserve 1.1.0**")
    assert len(texts(project.tracker.issues[ISSUE])) == 1


def test_what_people_said_is_recalled_with_their_rights(github, project):
    muted, not_muted, wrong, deleted = (project.report("Log to follow.") for _ in range(4))
    muted.comment("/fixtrail mute", by="maintainer")
    not_muted.comment("/fixtrail mute", by="stranger")
    for issue in (wrong, deleted):
        issue.edit(body=report())
    other = report().replace(ERROR, "ValueError: the adapter rank_pattern is ragged")
    taught = project.report(other)
    taught.comment("/fixtrail fixed-by #8", by="maintainer")
    project.run(on=wrong)
    github.clock.advance(seconds=2)
    wrong.comment("/fixtrail wrong", by="maintainer")
    deleted.comments_by(LOGIN)[0].delete()
    project.run(on=wrong)

    github.clock.advance(seconds=2)
    for issue in (muted, not_muted, wrong, deleted):
        issue.edit(body=report(words="Still so."))
    repeat = project.report(other, by="second")
    project.run(on=repeat)
    assert (texts(muted), texts(deleted)) == ([], [])
    assert [text.split("**")[1] for text in texts(wrong)] == ["Diagnosis withdrawn:"]
    assert texts(not_muted)[-1].startswith(FIXED) and texts(repeat)[0].startswith(FIXED)
    assert len(texts(taught)) == 1


def test_markers_and_stamps_in_other_comments_are_not_trusted(project):
    first = project.report()
    project.run(on=first)
    genuine, second = first.comments[0].body, project.report()
    copies = [
        second.comment(genuine, by=LOGIN),
        second.comment(f"Echo:\n\n{genuine}", by=LOGIN),
        second.comment(genuine),
    ]
    bodies = [copy.body for copy in copies]
    project.run(on=second)
    assert [copy.body for copy in copies] == bodies and len(second.comments) == 4


def test_with_no_cache_a_large_tracker_is_answered_from_code_and_nothing_is_withdrawn(github, project):
    answered = project.report()
    project.run(on=answered)
    github.clock.advance(seconds=1)
    for number in range(260):
        project.tracker.open_issue(f"Question {number}", "How?", by="maintainer").updated_at -= timedelta(days=5)
    answered.comment("Any news?")
    body = acme.crash(
        "ImportError: cannot import name 'DEFAULT_BASE' from 'tinyserve.loader'", stated="tinyserve==1.0.0"
    )
    issue = project.report(body)
    assert "It has not caught up" in project.run(on=issue).summary
    assert "was added in" in texts(issue)[0]
    project.run("edited", on=answered)
    assert texts(answered)[0].startswith(FIXED)
    assert len(github.requests) < 150


def test_the_digest_is_posted_once_and_the_guard_works_beside_a_stale_bot_of_the_same_account(github, make_project):
    project = make_project(days=20)
    project.tracker.files[SETTINGS_PATH] = b"diagnosis: {enabled: false}"
    github.clock.advance(days=-15)
    issue = project.report("Sums are wrong.", "Wrong sums")
    github.clock.advance(days=15)
    issue.comment("This issue is stale because it has had no activity.", by=LOGIN)
    issue.label("stale", by=LOGIN)
    for _ in range(2):
        project.runner.caches.clear()
        project.run("schedule")
    [digest] = [each for each in project.tracker.issues.values() if each.title == "Weekly digest"]
    assert len(texts(digest)) == 1 and issue.labels == []

    digest.comments[0].delete()
    project.runner.caches.clear()
    project.run("schedule")
    assert texts(digest) == []


def test_the_default_branch_may_have_any_name_and_a_shallow_checkout_is_refused(project):
    project.history.branch("trunk")
    project.history.branch("main", "v1.0.0")
    project.tracker.default_branch = "trunk"
    issue = project.report(sample_project.report())
    project.run(on=issue)
    assert texts(issue)[0].startswith(FIXED)
    project.runner.in_process = False
    refused = project.runner.run(checkout_options=["--depth=1"])
    assert refused.status == 1 and "fetch-depth: 0" in refused.log
