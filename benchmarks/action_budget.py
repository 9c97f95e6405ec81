"""Counts the REST requests and GraphQL points of the Action's runs for one issue, on a large and busy tracker.

python -m benchmarks.action_budget [--issues N]
"""

import argparse
import json
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.cli.init import WORKFLOW_PATH
from bot.settings.operator import OperatorSettings
from bot.sync.progress import Progress, save_progress
from bot.workspace import Workspace
from index.threads.model import Thread
from tests.support import acme, sample_project
from tests.support.fake_github import FakeGitHub
from tests.support.runner import Runner, texts

MOST_REQUESTS, MOST_POINTS = 30, 15
RECENT = 260
"""Issues with two commenters each, and pull requests, that came after the cache was saved."""
ERROR = "ImportError: cannot import name 'DEFAULT_BASE' from 'tinyserve.loader'"


def measure(folder, issues):
    now = datetime.now(UTC)
    history = sample_project.build_history(folder / "origin")
    history.commit("Add fixtrail", {WORKFLOW_PATH: "on: issues"}, date=now - timedelta(days=30))
    with FakeGitHub() as github:
        tracker = github.create_repository(sample_project.NAME, git=history.path, installed=False)
        github.clock.set(now - timedelta(days=60))
        for number in range(100, 100 + issues):
            tracker.open_issue(f"Question {number}", number=number)
        cache = _cache_of(tracker, folder / "cache", now - timedelta(hours=6))
        github.clock.set(now - timedelta(hours=3))
        tracker.issues[100].delete()
        for number in range(RECENT):
            issue = tracker.open_issue(f"Recent {number}")
            for name in ("first", "second"):
                issue.comment("Me too.", by=f"{name}-{number}")
            tracker.open_pull(f"Change {number}")
        github.clock.set(now)
        runner = Runner(tracker, folder / "runner", in_process=True)
        for runner.caches in ([cache], []):
            issue = tracker.open_issue("No start", acme.crash(ERROR, stated="tinyserve==1.0.0"))
            yield _cost(runner, "issue", issue)
            yield _cost(runner, "comment", issue, "created", issue.comment("/fixtrail contains #8"))


def _cache_of(tracker, folder, saved_at):
    with Workspace(OperatorSettings(home=folder / "fixtrail", model="none", database_url=None)) as workspace:
        repository = workspace.repositories.add(tracker.name, github_id=tracker.id, package=sample_project.PACKAGE)
        knowledge = workspace.knowledge(repository)
        knowledge.threads.save([Thread(it.number, it.title, it.created_at) for it in tracker.issues.values()])
        knowledge.update_index()
        save_progress(workspace.database, repository, Progress(reading=None, caught_up_to=saved_at))
    return folder


def _cost(runner, event, issue, *details):
    faults, comments = issue.github.faults, len(texts(issue))
    faults.clear()
    runner.on(issue, *details)
    cost = {"requests": faults.quota("core").used, "points": faults.quota("graphql").used}
    return {
        "event": event,
        "cache": "warm" if runner.caches else "none",
        "answered": len(texts(issue)) > comments,
    } | cost


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--issues", type=int, default=30_000)
    with tempfile.TemporaryDirectory() as folder:
        rows = list(measure(Path(folder), parser.parse_args().issues))
    print(*map(json.dumps, rows), sep="\n")
    sys.exit(
        not all(row["answered"] and row["requests"] <= MOST_REQUESTS and row["points"] <= MOST_POINTS for row in rows)
    )


if __name__ == "__main__":
    main()
