"""How fast a busy server answers webhooks, and whether its memory stays flat.

    python -m benchmarks.webhooks [answering | memory]

A real server, with the model that FIXTRAIL_MODEL names, faces the fake GitHub with the fault run's traffic: reports,
comments, edits and labels. Memory is read from /proc, so this needs Linux.
"""

import argparse
import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import requests
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.fault_scenario import Scenario
from benchmarks.load import raw_request, send_at_rate, serve_reference
from bot.server.events.lifecycle import uninstall
from bot.server.running import Running
from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from tests.support.fake_github import FakeGitHub
from tests.support.server_process import ServerProcess, free_port
from tests.support.waiting import has_work, wait_until

RATE = 100
BUGS = 40
WARM_UP_SECONDS = 2
WARM_UP_SHARE = 0.2
AHEAD_OF_THE_WORKERS = 50
METRICS_TOKEN = "for-the-benchmark"
_SPAWN = multiprocessing.get_context("spawn")


@dataclass(frozen=True)
class Answering:
    p99_ms: float
    reference_p99_ms: float
    """Of the empty route, which is sent the same requests during the same seconds."""
    median_ms: float
    reference_median_ms: float
    sent: int
    lost: int
    """Not accepted, or accepted and not in the database afterwards."""
    jobs_done: int
    backlog: int
    """Jobs still to do at the end, which shows that the workers were busy throughout."""

    @property
    def ratio(self) -> float:
        return self.p99_ms / self.reference_p99_ms

    @property
    def holds(self) -> bool:
        return self.p99_ms < 250 and not self.lost and self.jobs_done > 0 and self.backlog > 0


@dataclass(frozen=True)
class MemoryOverDeliveries:
    deliveries: int
    start_mb: float
    """After the first fifth of them, by when caches and pools have filled."""
    end_mb: float
    samples_mb: tuple[float, ...]

    @property
    def growth_mb(self) -> float:
        return self.end_mb - self.start_mb

    @property
    def holds(self) -> bool:
        """Flat is within a twentieth. The index does grow: a third of the deliveries open an issue."""
        return self.growth_mb <= self.start_mb / 20


def answering(home: Path, seconds: float = 30) -> Answering:
    """`home` may hold other repositories, unless the App is installed on them. The one added here is removed again."""
    with _Installed(home) as run, _reference(run.folder) as reference_port, ProcessPoolExecutor(1, _SPAWN) as sender:
        deliveries = run.next_deliveries(int(RATE * (WARM_UP_SECONDS + seconds)))
        raw = [raw_request(delivery.body, delivery.headers) for delivery in deliveries]
        done_before = run.jobs_done()
        ours, reference = sender.submit(send_at_rate, raw, [run.server.port, reference_port], RATE).result()
        counts, done = run.jobs.counts(), run.jobs_done()
        run.server.stop()
        kept = [time and run.service.deliveries.has(each.guid) for each, time in zip(deliveries, ours, strict=True)]
    if None in reference:
        raise RuntimeError("the reference did not answer every request")
    ours, reference = (_percentiles(times[RATE * WARM_UP_SECONDS :]) for times in (ours, reference))
    return Answering(
        p99_ms=ours[98],
        reference_p99_ms=reference[98],
        median_ms=ours[49],
        reference_median_ms=reference[49],
        sent=len(deliveries),
        lost=sum(not is_kept for is_kept in kept),
        jobs_done=done - done_before,
        backlog=counts.get("waiting", 0) + counts.get("queued", 0),
    )


def memory_over_deliveries(count: int = 5000, model: str | None = None) -> MemoryOverDeliveries:
    """Every delivery is handled to its end, GitHub's echoes of the bot's own comments included."""
    samples, sent = [], 0
    with tempfile.TemporaryDirectory() as home, _Installed(Path(home), model) as run:
        for fifth in range(1, 6):
            while sent < count * fifth * WARM_UP_SHARE:
                wait_until(lambda: not run.jobs.in_state("waiting", "queued")[AHEAD_OF_THE_WORKERS:], 300)
                for delivery in run.next_deliveries(AHEAD_OF_THE_WORKERS // 2):
                    if (status := run.github.webhooks.send(delivery)) != 202:
                        raise RuntimeError(f"a delivery was answered with {status}")
                    sent += 1
            wait_until(lambda: not has_work(run.jobs), 300, "the jobs to end")
            samples.append(round(resident_mb(run.server.process.pid), 1))
    return MemoryOverDeliveries(sent, samples[0], samples[-1], tuple(samples))


class _Installed(ExitStack):
    """A warm server, with the App installed on the scenario's repository."""

    def __init__(self, home: Path, model: str | None = None) -> None:
        super().__init__()
        with ExitStack() as stack:
            self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self.github = stack.enter_context(FakeGitHub())
            self.service = Running(stack.enter_context(Workspace(OperatorSettings(home=home)))).service
            self.jobs = self.service.jobs
            if any(repository.installation_id for repository in self.service.workspace.repositories.all()):
                raise RuntimeError(f"the App is installed on a repository in {home}, which this would remove")
            scenario = Scenario(self.github, self.folder / "origin", seed=0, bugs=BUGS, reports_per_bug=1000)
            self._traffic = scenario.traffic()
            stack.callback(self._remove, scenario.repository)
            unhindered = {"FIXTRAIL_WRITES_PER_HOUR": "1000000", "FIXTRAIL_WRITE_GAP_SECONDS": "0"}
            environment = self.github.environment() | unhindered | {"FIXTRAIL_HOME": os.fspath(home)}
            environment |= {"FIXTRAIL_METRICS_TOKEN": METRICS_TOKEN}
            environment |= {"FIXTRAIL_PACKAGE_INDEX": "none"} | ({"FIXTRAIL_MODEL": model} if model else {})
            self.server = stack.enter_context(ServerProcess(environment, self.folder / "server.log"))
            for resource in ("core", "graphql"):
                self.github.faults.quota(resource).limit = 10**9
            self.github.webhooks.url = f"{self.server.url}/webhook"
            scenario.repository.install()
            time.sleep(1)  # GitHub dates issues to the second.
            first = scenario.report_unreleased_bugs()
            wait_until(lambda: all(issue.comments for issue in first) and not has_work(self.jobs), 300, "the backfill")
            self.github.webhooks.hold()
            self.push(stack.pop_all())

    def jobs_done(self) -> int:
        text = requests.get(f"{self.server.url}/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).text
        samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
        return round(sum(each.value for each in samples if each.name == "fixtrail_job_latency_seconds_count"))

    def next_deliveries(self, count: int) -> list:
        while len(self.github.webhooks.held) < count:
            next(self._traffic)
        return self.github.webhooks.take_held()

    def _remove(self, repository) -> None:
        if stored := self.service.workspace.repositories.by_github_id(repository.id):
            uninstall(self.service, stored)


@contextmanager
def _reference(folder: Path):
    def answers():
        with suppress(requests.ConnectionError):
            return requests.post(f"http://127.0.0.1:{port}/webhook").ok

    port = free_port()
    process = _SPAWN.Process(target=serve_reference, args=[port, str(folder / "reference.db")])
    process.start()
    try:
        wait_until(answers, what="the reference to start")
        yield port
    finally:
        process.kill()
        process.join()


def _percentiles(seconds: list[float | None]) -> list[float]:
    return [round(1000 * each, 2) for each in statistics.quantiles(filter(None, seconds), n=100)]


def resident_mb(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 10**6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="?", choices=["answering", "memory"])
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--deliveries", type=int, default=5000)
    options = parser.parse_args()
    results = []
    if options.only != "memory":
        with tempfile.TemporaryDirectory() as home:
            results.append(answering(Path(home), options.seconds))
        print(f"{results[-1]}: {results[-1].ratio:.2f} times the reference", flush=True)
    if options.only != "answering":
        results.append(memory_over_deliveries(options.deliveries))
        print(f"{results[-1]}: {results[-1].growth_mb:+.1f} MB")
    if not all(result.holds for result in results):
        sys.exit("A bar was missed.")


if __name__ == "__main__":
    main()
