"""Measures the table of docs/speed.md, and exits with 1 if a bar is missed.

python -m benchmarks.scale [--only PART]... [--keep FOLDER] [--tracker FILE --repository OWNER/NAME]
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks import webhooks
from benchmarks.scale import action, digest, filling, footprint, growth, importing, searching
from benchmarks.scale.project import Project
from benchmarks.scale.rows import HEADER, Row, timed, within
from bot.settings.operator import OperatorSettings
from index.search.embedder import NO_MODEL, Embedder

if TYPE_CHECKING:
    from benchmarks.scale.reference import PlainModel

MEDIUM, LARGE = 10_000, 100_000
REPOSITORIES, EACH = 50, 2000
WEBHOOK_SECONDS, DELIVERIES = 15, 20_000
TEXTS = 200
LOADS = 5
"""The smaller index loads in a fifth of a second, so one timing is mostly noise."""
PARTS = ("embedding", "imports", "action", "searches", "growth", "footprint", "webhooks", "leak")


class Bench:
    def __init__(self, folder: Path, kept: Path, tracker: Path | None, repository: str) -> None:
        self.folder, self.kept = folder, kept
        self.tracker, self.repository = tracker, repository
        self.embedder = Embedder(OperatorSettings().model)
        self.project = Project(kept / "project.git")

    @cached_property
    def plain(self) -> "PlainModel":
        from benchmarks.scale.reference import PlainModel

        return PlainModel(self.embedder.name)

    def home(self, size: int) -> Path:
        """A data folder whose repositories have so many issues each."""
        home = self.kept / f"filled-{size}"
        if not home.exists():
            partial, count = home.with_suffix(".partial"), REPOSITORIES if size == EACH else 1
            filling.fill(partial, self.project, self.embedder.name, self.plain.width, size, count)
            partial.rename(home)
        return home

    def embedding(self) -> Iterator[Row]:
        texts = [self.project.sample(seed, TEXTS).words for seed in range(TEXTS)]
        self.embedder.embed(texts[:4])
        yield within(
            f"Embedding {TEXTS} reports", timed(self.embedder.embed, texts), timed(self.plain.embed, texts), 0.1
        )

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

        loading, warm, adding = {}, {}, {}
        for size in (MEDIUM, LARGE):
            loading[size] = statistics.median(self._seconds_to_load(size) for _ in range(LOADS))
            with filling.open_home(self.home(size), self.embedder) as workspace:
                knowledge = filling.register(workspace, self.project)
                knowledge.search.warm_up()
                plain = PlainSearch(self.plain, size)
                warm[size], reference = searching.diagnosis_seconds(knowledge, self.project, plain, size)
                yield within(f"Warm diagnosis at {size:,}", warm[size], reference, 0.6)
                if size == LARGE:
                    yield from digest.digest_rows(knowledge, size, warm[size])
                adding[size] = searching.seconds_to_add(knowledge, self.project, size)
        for work, seconds in (("Loading the index", loading), ("Warm diagnosis", warm), ("Adding an issue", adding)):
            yield within(
                f"{work} at {LARGE:,}, against {MEDIUM:,}", seconds[LARGE], seconds[MEDIUM], growth.MOST_GROWTH
            )

    def _seconds_to_load(self, size: int) -> float:
        with filling.open_home(self.home(size), self.embedder) as workspace:
            return timed(filling.register(workspace, self.project).search.warm_up)

    def growth(self) -> Iterator[Row]:
        return growth.growth_rows()

    def action(self) -> Iterator[Row]:
        yield from action.action_rows(self.home(MEDIUM), MEDIUM, self.project, self.embedder.name, self.folder)

    def footprint(self) -> Iterator[Row]:
        yield from footprint.start_rows(self.home(LARGE), self.embedder.name, LARGE)
        named = {f"{LARGE:,} issues": LARGE, f"{REPOSITORIES} repositories of {EACH:,}": EACH}
        homes = {name: (self.home(size), size) for name, size in named.items()}
        yield from footprint.memory_rows(homes, self.project, self.embedder.name)

    def webhooks(self) -> Iterator[Row]:
        found = webhooks.answering(self.home(LARGE), WEBHOOK_SECONDS)
        times = f"{found.p99_ms:.3g} ms", f"{found.reference_p99_ms:.3g} ms"
        result, bar = f"{found.ratio:.2g}x, {found.lost} lost", "under 250 ms, none lost"
        yield Row(f"Answering webhooks at {LARGE:,}, p99", *times, result, bar, found.holds)

    def leak(self) -> Iterator[Row]:
        used = webhooks.memory_over_deliveries(DELIVERIES, NO_MODEL)
        sizes = f"{used.end_mb:,.0f} MB", f"{used.start_mb:,.0f} MB after a fifth", f"{used.growth_mb:+.0f} MB"
        yield Row(f"Memory over {DELIVERIES:,} deliveries, no model", *sizes, "within 5%", used.holds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=PARTS, action="append", help="measure just this part")
    parser.add_argument("--tracker", type=Path, help="a real export to import and replay, in place of generated text")
    parser.add_argument("--repository", default="bench/tracker", help="that export's OWNER/NAME")
    parser.add_argument("--keep", type=Path, help="a folder in which the filled databases stay for the next run")
    arguments = parser.parse_args()
    # With more threads, the CPU time of the model would count their waiting.
    os.environ |= {"FIXTRAIL_PACKAGE_INDEX": "none", "OMP_NUM_THREADS": "1"}
    started, missed = time.perf_counter(), 0
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            Path(folder), (arguments.keep or Path(folder)).absolute(), arguments.tracker, arguments.repository
        )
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
