"""Runs the workflows that `init` writes under `act`, with the real actions/cache and everything on loopback.

python -m benchmarks.under_act PATH/TO/act PATH/TO/A/CLONE/OF/actions/cache
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from typer.testing import CliRunner

from bot.cli.init import SCHEDULE_PATH, WORKFLOW_PATH
from bot.cli.main import app
from bot.outbox.stamp import WORKFLOW_LOGIN
from tests.support import sample_project
from tests.support.fake_github import FakeGitHub, payloads
from tests.support.live_bot import sample_tracker
from tests.support.runner import ACTION, PERMISSIONS, texts

SOURCE = "example/fixtrail@v0"
# It stands for actions/checkout, and lends the job this environment in place of an install.
CHECKOUT = """\
name: checkout
description: Clones the repository.
inputs: {ref: {description: Unused.}, fetch-depth: {description: Unused.}, persist-credentials: {description: Unused.}}
runs:
  using: composite
  steps:
    - shell: bash
      run: git clone --quiet "$ORIGIN" . && ln -s "$VIRTUAL_ENV" "$RUNNER_TEMP/fixtrail-venv"
"""


class Act:
    def __init__(self, program, cache_clone, folder, tracker):
        self.program, self.folder, self.tracker, self.runs = program, folder, tracker, 0
        self.places = self._lay_out_actions(cache_clone)

    def _lay_out_actions(self, cache_clone):
        ours, cache, checkout = (self.folder / name for name in ("ours", "cache", "checkout"))
        for part in ("bot", "index", "signatures", "deploy"):
            shutil.copytree(ACTION.parents[1] / part, ours / part)
        (ours / "deploy/action/install.sh").write_text("#!/bin/sh\n")
        for each in (cache, checkout):
            each.mkdir()
        (checkout / "action.yml").write_text(CHECKOUT)
        pin = re.search(r"actions/cache/restore@(\w+)", (ACTION / "action.yml").read_text())[1]
        archive = subprocess.check_output(["git", "-C", cache_clone, "archive", pin])
        subprocess.run(["tar", "-x", "-C", cache], input=archive, check=True)
        checkout_pin = re.search(r"actions/checkout@\w+", (self.tracker.git / WORKFLOW_PATH).read_text())[0]
        return {SOURCE: ours, f"actions/cache@{pin}": cache, checkout_pin: checkout}

    def run(self, event, workflow, payload=None):
        github, self.runs = self.tracker.github, self.runs + 1
        file = self.folder / "event.json"
        file.write_text(json.dumps((payload or {}) | {"repository": payloads.repository(self.tracker)}))
        variables = {
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": self.tracker.name,
            "GITHUB_RUN_ID": self.runs,
            "GITHUB_WORKFLOW_REF": f"{self.tracker.name}/{workflow}@refs/heads/main",
            "ORIGIN": self.tracker.git,
            "VIRTUAL_ENV": sys.prefix,
            "FIXTRAIL_PACKAGE_INDEX": "none",
        }
        token = github.token(WORKFLOW_LOGIN, PERMISSIONS | {"actions": "write"})
        command = [self.program, event, "-W", workflow, "-e", file, "-s", f"GITHUB_TOKEN={token}"]
        command += ["-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-skip-checkout"]
        command += ["--container-daemon-socket", "-", "--action-cache-path", self.folder / "act"]
        command += ["--cache-server-addr", "127.0.0.1", "--cache-server-path", self.folder / "saved"]
        command += ["--artifact-server-addr", "127.0.0.1"]
        command += [f"--local-repository={name}={place}" for name, place in self.places.items()]
        command += [f"--env={name}={value}" for name, value in variables.items()]
        quiet = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1", "XDG_CACHE_HOME": str(self.folder / "xdg")}
        done = subprocess.run(command, cwd=self.tracker.git, env=quiet, capture_output=True, text=True)
        log = done.stdout + done.stderr
        if done.returncode:
            sys.exit(log)
        return {"event": event, "restored": "Cache restored from key" in log, "saved": "Cache saved with key" in log}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("act", type=Path)
    parser.add_argument("cache_clone", type=Path)
    options = parser.parse_args()
    with FakeGitHub() as github, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        history = sample_project.build_history(folder / "origin")
        tracker = sample_tracker(github, history)
        CliRunner().invoke(app, ["init", str(history.path), "--mode", "live", "--action", SOURCE])
        # act does not know `queue` yet.
        written = {
            path: (history.path / path).read_text().replace(", queue: max", "")
            for path in (WORKFLOW_PATH, SCHEDULE_PATH)
        }
        history.commit("Add fixtrail", written, date=datetime.now(UTC) - timedelta(days=1))
        (history.path / WORKFLOW_PATH).write_text(written[WORKFLOW_PATH])
        act = Act(options.act, options.cache_clone, folder, tracker)
        runs = [act.run("schedule", SCHEDULE_PATH)]
        issue = tracker.open_issue("No start", sample_project.report())
        runs += [act.run("issues", WORKFLOW_PATH, {"action": "opened", "issue": payloads.issue(issue)})]
        runs += [act.run("schedule", SCHEDULE_PATH)]
    print(json.dumps({"runs": runs, "comments": len(texts(issue))}))
    seen = [(run["restored"], run["saved"]) for run in runs]
    sys.exit(seen != [(False, True), (True, False), (True, True)] or len(texts(issue)) != 1)


if __name__ == "__main__":
    main()
