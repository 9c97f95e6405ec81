"""Times a warm diagnosis on a native engine's history beside one on a Python engine's, and counts crash sites.

    python -m benchmarks.native_engines --python CLONE PACKAGE ISSUES --native CLONE PACKAGE ISSUES [--native ...]

ISSUES is a gzipped file with one GitHub issue a line. A seeded sample of the reports that show a failure is judged as
of the day of filing, from git alone and with no model. Every other report only warms the caches. It exits with 1 if a
native median is over twice the Python one.
"""

import argparse
import gzip
import json
import random
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.scale.rows import HEADER, duration, within
from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from signatures import parse_report

BAR = 2


@dataclass(frozen=True)
class Measured:
    package: str
    seconds: list[float]
    """Processor time of this process, for each timed report."""
    reports: int
    placed: int
    with_line: int
    """Those whose error names a native file and line."""
    placed_with_line: int


def sample_of(file: Path, package: str, size: int) -> list[dict[str, Any]]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        issues = [issue for issue in map(json.loads, lines) if issue.get("body") and "pull_request" not in issue]
    random.Random(0).shuffle(issues)
    failing = (issue for issue in issues if parse_report(issue["body"], issue["title"], package).failure)
    return sorted((issue for _, issue in zip(range(size), failing, strict=False)), key=lambda one: one["created_at"])


def measure(clone: str, package: str, issues: str, size: int) -> Measured:
    with tempfile.TemporaryDirectory() as home:
        settings = OperatorSettings(home=Path(home), model="none", package_index="none", database_url=None)
        with Workspace(settings) as workspace:
            knowledge = workspace.knowledge(workspace.repositories.add("example/measured", git=clone, package=package))
            sample = sample_of(Path(issues), knowledge.package, size)
            seconds, sites = [], []
            for issue in [*sample[::2], *sample[1::2]]:
                question, filed = Question(issue["title"], issue["body"]), datetime.fromisoformat(issue["created_at"])
                start = time.process_time()
                inquiry = diagnose(knowledge, question, RepositorySettings(), filed).inquiry
                seconds.append(time.process_time() - start)
                failure = inquiry.report.failure
                sites.append((inquiry.failed_at is not None, bool(failure and failure.sites)))
    placed, with_line = (sum(column) for column in zip(*sites, strict=True))
    return Measured(package, seconds[len(sample[::2]) :], len(sites), placed, with_line, sum(map(all, sites)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    project = "CLONE", "PACKAGE", "ISSUES"
    parser.add_argument("--python", nargs=3, metavar=project, required=True)
    parser.add_argument("--native", nargs=3, metavar=project, required=True, action="append")
    parser.add_argument("--sample", type=int, default=100, help="reports from each tracker")
    options = parser.parse_args()
    reference, *engines = (measure(*each, options.sample) for each in (options.python, *options.native))
    usual = statistics.median(reference.seconds)
    rows = [within(f"Warm diagnosis on {e.package}, median", statistics.median(e.seconds), usual, BAR) for e in engines]
    print(HEADER, *rows, "", sep="\n")
    for each in (reference, *engines):
        print(
            f"{each.package}: mean {duration(statistics.mean(each.seconds))}, slowest {duration(max(each.seconds))}; "
            f"a crash site for {each.placed} of {each.reports} failures, "
            f"and for {each.placed_with_line} of the {each.with_line} that name a native file and line"
        )
    sys.exit(not all(row.met for row in rows))


if __name__ == "__main__":
    main()
