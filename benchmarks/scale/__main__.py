"""Measures the table of docs/speed.md, and exits with 1 if a bar is missed.

python -m benchmarks.scale [--only PART]... [--tracker FILE --repository OWNER/NAME] [--first CLONE PACKAGE REPORT]
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks import webhooks
from benchmarks.scale import action, filling, footprint, gains, importing, searching
from benchmarks.scale.project import PACKAGE, Project
from benchmarks.scale.released import released
from benchmarks.scale.rows import HEADER, Row, within
from bot.settings.operator import OperatorSettings
from index.search.embedder import NO_MODEL, Embedder

if TYPE_CHECKING:
    from benchmarks.scale.reference import PlainModel

SMALL, MEDIUM, LARGE = 1000, 10_000, 100_000
REPOSITORIES, EACH = 50, 2000
WEBHOOK_SECONDS, DELIVERIES = 15, 2000
# The action comes before the parts that add issues to its index.
PARTS = ("imports", "action", "searches", "footprint", "deliveries", "first", "gains")


class Bench:
    def __init__(self, folder: Path, tracker: Path | None, repository: str, first: list[str] | None) -> None:
        self.folder = folder
        self.tracker = tracker
        self.repository = repository
        self.embedder = Embedder(OperatorSettings().model)
        self.project = Project(folder / "project.git")
        self.first_case = first
        self.released, self.released_home = released(folder / "released"), folder / "filled-released"

    @cached_property
    def plain(self) -> "PlainModel":
        from benchmarks.scale.reference import PlainModel

        return PlainModel(self.embedder.name)

    @cached_property
    def homes(self) -> dict[int, Path]:
        """By the size of one repository."""
        homes = {size: self.folder / f"filled-{size}" for size in (LARGE, EACH, MEDIUM, SMALL)}
        shared = self.project, self.embedder.name, self.plain.width
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            jobs = [pool.submit(gains.fill_with, self.released, self.released_home, *shared[1:], LARGE)]
            jobs += [
                pool.submit(filling.fill, home, *shared, size, REPOSITORIES if size == EACH else 1)
                for size, home in homes.items()
            ]
            for job in jobs:
                job.result()
        return homes

    def imports(self) -> Iterator[Row]:
        self.embedder.embed(["warm up"])
        with filling.open_home(self.folder / "imported", self.embedder) as workspace:
            if self.tracker:
                knowledge = workspace.knowledge(workspace.repositories.add(self.repository))
            else:
                knowledge = filling.register(workspace, self.project)
            file = self.tracker or importing.write_tracker(self.project, self.folder / "tracker.jsonl")
            yield from importing.import_rows(knowledge, file, self.plain)

    def searches(self) -> Iterator[Row]:
        from benchmarks.scale.reference import PlainSearch

        adding = {}
        for size in (SMALL, MEDIUM, LARGE):
            with filling.open_home(self.homes[size], self.embedder) as workspace:
                knowledge = filling.register(workspace, self.project)
                adding[size] = searching.seconds_to_add(knowledge, self.project, size)
                if size != SMALL:
                    yield from searching.diagnosis_rows(knowledge, self.project, PlainSearch(self.plain, size), size)
                    yield within(f"Adding one issue at {size:,}, then searching", adding[size], adding[size // 10], 3)

    def footprint(self) -> Iterator[Row]:
        yield from footprint.start_rows(self.homes[LARGE], self.embedder.name, LARGE, self.released, self.released_home)
        named = {f"{LARGE:,} issues": LARGE, f"{REPOSITORIES} repositories of {EACH:,}": EACH}
        homes = {name: (self.homes[size], size) for name, size in named.items()}
        yield from footprint.memory_rows(homes, self.project, self.embedder.name)

    def deliveries(self) -> Iterator[Row]:
        for size in (MEDIUM, LARGE):
            found = webhooks.answering(self.homes[size], WEBHOOK_SECONDS)
            times = f"{found.p99_ms:.3g} ms", f"{found.reference_p99_ms:.3g} ms"
            result, bar = f"{found.ratio:.2g}x, {found.lost} lost", "under 250 ms, none lost"
            yield Row(f"Answering webhooks at {size:,}, p99", *times, result, bar, found.holds)
        # `python -m benchmarks.webhooks memory` sends 5,000, with the model.
        used = webhooks.memory_over_deliveries(DELIVERIES, NO_MODEL)
        sizes = f"{used.end_mb:,.0f} MB", f"{used.start_mb:,.0f} MB after a fifth", f"{used.growth_mb:+.0f} MB"
        yield Row(f"Memory over {DELIVERIES:,} deliveries, no model", *sizes, "flat, within 5%", used.holds)

    def action(self) -> Iterator[Row]:
        yield from action.action_rows(self.homes[MEDIUM], MEDIUM, self.project, self.embedder.name, self.folder)

    def first(self) -> Iterator[Row]:
        generated = self.folder / "report.md"
        generated.write_text(searching.new_reports(self.project, SMALL, 1)[0].body)
        git, package, report = self.first_case or (self.project.path, PACKAGE, generated)
        yield from gains.first_diagnosis_rows(self.released, Path(git), package, Path(report), self.folder)

    def gains(self) -> Iterator[Row]:
        yield gains.embedding_row(self.released, self.project, self.embedder.name, self.folder)
        yield gains.digest_row(self.released, self.homes[LARGE], self.released_home, self.embedder.name, LARGE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=PARTS, action="append", help="measure just this part")
    parser.add_argument("--tracker", type=Path, help="a real export to import and replay, in place of generated text")
    parser.add_argument("--repository", default="bench/tracker", help="that export's OWNER/NAME")
    real = "CLONE", "PACKAGE", "REPORT"
    parser.add_argument("--first", nargs=3, metavar=real, help="a real history for the first diagnosis")
    arguments = parser.parse_args()
    os.environ["FIXTRAIL_PACKAGE_INDEX"] = "none"
    started, missed = time.perf_counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.tracker, arguments.repository, arguments.first)
        if not bench.embedder.load():
            sys.exit("The benchmark needs the embedding model.")
        print(f"{bench.embedder.name}, {os.cpu_count()} cores\n\n{HEADER}", flush=True)
        for part in arguments.only or PARTS:
            for row in getattr(bench, part)():
                print(row, flush=True)
                missed += not row.met
    print(f"\n{missed} bars missed, in {(time.perf_counter() - started) / 60:.1f} minutes.")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
