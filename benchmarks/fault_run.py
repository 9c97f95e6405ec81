"""Checks that each deserved comment is posted exactly once while everything goes wrong.

    python -m benchmarks.fault_run [--database-url postgresql://... --servers 2]

Real servers face the fake GitHub. Deliveries are repeated, reordered and dropped, a tenth of API calls fail, and
servers are killed, every other time as a comment arrives. With several servers, the last one killed stays dead.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.fault_scenario import Scenario
from bot.jobs import tasks
from bot.server.queue.jobs import JobQueue
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support.fake_github import FakeGitHub
from tests.support.live_bot import unstamped
from tests.support.server_process import ServerProcess
from tests.support.waiting import has_work, wait_until

FAILING_CALLS = 0.1
REPEATED = 0.1
DROPPED = 0.05
SHUFFLED_AMONG = 12
SENT_WHILE_DOWN = 5
LARGEST_BACKLOG = 50
DELIVERIES_PER_BUG = 8
# Waits are shortened so that a run takes minutes. A write is still in doubt for longer than the fake takes to answer.
QUICK = {
    "RETRY_SECONDS": 0.2,
    "WRITE_GAP_SECONDS": 0.02,
    "DOUBT_SECONDS": 0.6,
    "HEARTBEAT_SECONDS": 1,
    "CATCH_UP_SECONDS": 30,
    "WRITES_PER_HOUR": 100_000,
}


class FaultRun:
    def __init__(self, github, scenario, servers, jobs, seed):
        self._github, self._scenario, self._jobs = github, scenario, jobs
        self._living = list(servers)
        self._random = random.Random(seed)
        self._seed = seed
        self._on_the_way = []
        self.counts = Counter()

    def install(self):
        """Those who will wait for the release must have been told so before it comes."""
        self._github.webhooks.url = f"{self._living[0].url}/webhook"
        self._github.faults.at_random(FAILING_CALLS, seed=self._seed)
        for resource in ("core", "graphql"):  # A long run packs days of traffic into one hour's quota.
            self._github.faults.quota(resource).limit = 10**9
        self._github.faults.largest_page, self._github.faults.lag_after_opening = 10, FAILING_CALLS
        time.sleep(1)  # GitHub dates issues to the second, and the history must be older than the installation.
        self._scenario.repository.install()
        waiting = self._scenario.report_unreleased_bugs()
        wait_until(lambda: all(issue.comments for issue in waiting), 600, "the backfill")
        self._github.webhooks.hold()

    def storm(self, deliveries, kills):
        traffic = self._scenario.traffic()
        for stage in range(kills + 1):
            if stage == kills // 2:
                self._scenario.release()
            while self.counts["deliveries"] < deliveries * (stage + 1) / (kills + 1):
                # Far ahead of the workers, the kills would all fall before most comments are even planned.
                wait_until(lambda: len(self._jobs.in_state("waiting", "queued")) < LARGEST_BACKLOG, 600, "the workers")
                self._step(traffic)
            if stage < kills:
                self._kill(traffic, mid_write=stage % 2 == 0, for_good=stage == kills - 1 and len(self._living) > 1)

    def settle(self):
        """Calls go on failing. One last catch-up finds what was dropped at the very end."""
        for _ in range(2):
            while self._collect() or self._on_the_way:
                self._deliver()
            self._jobs.add(tasks.RECOVER)
            wait_until(lambda: not has_work(self._jobs), 3600, "the jobs to end")

    def _step(self, traffic):
        next(traffic)
        self._collect()
        while len(self._on_the_way) > SHUFFLED_AMONG:
            self._deliver()

    def _collect(self):
        fresh = self._github.webhooks.take_held()
        self.counts["deliveries"] += len(fresh)
        self._on_the_way += fresh
        return fresh

    def _deliver(self):
        webhooks = self._github.webhooks
        delivery = self._on_the_way.pop(self._random.randrange(len(self._on_the_way)))
        if self._random.random() < DROPPED:
            # Half of them are missing even from GitHub's list of failed deliveries.
            webhooks.drop([delivery] if self._random.random() < 0.5 else [])
            self.counts["dropped"] += 1
            return
        webhooks.url = f"{self._random.choice(self._living).url}/webhook"
        self.counts["unanswered"] += webhooks.send(delivery) != 202
        if self._random.random() < REPEATED:
            self._on_the_way.append(delivery)
            self.counts["repeated"] += 1

    def _kill(self, traffic, *, mid_write, for_good):
        victim = self._living[self.counts["kills"] % len(self._living)]
        if mid_write:
            self._wait_for_a_comment()
        victim.kill()
        self.counts["kills"] += 1
        self.counts["jobs_running_at_kills"] += len(self._jobs.in_state("running"))
        for _ in range(SENT_WHILE_DOWN):
            self._step(traffic)
        if for_good:
            self._living.remove(victim)
        else:
            victim.start()

    def _wait_for_a_comment(self):
        requests = self._github.requests
        seen, deadline = len(requests), time.monotonic() + 5
        while time.monotonic() < deadline and has_work(self._jobs):
            if any(each.method == "POST" and each.path.endswith("/comments") for each in requests[seen:]):
                self.counts["kills_as_a_comment_arrived"] += 1
                return
            time.sleep(0.001)


def judge(scenario, login):
    found = Counter(deserved=0, missing=0, surplus=0)
    for number, deserved in scenario.deserved.items():
        posted = [unstamped(each.body) for each in scenario.repository.issues[number].comments_by(login)]
        openings = Counter(next((start for start in deserved if body.startswith(start)), body) for body in posted)
        events = [event for event in scenario.repository.issues[number].events if event.kind != "cross-referenced"]
        openings.update(f"{event.kind} {event.name}" for event in events if event.actor == login)
        missing, surplus = Counter(deserved) - openings, openings - Counter(deserved)
        found.update(deserved=len(deserved), missing=missing.total(), surplus=surplus.total())
        if missing or surplus:
            print(f"issue {number}: missing {list(missing)}, surplus {list(surplus)}", file=sys.stderr)
    return found


def fault_run(folder, *, deliveries=1000, kills=10, servers=1, database_url=None, seed=0):
    started = time.monotonic()
    with FakeGitHub() as github, ExitStack() as stack:
        scenario = Scenario(github, folder / "origin", seed, bugs=deliveries // DELIVERIES_PER_BUG + 2)
        shared = github.environment() | {f"FIXTRAIL_{name}": str(value) for name, value in QUICK.items()}
        shared |= {
            "FIXTRAIL_MODEL": "none",
            "FIXTRAIL_PACKAGE_INDEX": "none",
            "FIXTRAIL_DATABASE_URL": database_url or "",
        }
        homes = [folder / f"machine-{count}" for count in range(servers)]
        processes = [ServerProcess(shared | {"FIXTRAIL_HOME": str(home)}, home.with_suffix(".log")) for home in homes]
        for process in processes:
            stack.enter_context(process)
        settings = OperatorSettings(home=homes[0], database_url=database_url, model="none")
        jobs = JobQueue(stack.enter_context(Workspace(settings)).database)
        run = FaultRun(github, scenario, processes, jobs, seed)
        run.install()
        run.storm(deliveries, kills)
        run.settle()
        return {
            **run.counts,
            "api_calls": len(github.requests),
            **judge(scenario, github.app.login),
            "jobs_set_aside": len(jobs.in_state("set-aside")),
            "seconds": round(time.monotonic() - started),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--deliveries", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--database-url", help="an empty PostgreSQL database")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.servers > 1 and not options.database_url:
        parser.error("several servers need --database-url")
    folder = Path(tempfile.mkdtemp(prefix="fault-run-"))
    result = fault_run(folder, **vars(options))
    print(json.dumps(result))
    if result["missing"] or result["surplus"] or result["jobs_set_aside"]:
        sys.exit(f"The run failed. The servers' logs are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
