"""Two machines on one database, each running the jobs that the test gives it."""

import pytest

from bot.jobs import tasks
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support import sample_project
from tests.support.live_bot import LiveBot, merge_sample_fix, sample_tracker
from tests.support.postgres import scratch_database
from tests.support.sample_project import ERROR, report


@pytest.fixture
def machines(github, monkeypatch, tmp_path):
    for name, value in (github.environment() | {"FIXTRAIL_WORKERS": "0", "FIXTRAIL_RETRY_SECONDS": "0.0001"}).items():
        monkeypatch.setenv(name, value)
    with scratch_database() as url:
        settings = [OperatorSettings(home=tmp_path / name, database_url=url) for name in ("one", "two")]
        with Workspace(settings[0]) as one, Workspace(settings[1]) as two:
            yield LiveBot(github, one), LiveBot(github, two)


@pytest.mark.parametrize("first_job", ["catching up", "a pull request"])
def test_a_new_machine_fetches_its_mirror_whatever_its_first_job_is(github, machines, tmp_path, first_job):
    one, two = machines
    tracker = sample_tracker(github, sample_project.build_history(tmp_path / "origin"))
    tracker.install()
    one.work()
    if first_job == "catching up":
        github.webhooks.hold()
    pull = tracker.open_pull("Mend the start", report())
    two.run(tasks.SYNC, tracker) if first_job == "catching up" else two.work()
    assert two.knowledge(tracker).documents.digests([pull.number])


def test_two_workers_that_register_one_repository_at_once_keep_it(github, machines, monkeypatch):
    one, two = machines
    tracker = github.create_repository()
    one.work()
    registered = one.stored(tracker)
    # As the second worker sees it, if it looks just before the first one writes.
    monkeypatch.setattr(two.workspace.repositories, "by_github_id", lambda github_id: None)
    tracker.open_issue()
    two.work()
    assert one.stored(tracker) == registered


def test_each_sees_the_others_issues_and_releases_and_keeps_its_own_mirror(github, machines, tmp_path):
    one, two = machines
    history = sample_project.build_history(tmp_path / "origin", until=5)
    tracker = sample_tracker(github, history, fixed=False)
    tracker.install()
    one.work()
    early = tracker.open_issue("No start", report(), number=20)
    two.work()
    assert "#7" in two.comments_on(early)[0]

    other_failure = report().replace(ERROR, "ValueError: the rotary table has no rows for this head size")
    original = tracker.open_issue("Empty rotary table", other_failure, by="somebody")
    sample_project.advance(history, since=5, until=20)
    merge_sample_fix(tracker, history)
    tracker.publish_release("v1.1.0")
    one.work()
    github.clock.advance(minutes=1)
    repeat, late = tracker.open_issue("Empty rotary table", other_failure), tracker.open_issue("No start", report())
    two.work()
    assert f"#{original.number}" in two.comments_on(repeat)[0]
    assert two.comments_on(late)[0].startswith("**Fixed in tinyserve 1.1.0.**")

    mirrors = [machine.workspace.mirror_path(machine.stored(tracker)) for machine in machines]
    assert mirrors[0] != mirrors[1] and all(mirror.exists() for mirror in mirrors)
    tracker.uninstall()
    one.work()
    two.service.mirrors.drop_removed()
    assert not any(mirror.exists() for mirror in mirrors)
