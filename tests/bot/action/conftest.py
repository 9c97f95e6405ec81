from datetime import UTC, datetime, timedelta

import pytest

from bot.cli.init import WORKFLOW_PATH
from tests.support import sample_project
from tests.support.live_bot import merge_sample_fix, sample_tracker
from tests.support.runner import Runner


class Project:
    """The sample project, with the workflow committed a day ago. Its fix is merged, and released unless told not to."""

    def __init__(self, github, folder, *, released=True, days=1, files=None):
        self.history = sample_project.build_history(folder / "origin", until=30 if released else 10)
        self.tracker = sample_tracker(github, self.history, fixed=False)
        merge_sample_fix(self.tracker, self.history)
        self.history.commit(
            "Add fixtrail", {WORKFLOW_PATH: "on: issues"} | (files or {}), date=datetime.now(UTC) - timedelta(days=days)
        )
        self.tracker.files |= {path: text.encode() for path, text in (files or {}).items()}
        github.clock.set(datetime.now(UTC))
        self.runner = Runner(self.tracker, folder / "runner", in_process=True)

    def report(self, body=None, title="No start", **options):
        return self.tracker.open_issue(title, body or sample_project.report(), **options)

    def run(self, *arguments, on=None):
        result = self.runner.on(on, *arguments) if on else self.runner.run(*arguments)
        assert result.status == 0 and "Traceback" not in result.log, result.log
        return result


@pytest.fixture
def make_project(github, tmp_path):
    return lambda **options: Project(github, tmp_path, **options)


@pytest.fixture
def project(make_project):
    return make_project()
