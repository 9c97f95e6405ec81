"""Runs the action as GitHub's runner would: a fresh checkout and folder each time, and an immutable cache."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from bot.cli.init import WORKFLOW_PATH
from bot.outbox.stamp import WORKFLOW_LOGIN as LOGIN
from tests.support.fake_github import payloads

ACTION = Path(__file__).parents[2] / "deploy" / "action"
QUICK = {"FIXTRAIL_RETRY_SECONDS": "0.01", "FIXTRAIL_WRITE_GAP_SECONDS": "0", "FIXTRAIL_DOUBT_SECONDS": "0.03"}
PERMISSIONS = {"issues": "write", "contents": "read", "pull_requests": "read", "metadata": "read"}


@dataclass
class Result:
    status: int
    log: str
    outputs: dict
    summary: str


def texts(issue):
    """What people see of the action's comments."""
    ours = [each.body for each in issue.comments_by(LOGIN) if each.body.startswith("<!-- fixtrail-stamp")]
    return [body.partition("\n\n")[2] for body in ours]


class Runner:
    """It follows `action.yml` step by step. In place of installing, it lends the job this environment, unless asked."""

    def __init__(self, repository, folder, *, installs=False, **inputs):
        self.repository, self.folder, self.installs = repository, Path(folder), installs
        self.action = yaml.safe_load((ACTION / "action.yml").read_text())
        token = repository.github.token(LOGIN, PERMISSIONS)
        self.inputs = (
            {name: each["default"] for name, each in self.action["inputs"].items()} | {"token": token} | inputs
        )
        self.environment = QUICK | {"FIXTRAIL_PACKAGE_INDEX": "none"}
        self.launcher = []
        """A command that each step is run through."""
        self.caches = []
        """Oldest first. A run restores the last."""
        self.folder.mkdir(exist_ok=True)

    def on(self, issue, action="opened", comment=None):
        event = {"action": action, "issue": payloads.issue(issue)}
        if comment:
            return self.run("issue_comment", event | {"comment": payloads.comment(comment)})
        return self.run("issues", event)

    def push(self):
        return self.run("push", {"ref": f"refs/heads/{self.repository.default_branch}"})

    def run(self, event="schedule", payload=None, *, checkout_options=()):
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            temp = Path(name)
            environment = self._prepare(temp, event, payload or {}, checkout_options)
            status, log = 0, ""
            for step in self.action["runs"]["steps"]:
                if "uses" in step:
                    self._use_cache(step, temp, environment)
                elif status == 0 and (self.installs or step["name"] != "Install"):
                    done = self._shell(step, environment)
                    status, log = done.returncode, log + done.stdout
            return Result(status, log, _outputs(temp / "output"), (temp / "summary").read_text())

    def _prepare(self, temp, event, payload, checkout_options):
        repository, checkout = self.repository, temp / "checkout"
        clone = ["git", "clone", "--quiet", "--no-checkout", *checkout_options, repository.git.as_uri(), checkout]
        subprocess.run(clone, check=True, capture_output=True)
        subprocess.run(["git", "-C", checkout, "remote", "set-head", "origin", "--delete"], check=True)
        (temp / "event.json").write_text(json.dumps(payload | {"repository": payloads.repository(repository)}))
        for name in ("output", "summary"):
            (temp / name).touch()
        if not self.installs:
            (temp / "fixtrail-venv").symlink_to(sys.prefix)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("FIXTRAIL_", "GITHUB_"))}
        return inherited | self.environment | {
            "RUNNER_TEMP": str(temp),
            "GITHUB_ACTION_PATH": str(ACTION),
            "GITHUB_API_URL": repository.github.url,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_OUTPUT": str(temp / "output"),
            "GITHUB_REPOSITORY": repository.name,
            "GITHUB_STEP_SUMMARY": str(temp / "summary"),
            "GITHUB_WORKFLOW_REF": f"{repository.name}/{WORKFLOW_PATH}@refs/heads/{repository.default_branch}",
            "GITHUB_WORKSPACE": str(checkout),
        }  # fmt: skip

    def _shell(self, step, environment):
        own = {name: self.inputs[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", it)[1]] for name, it in step["env"].items()}
        command = [*self.launcher, step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        options = {"cwd": environment["GITHUB_WORKSPACE"], "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, env=environment | own, text=True, **options)

    def _use_cache(self, step, temp, environment):
        if step["uses"].startswith("actions/cache/restore@"):
            for cache in self.caches[-1:]:
                shutil.copytree(cache, temp, dirs_exist_ok=True)
        elif _outputs(temp / "output").get("save") == "true":
            assert environment["GITHUB_EVENT_NAME"] in ("schedule", "push", "workflow_dispatch")
            cache = Path(tempfile.mkdtemp(prefix="cache-", dir=self.folder))
            for pattern in step["with"]["path"].splitlines():
                for file in temp.glob(pattern.removeprefix("${{ runner.temp }}/")):
                    (cache / file.relative_to(temp)).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, cache / file.relative_to(temp))
            self.caches.append(cache)


def _outputs(file):
    return {name: value for name, _, value in re.findall(r"^(\w+)<<(\w+)\n(.*?)\n\2$", file.read_text(), re.M | re.S)}
