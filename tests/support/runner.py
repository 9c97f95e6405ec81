"""Runs the action as GitHub's runner would: a fresh checkout and folder each time, and an immutable cache."""

import io
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import yaml

from bot.action.run import run
from bot.action.workflow import Workflow
from bot.cli.init import WORKFLOW_PATH
from bot.outbox.stamp import WORKFLOW_LOGIN as LOGIN
from bot.settings.operator import OperatorSettings
from tests.support.fake_github import payloads

ACTION = Path(__file__).parents[2] / "deploy" / "action"
QUICK = {"FIXTRAIL_RETRY_SECONDS": "0.01", "FIXTRAIL_WRITE_GAP_SECONDS": "0", "FIXTRAIL_DOUBT_SECONDS": "0.03"}
OLD_ROOT = "${{ runner.temp }}/"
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

    def __init__(self, repository, folder, *, installs=False, in_process=False, **inputs):
        """`in_process` calls the action in place of its shell step, which saves the start of a Python."""
        self.in_process = in_process
        self.repository, self.folder, self.installs = repository, Path(folder), installs
        self.action = yaml.safe_load((ACTION / "action.yml").read_text())
        token = repository.github.token(LOGIN, PERMISSIONS)
        self.inputs = (
            {name: each["default"] for name, each in self.action["inputs"].items()} | {"token": token} | inputs
        )
        self.environment = QUICK | {"FIXTRAIL_PACKAGE_INDEX": "none"}
        self.launcher = []
        """A command that each step is run through."""
        self.checked_out = None
        """The commit that the checkout's default branch is set back to, as actions/checkout does in a re-run."""
        self.caches = []
        """Oldest first. A run restores the last."""
        self.old_caches = []
        """Those saved under the paths of release 0.1.0."""
        self.folder.mkdir(exist_ok=True)

    def on(self, issue, action="opened", comment=None, *, previous_body=None):
        sender = payloads.account(issue.github, (comment or issue).author)
        event = {"action": action, "issue": payloads.issue(issue), "sender": sender}
        if previous_body is not None:
            event["changes"] = {"body": {"from": previous_body}}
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
                    done = (self._call if self.in_process else self._shell)(step, environment)
                    status, log = done.returncode, log + done.stdout
            return Result(status, log, _outputs(temp / "output"), (temp / "summary").read_text())

    def _prepare(self, temp, event, payload, checkout_options):
        repository, checkout = self.repository, temp / "checkout"
        clone = ["git", "clone", "--quiet", "--no-checkout", *checkout_options, repository.git.as_uri(), checkout]
        subprocess.run(clone, check=True, capture_output=True)
        subprocess.run(["git", "-C", checkout, "remote", "set-head", "origin", "--delete"], check=True)
        if self.checked_out:
            branch = f"refs/remotes/origin/{repository.default_branch}"
            subprocess.run(["git", "-C", checkout, "update-ref", branch, self.checked_out], check=True)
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

    def _inputs_of(self, step):
        return {name: self.inputs[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", it)[1]] for name, it in step["env"].items()}

    def _call(self, step, environment):
        places = {
            "FIXTRAIL_HOME": f"{environment['RUNNER_TEMP']}/fixtrail",
            "FIXTRAIL_GITHUB_API_URL": environment["GITHUB_API_URL"],
        }
        logger, handler = logging.getLogger("bot"), logging.StreamHandler(io.StringIO())
        logger.addHandler(handler)
        try:
            with mock.patch.dict(os.environ, environment | self._inputs_of(step) | places, clear=True):
                status = run(Workflow.from_environment(), OperatorSettings(database_url=None))
        finally:
            logger.removeHandler(handler)
        return subprocess.CompletedProcess([], status, handler.stream.getvalue())

    def _shell(self, step, environment):
        own = self._inputs_of(step)
        command = [*self.launcher, step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        options = {"cwd": environment["GITHUB_WORKSPACE"], "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, env=environment | own, text=True, **options)

    def _use_cache(self, step, temp, environment):
        """A cache holds a folder `fixtrail`, and is found only by a step that names the paths it was saved with."""
        patterns = step["with"]["path"].splitlines()
        root = patterns[0].partition("fixtrail/")[0]
        base = temp if root == OLD_ROOT else temp / "checkout" / root
        if step["uses"].startswith("actions/cache/restore@"):
            found = self.caches if root != OLD_ROOT else [] if self.caches else self.old_caches
            for cache in found[-1:]:
                shutil.copytree(cache, base, dirs_exist_ok=True)
        elif _outputs(temp / "output").get("save") == "true":
            assert environment["GITHUB_EVENT_NAME"] in ("schedule", "push", "workflow_dispatch")
            cache = Path(tempfile.mkdtemp(prefix="cache-", dir=self.folder))
            for file in (file for pattern in patterns for file in base.glob(pattern.removeprefix(root))):
                (cache / file.relative_to(base)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, cache / file.relative_to(base))
            self.caches.append(cache)


def _outputs(file):
    return {name: value for name, _, value in re.findall(r"^(\w+)<<(\w+)\n(.*?)\n\2$", file.read_text(), re.M | re.S)}
