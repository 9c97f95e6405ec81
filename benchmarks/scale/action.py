"""One event of the GitHub Action with a warm cache, beside a process that only imports or only loads the model."""

import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.scale.filling import open_home
from benchmarks.scale.footprint import LOAD_THE_MODEL
from benchmarks.scale.project import PACKAGE, START, Project
from benchmarks.scale.rows import Row, elapsed, within
from benchmarks.scale.searching import new_reports
from bot.cli.init import WORKFLOW_PATH
from bot.sync.progress import Progress, save_progress
from index.search.embedder import NO_MODEL, Embedder
from tests.support.fake_github import FakeGitHub
from tests.support.runner import Runner, texts

EVENTS, MOST_MEGABYTES = 3, 300
# A child starts with its parent's peak memory, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
started = time.monotonic()
status = subprocess.call(sys.argv[1:])
print(started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


def action_rows(home: Path, size: int, project: Project, model: str, folder: Path) -> Iterator[Row]:
    with FakeGitHub() as github:
        runner = _installed(github, home, size, project, folder)
        reports = iter(new_reports(project, size, 100))
        for name, only, factor in ((NO_MODEL, "import bot.action.run", 5), (model, LOAD_THE_MODEL, 1.3)):
            runner.inputs["model"] = name
            seconds, megabytes, reference = [], [], []
            while len(seconds) < EVENTS:
                sample = next(reports)
                issue = runner.repository.open_issue(sample.title, sample.body)
                result = runner.on(issue)
                if result.status:
                    raise RuntimeError(result.log)
                if texts(issue):
                    started, peak = map(float, result.log.split()[-2:])
                    seconds.append(github.requests_to("POST", "/comments$")[-1].arrived - started)
                    megabytes.append(peak)
                    reference.append(elapsed(subprocess.check_call, [sys.executable, "-c", only, model]))
                # Otherwise the next run would catch up on it.
                del runner.repository.issues[issue.number]
            work = f"One Action event at {size:,}, {'no model' if name == NO_MODEL else 'with the model'}"
            yield within(work, statistics.median(seconds), statistics.median(reference), factor)
            if name == NO_MODEL:
                most = f"{max(megabytes):.0f} MB"
                yield Row("Its peak memory", most, "", most, "under 300 MB", max(megabytes) < MOST_MEGABYTES)


def _installed(github: FakeGitHub, home: Path, size: int, project: Project, folder: Path) -> Runner:
    """The workflow was added an hour ago, its backfill is done, and a push has saved the cache."""
    now = datetime.now(UTC)
    origin = _with_workflow(project, folder / "origin", now - timedelta(hours=1))
    github.clock.set(START)
    tracker = github.create_repository(f"bench/{PACKAGE}", git=origin, installed=False)
    for number in range(1, size + 1):
        github.clock.advance(hours=1)
        tracker.open_issue(number=number)
    github.clock.set(now)
    runner = Runner(tracker, folder / "runner")
    runner.environment["FIXTRAIL_RETRY_SECONDS"] = "10"
    runner.caches.append(folder / "cache")
    with open_home(shutil.copytree(home, folder / "cache" / "fixtrail"), Embedder(NO_MODEL)) as workspace:
        repository = workspace.repositories.named(tracker.name)
        workspace.repositories.add(repository.name, github_id=tracker.id)
        save_progress(workspace.database, repository, Progress(reading=None, caught_up_to=now))
    if (pushed := runner.push()).status:
        raise RuntimeError(pushed.log)
    runner.launcher = [sys.executable, "-S", "-c", _METER]
    return runner


def _with_workflow(project: Project, origin: Path, date: datetime) -> Path:
    subprocess.run(["git", "clone", "--quiet", project.path, origin], check=True)
    (origin / WORKFLOW_PATH).parent.mkdir(parents=True)
    (origin / WORKFLOW_PATH).write_text("on: issues\n")
    git = ["git", "-C", origin, "-c", "user.name=Bench", "-c", "user.email=bench@example.test"]
    for command in (["add", WORKFLOW_PATH], ["commit", "--quiet", "--message", "Add fixtrail"]):
        subprocess.run([*git, *command], check=True, env=os.environ | {"GIT_COMMITTER_DATE": date.isoformat()})
    return origin
