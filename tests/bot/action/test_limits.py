"""A run spends from a budget, keeps what it learned, and leaves nothing private in its cache or its summary."""

import sqlite3
from contextlib import closing
from datetime import timedelta

from bot.action import run
from bot.settings.file import SETTINGS_PATH
from tests.support import acme
from tests.support.fake_github.faults import FOREVER
from tests.support.runner import texts
from tests.support.sample_project import ERROR, report

SECRET = "zanzibar"


def add_busy_issues(project, count, *, days_old=0):
    for number in range(count):
        issue = project.tracker.open_issue(f"Question {number}", "How?", by=f"asker-{number}")
        for name in ("first", "second"):
            issue.comment("Me too.", by=f"{name}-{number}")
        issue.updated_at -= timedelta(days=days_old)


def cost_of(github, work):
    """REST requests and GraphQL points."""
    quotas = [github.faults.quota(resource) for resource in ("core", "graphql")]
    before = [quota.used for quota in quotas]
    work()
    return tuple(quota.used - used for quota, used in zip(quotas, before, strict=True))


def saved(project, query):
    with closing(sqlite3.connect(project.runner.caches[-1] / "fixtrail" / "fixtrail.db")) as database:
        return [value for (value,) in database.execute(query)]


def unreleased_name(project):
    error = "ImportError: cannot import name 'DEFAULT_BASE' from 'tinyserve.loader'"
    return project.report(acme.crash(error, stated="tinyserve==1.0.0"))


def test_with_no_cache_a_run_answers_its_issue_first_and_stays_within_its_budget(github, project):
    add_busy_issues(project, 150)
    issue = unreleased_name(project)
    requests, points = cost_of(github, lambda: project.run(on=issue))
    assert len(texts(issue)) == 1 and requests <= 30 and points <= 15

    issue = unreleased_name(project)
    for resource in ("core", "graphql"):
        github.faults.primary_limit(resource, remaining=40)
    requests, points = cost_of(github, lambda: project.run(on=issue))
    assert len(texts(issue)) == 1 and requests <= 8 and points <= 3


def test_only_a_run_that_saves_looks_for_deleted_issues(github, project):
    add_busy_issues(project, 110, days_old=30)
    project.run("schedule")
    project.tracker.issues[20].delete()
    project.run(on=project.report())
    assert not [each for each in github.requests_to("POST", "graphql") if each.json["variables"].get("size") == 100]
    project.run("schedule")
    assert saved(project, "SELECT number FROM threads WHERE number IN (20, 21)") == [21]


def test_what_was_read_is_saved_when_github_limits_or_fails(github, project):
    add_busy_issues(project, 110, days_old=30)
    github.faults.fail("POST", "graphql", status=503, times=FOREVER, after=5)
    assert "503" in project.run("schedule").summary
    assert saved(project, "SELECT count(*) FROM threads") == [50]
    github.faults.clear()
    github.faults.secondary_limit("POST", "graphql", retry_after=600, after=3)
    assert "rate limit is used up" in project.run("schedule").summary
    assert saved(project, "SELECT count(*) FROM threads") == [75]


def test_the_backfill_is_limited_by_points_though_a_page_of_pull_requests_costs_two(github, project, monkeypatch):
    for number in range(260):
        project.tracker.open_pull(f"Change {number}").updated_at -= timedelta(days=30)
    monkeypatch.setattr(run, "BACKFILL_POINTS", 8)
    project.run("schedule")
    assert saved(project, "SELECT pulls_read FROM backfills") == [150]


def test_runs_that_each_stop_at_their_budget_get_through_the_missed_issues(github, project, monkeypatch):
    monkeypatch.setattr(run, "WHEN_SAVING", run.Budget(requests=14, points=99, history_points=90, recall_requests=5))
    issues = [project.report(by=f"reporter-{number}") for number in range(4)]
    assert "Stopped early" in project.run("schedule").summary
    project.run("schedule")
    assert [len(texts(issue)) for issue in issues] == [1] * 4


def test_the_cache_holds_no_private_rights_and_no_deleted_text(github, project):
    project.tracker.set_role("hidden-member", "write", private=True)
    issue = project.report("Log to follow.")
    issue.comment("Which version?", by="hidden-member")
    doomed = issue.comment(report().replace("/opt/venv", f"/opt/{SECRET}") + SECRET * 2000, by="careless")
    project.run("schedule")
    assert github.requests_to("GET", "hidden-member/permission")
    assert saved(project, "SELECT login FROM maintainers UNION SELECT login FROM asked_rights") == ["maintainer"]
    github.clock.advance(seconds=2)
    doomed.delete()
    project.run("schedule")
    assert not any(SECRET.encode() in file.read_bytes() for file in project.runner.caches[-1].rglob("*.*"))


def test_the_summary_quotes_neither_the_report_nor_other_threads(project):
    project.runner.inputs["mode"] = "shadow"
    issue = project.report(report(words=SECRET).replace("/opt/venv", f"/opt/{SECRET}"), title=SECRET)
    summary = project.run(on=issue).summary
    assert "**Fixed in tinyserve 1.1.0.**" in summary and "tinyserve/loader.py" in summary
    assert not any(words in summary for words in (SECRET, ERROR, "Older checkpoints"))


def test_a_git_dependency_is_fetched_for_the_issue_that_needs_it(github, make_project, tmp_path):
    added = "Add snapshots (#3)", {"hub/__init__.py": "def snapshot(): ...\n"}
    hub = github.create_repository(
        "example/hub", git=acme.project(tmp_path / "hub", {}, added, "v1.1.0", name="hub").path
    )
    project = make_project(files={SETTINGS_PATH: f"dependencies: {{hub: '{hub.clone_url}'}}"})
    error = f"ImportError: cannot import name 'snapshot' from 'hub' ({acme.SITE}/hub/__init__.py)"
    issue = project.report(acme.crash(error, stated="tinyserve==1.1.0\nhub==1.0.0"))
    project.run(on=issue)
    assert "hub 1.1.0" in texts(issue)[0]
