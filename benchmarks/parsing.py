"""Measure the parser: the time for real reports, and how time grows with size.

python benchmarks/parsing.py [ISSUES.jsonl[.gz] ...]

Each file holds GitHub issue objects, one a line. Without any, the reports of the test suite are used.
"""

import argparse
import gc
import gzip
import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from signatures import parse_report

CASES = Path(__file__).parent.parent / "tests" / "signatures" / "cases"
MEDIAN_BAR_MS = 5
GROWTH_BAR = 12

FRAME = '  File "/env/lib/python3.11/site-packages/engine/core.py", line 12, in step\n    run()\n'
HEADER = "Traceback (most recent call last):\n"
# Each nearly matches one of the parser's expressions, again and again.
AWKWARD = (
    *"a 1/\\([<\"'`*^:-\r",
    *("1.", "a.", "a-", "a/", "\\n", "> ", "| ", "<!--", "<a ", "&amp;", "\x1b[", "```", "版本", "Error: ", "aError"),
    *("0x1", "#1 ", "at a.b(", "│ ", "E  a", 'File "', 'File "a", line 1, in f ', f"{HEADER[:-1]} ", "[rank0]: "),
    *("torch 1.2.3 ", "v1.2 ", "a.cc:1: ", "Assertion `", "12:00:00 ", "a/b:", "a==1.0 ", "commit ", "--model "),
    *("docker run ", "-> 1 ", "a-1b-", "a.cc:1 a::b<(", 'In Node, ("a", b', "Name: a Version: 1 ", "-gpu"),
    *('aError("', '"message": "', "a() ", "ggml", "a exited ", "after 3 tries: ", "found a ", " # ", "[a](", "a_b: "),
)


def seconds(body: str, title: str = "") -> float:
    """Processor time, which other work on the machine disturbs less than it does the clock."""
    start = time.process_time()
    parse_report(body, title, package="engine")
    return time.process_time() - start


def read_reports(files: list[Path]) -> Iterator[tuple[str, str]]:
    for file in files:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
            issues = (issue for issue in map(json.loads, lines) if "pull_request" not in issue)
            yield from ((issue["body"] or "", issue["title"]) for issue in issues)
    if not files:
        yield from ((case.read_text(encoding="utf-8"), "") for case in sorted(CASES.glob("*.md")))


def repeat(unit: str, before: str = "", after: str = "") -> Callable[[int], str]:
    return lambda size: before + unit * (size // len(unit)) + after


def growing_inputs() -> dict[str, Callable[[int], str]]:
    inputs = {
        "one deep traceback": repeat(FRAME, HEADER, "KeyError: 1"),
        "many tracebacks": repeat(f"{HEADER}{FRAME}KeyError: 1\n"),
        "many writers": lambda size: "".join(f"(Worker pid={pid}) {HEADER}" for pid in range(size // 50)),
        "many errors": lambda size: "".join(f"KeyError: 'key{number}'\n" for number in range(size // 20)),
        "many folders": lambda size: "".join(f'File "/a/b{n}/c.py", line 1, in f\n' for n in range(size // 35)),
        "many logged errors": lambda size: "".join(f"ERROR: step {n} failed\n" for n in range(size // 25)),
        "many survivals": lambda size: "```\n" + "KeyError: 1\n" * (size // 12) + "Application startup complete",
        "many packages": lambda size: "".join(f"package{number}==1.0\n" for number in range(size // 20)),
    }
    for unit in AWKWARD:
        inputs[f"one line of {unit!r}"] = repeat(unit, f'Error {HEADER[:-1]} File "a", line 1, in f 1.0 ')
        inputs[f"messages of {unit!r}"] = repeat(f"KeyError: 1.0 {unit * (1900 // len(unit))}\n")
        inputs[f"lines of {unit!r}"] = repeat(f"{unit * (1900 // len(unit))} 1.0 error\n")
    return inputs


def growth(make: Callable[[int], str], size: int) -> tuple[float, float]:
    """The time for one large input over that for a tenth of it, and the seconds per megabyte."""
    small, large = make(size), make(size * 10)
    # Ten small runs are timed against one large, so that both suffer the same noise.
    rounds = [(sum(seconds(small) for _ in range(10)) / 10, seconds(large)) for _ in range(3)]
    small_time, large_time = map(min, zip(*rounds, strict=True))
    return large_time / small_time * (10 * len(small) / len(large)), large_time / len(large) * 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--size", type=int, default=8000, help="characters in the smaller input")
    options = parser.parse_args()

    times = sorted(seconds(*report) * 1000 for report in read_reports(options.files))
    median = statistics.median(times)
    slow = times[len(times) * 99 // 100]
    print(f"{len(times)} reports: median {median:.2f} ms, 99th percentile {slow:.1f} ms, slowest {times[-1]:.0f} ms")

    gc.freeze()
    results = {name: growth(make, options.size) for name, make in growing_inputs().items()}
    steepest = sorted(results, key=lambda name: -results[name][0])[:5]
    slowest = sorted(results, key=lambda name: -results[name][1])[:5]
    print(f"{len(results)} inputs at ten times the size, the steepest and the slowest:")
    for name in dict.fromkeys(steepest + slowest):
        print(f"  {results[name][0]:5.1f} times the time  {results[name][1]:5.1f} s/MB  {name}")
    return 0 if median < MEDIAN_BAR_MS and results[steepest[0]][0] <= GROWTH_BAR else 1


if __name__ == "__main__":
    sys.exit(main())
