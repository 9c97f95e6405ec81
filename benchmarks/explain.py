"""Times `fixtrail explain` on real engines, as whole processes, and exits with 1 if a bar is missed.

    python -m benchmarks.explain --engine CLONE PACKAGE ISSUES [--engine ...]

ISSUES is a gzipped file with one GitHub issue a line, of which a seeded sample with a failure is taken. A first call
starts with an empty cache. A second has the cache that the calls before it left, each on another report.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.native_engines import sample_of
from benchmarks.scale.rows import HEADER, Row, timed, within

FIRST_BAR, SECOND_BAR = 6, 5
_OWN_PACKAGES = ("bot", "index", "signatures")
_REFERENCE_RUNS = 5
_EXPLAIN = "from bot.cli.main import main; main()"
_IMPORT_EACH = """
import contextlib, importlib, sys
for name in sys.argv[1:]:
    with contextlib.suppress(ImportError):
        importlib.import_module(name)
"""


def run(*command: str | Path, home: Path | None = None) -> str:
    environment = os.environ | {"FIXTRAIL_HOME": str(home), "FIXTRAIL_PACKAGE_INDEX": "none"}
    options = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.run(command, check=True, **options).stderr


def typical(*command: str | Path) -> float:
    return statistics.median(timed(run, *command) for _ in range(_REFERENCE_RUNS))


def rows(clone: Path, package: str, reports: list[Path], scratch: Path) -> Iterator[Row]:
    def explain(report: Path, home: str, *options: str, python: tuple[str, ...] = ()) -> str:
        arguments = ("explain", "--git", clone, "--package", package, *options, report)
        return run(sys.executable, *python, "-c", _EXPLAIN, *arguments, home=scratch / home)

    traced = explain(reports[0], "kept", python=("-X", "importtime")).splitlines()
    imported = [line.rpartition("|")[2].strip() for line in traced if line.startswith("import time:")][1:]
    libraries = [name for name in imported if name.partition(".")[0] not in _OWN_PACKAGES]
    importing = typical(sys.executable, "-c", _IMPORT_EACH, *libraries)
    log = typical("git", "-C", clone, "log", "--raw", "--no-renames")

    first = [timed(explain, report, report.stem) for report in reports[1:]]
    yield within(f"{package}: first `explain`, median", statistics.median(first), log, FIRST_BAR)
    yield within(f"{package}: first `explain`, slowest of {len(first)}", max(first), log, FIRST_BAR)
    second = [timed(explain, report, "kept") for report in reports[1:]]
    yield within(f"{package}: second `explain`, median", statistics.median(second), importing, SECOND_BAR)
    yield within(f"{package}: second `explain`, slowest of {len(second)}", max(second), importing, SECOND_BAR)
    first_json, *later = (timed(explain, report, "json", "--json") for report in reports)
    yield within(f"{package}: first `explain --json`", first_json, log, FIRST_BAR)
    yield within(f"{package}: later `explain --json`, median", statistics.median(later), importing, SECOND_BAR)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--engine", nargs=3, action="append", required=True, metavar=("CLONE", "PACKAGE", "ISSUES"))
    parser.add_argument("--reports", type=int, default=12)
    arguments = parser.parse_args()
    print(HEADER)
    is_met = True
    for clone, package, issues in arguments.engine:
        with tempfile.TemporaryDirectory() as scratch:
            sample = sample_of(Path(issues), package, arguments.reports)
            reports = [Path(scratch, f"{number}.json") for number in range(len(sample))]
            for report, issue in zip(reports, sample, strict=True):
                report.write_text(json.dumps({"title": issue["title"], "body": issue["body"]}))
            for row in rows(Path(clone), package, reports, Path(scratch)):
                print(row, flush=True)
                is_met &= row.met
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
