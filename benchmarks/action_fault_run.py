"""Runs the action's steps on a stream of events, with re-runs, lost events, two runs at once and bad caches.

python -m benchmarks.action_fault_run [--events N] [--seed N]
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.fault_run import judge
from benchmarks.fault_scenario import Scenario
from bot.cli.init import WORKFLOW_PATH
from bot.outbox.stamp import WORKFLOW_LOGIN as LOGIN
from tests.support.fake_github import FakeGitHub
from tests.support.runner import Runner

LOST, RERUN, AT_ONCE, SCHEDULED, WIPED, STALE = 0.2, 0.1, 0.25, 0.1, 0.04, 0.06
FAILING_CALLS = 0.03
EVENTS_PER_BUG = 12
_TRIGGERS = {"issues": ("opened", "edited", "deleted"), "issue_comment": ("created", "edited", "deleted")}


class ActionFaultRun:
    def __init__(self, github, scenario, runner, seed):
        self._github, self._scenario, self._runner = github, scenario, runner
        self._random, self._earlier = random.Random(seed), []
        self.counts = Counter()

    def storm(self, events):
        waiting, traffic = self._scenario.report_unreleased_bugs(), self._scenario.traffic(with_switches=LOGIN)
        backfill = self._runner.run("schedule", {})
        assert all(issue.comments for issue in waiting), backfill.log
        self._github.faults.at_random(FAILING_CALLS, seed=self._random.randrange(1000))
        for share in (0.5, 1):
            while self.counts["events"] < share * events:
                self._step(traffic)
            if share < 1:
                self._scenario.release()

    def settle(self):
        self._github.faults.clear()
        self._run([("schedule", {})])

    def _step(self, traffic):
        runs = []
        for _ in range(2 if self._chance(AT_ONCE) else 1):
            next(traffic)
            runs += self._arrivals()
        if self._earlier and self._chance(RERUN):
            runs.append(self._random.choice(self._earlier))
            self.counts["re-runs"] += 1
        if self._chance(SCHEDULED):
            runs.append(("schedule", {}))
        caches = self._runner.caches
        if caches and self._chance(WIPED):
            caches.clear()
            self.counts["caches wiped"] += 1
        elif len(caches) > 1 and self._chance(STALE):
            caches.append(caches[0])
            self.counts["caches made stale"] += 1
        self._run(runs)

    def _arrivals(self):
        """What the workflow's token did starts no run."""
        held = [each for each in self._github.webhooks.take_held() if each.payload["sender"]["login"] != LOGIN]
        wanted = [each for each in held if each.action in _TRIGGERS.get(each.event, ()) or each.action == "published"]
        runs = [(each.event, each.payload) for each in wanted if not self._chance(LOST)]
        self.counts.update({"events": len(wanted), "lost": len(wanted) - len(runs)})
        self._earlier += runs
        return runs

    def _run(self, runs):
        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(lambda run: self._runner.run(*run), runs))
        self.counts.update({"runs": len(runs), "runs at once": len(runs) * (len(runs) > 1)})
        for result in (each for each in results if each.status):
            self.counts["failed runs"] += 1
            print(result.log[-600:], file=sys.stderr)

    def _chance(self, chance):
        return self._random.random() < chance


def action_fault_run(folder, *, events=300, seed=0):
    started = time.monotonic()
    with FakeGitHub() as github:
        github.clock.advance(days=-1)
        scenario = Scenario(github, folder / "origin", seed, bugs=events // EVENTS_PER_BUG + 2)
        github.clock.set(datetime.now(UTC))
        scenario.git.commit(
            "Add fixtrail", {WORKFLOW_PATH: "on: issues"}, date=datetime.now(UTC).replace(microsecond=0)
        )
        scenario.repository.install()  # The fake makes event payloads only for an installation.
        runner = Runner(scenario.repository, folder / "runner")
        runner.environment["FIXTRAIL_WRITES_PER_HOUR"] = "100000"
        run = ActionFaultRun(github, scenario, runner, seed)
        run.storm(events)
        run.settle()
        deleted = len(github.requests_to("DELETE", "/comments/"))
        for issue in scenario.repository.issues.values():
            issue.comments = [replace(each, body=each.body.split("-->\n\n", 1)[-1]) for each in issue.comments]
        figures = {"copies deleted": deleted, "muted": scenario.muted, "seconds": round(time.monotonic() - started)}
        return {**run.counts, **judge(scenario, LOGIN), **figures}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder:
        result = action_fault_run(Path(folder), **vars(parser.parse_args()))
    print(json.dumps(result))
    sys.exit(bool(result["missing"] or result["surplus"]))


if __name__ == "__main__":
    main()
