from datetime import UTC, datetime

from bot.settings.file import SETTINGS_PATH
from bot.settings.workflows import installed_at, mode_in_workflow
from index.git.command import Git
from index.git.history import History
from tests.support.git_repository import GitRepository
from tests.support.threads import day

STEP = "jobs: {a: {steps: [{uses: example/fixtrail/deploy/action@main, with: {mode: %s}}]}}"


def test_only_our_own_steps_mode_counts():
    other = "jobs: {a: {steps: [{uses: example/linter@v1, with: {mode: shadow}}, {run: ls deploy/action}]}}"
    texts = [STEP % "shadow", STEP % "'live'", STEP.replace(", with: {mode: %s}", ""), other, "jobs: [/deploy/action"]
    assert list(map(mode_in_workflow, texts)) == ["shadow", "live", "live", None, None]


def test_it_dates_from_the_workflow_or_from_going_live_and_not_from_a_later_edit(tmp_path):
    repository = GitRepository(tmp_path / "origin")

    def after(on, files):
        repository.commit("Change", files, date=day(on))
        return installed_at(History(Git(repository.path)), "ours.yml")

    started = datetime.now(UTC)
    assert after(0, {SETTINGS_PATH: "digest:"}) >= started
    assert after(1, {"ours.yml": STEP % "shadow"}) == day(1)
    assert after(2, {"ours.yml": STEP % "live", SETTINGS_PATH: "mode: 'shadow'"}) == day(1)
    assert after(3, {SETTINGS_PATH: "# mode: shadow"}) == day(3)
    assert after(4, {"ours.yml": STEP % "live" + " # bumped"}) == day(3)
