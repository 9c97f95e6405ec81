"""Times dating a traceback and checking a fix on a real history, beside `git tag --contains`.

python -m benchmarks.code_checks CLONE

Each question is a traceback through ten of a random release's modules, the often-changed ones more often, and a pull
request merged near that release. The clone is only read.
"""

import argparse
import os
import random
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from index.code.codebase import Codebase
from index.code.facts import Fix
from index.code.layout import Layout
from index.git.history import History
from signatures import parse_report
from signatures.facts import Report

FRAMES = 10
NEARBY_COMMITS = 300

_DEFINITION = re.compile(r"\s*(?:async )?def (\w+)")
_CALL = re.compile(r"\s+(?:return|\w+ =) [\w.]+\(")


@dataclass(frozen=True)
class Question:
    release: str
    report: Report
    fix: Fix
    fix_commit: str


@dataclass(frozen=True)
class Stopwatch:
    clock: Callable[[], float]

    def milliseconds(self, action: Callable[..., object], *arguments: object) -> float:
        start = self.clock()
        action(*arguments)
        return 1000 * (self.clock() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clone", type=Path)
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--open", type=int, default=50, help="how many copies to hold open for the memory figure")
    parser.add_argument("--cpu", action="store_true", help="count processor time, for a busy machine")
    arguments = parser.parse_args()
    stopwatch = Stopwatch(processor_time if arguments.cpu else time.perf_counter)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.git")
        git(Path(folder), "clone", "--quiet", "--bare", "--shared", str(arguments.clone.absolute()), str(copy))
        with closing(open_codebase(copy)) as codebase:
            questions = list(make_questions(codebase, 2 * arguments.questions + 1))
        with closing(open_codebase(copy)) as codebase:
            measure(codebase, copy, questions, stopwatch.milliseconds)
        measure_memory(copy, questions, arguments.open)


def measure_memory(clone: Path, questions: list[Question], count: int) -> None:
    """Copies share the cache of files, which has a limit of its own; all else is paid for by each."""
    print(f"peak memory so far: {peak_megabytes():.0f} MB")
    with ExitStack() as stack:
        for question in islice(cycle(questions), count):
            ask(stack.enter_context(closing(open_codebase(clone))), question)
        processes = subprocess.run(["ps", "-A", "-o", "ppid=,comm="], capture_output=True, text=True, check=True)
        readers = len(re.findall(rf"^ *{os.getpid()} .*git$", processes.stdout, re.MULTILINE))
    print(f"peak memory with {count} copies open: {peak_megabytes():.0f} MB, and {readers} git processes")


def measure(codebase: Codebase, clone: Path, questions: list[Question], milliseconds: Callable[..., float]) -> None:
    first = milliseconds(ask, codebase, questions[0])
    print(f"{len(codebase.history.trunk):,} commits and {len(codebase.releases())} releases")
    print(f"first question, with nothing loaded: {first:,.0f} ms")

    early, late = questions[1::2], questions[2::2]
    baseline = [milliseconds(git, clone, "tag", "--contains", question.fix_commit) for question in late]
    show("git tag --contains", baseline, baseline)
    show("new questions, while files are still being read", [milliseconds(ask, codebase, q) for q in early], baseline)
    show("new questions, warm", [milliseconds(ask, codebase, question) for question in late], baseline)
    show("the same questions again", [milliseconds(ask, codebase, question) for question in late], baseline)
    show("refresh, nothing new", [milliseconds(codebase.refresh) for _ in range(20)], baseline)

    refreshes, next_questions = [], []
    for number, question in enumerate(late[:20]):
        add_commit_and_tag(clone, f"v9999.{number}")
        refreshes.append(milliseconds(codebase.refresh))
        next_questions.append(milliseconds(ask, codebase, question))
    show("refresh, one new commit and tag", refreshes, baseline)
    show("the question after it", next_questions, baseline)


def ask(codebase: Codebase, question: Question) -> None:
    build = codebase.identify(question.report)
    codebase.contains(question.fix, build)
    assert question.release in build.releases, f"{question.release} was dated to {build.releases}"


def make_questions(codebase: Codebase, count: int) -> Iterator[Question]:
    chance, history = random.Random(0), codebase.history
    layout = Layout(history.paths, codebase.package)
    paths = sorted(path for path in history.paths if path.endswith(".py") and layout.module_of(path))
    for release in chance.choices(codebase.releases(), k=count):
        present = [path for path in paths if history.blob_at(release.commit, path)]
        lines = ["Traceback (most recent call last):"]
        for path in chance.choices(present, [len(history.touching(path)) for path in present], k=FRAMES):
            if calls := list(calls_in(history, release.commit, path)):
                number, function, text = chance.choice(calls)
                lines += [f'  File "/env/site-packages/{layout.module_of(path)}", line {number}, in {function}', text]
        position = history.reach(release.commit)
        nearby = history.trunk[max(0, position - NEARBY_COMMITS) : position + NEARBY_COMMITS]
        fix = chance.choice([commit for commit in nearby if commit.pull])
        report = parse_report("\n".join([*lines, "KeyError: 'x'"]), package=codebase.package)
        yield Question(release.version, report, Fix(pulls=(fix.pull,)), fix.sha)


def calls_in(history: History, sha: str, path: str) -> Iterator[tuple[int, str, str]]:
    source, function = history.read(sha, path), ""
    for number, line in enumerate(source.lines, start=1):
        if definition := _DEFINITION.match(line):
            function = definition[1]
        elif _CALL.match(line) and source.is_inside(number, function):
            yield number, function, f"    {line.strip()}"


def add_commit_and_tag(clone: Path, tag: str) -> None:
    identity = ("-c", "user.name=maintainer", "-c", "user.email=maintainer@example.com")
    sha = git(clone, *identity, "commit-tree", "-p", "HEAD", "-m", "Release", "HEAD~1^{tree}")
    git(clone, "update-ref", "HEAD", sha)
    git(clone, "tag", tag, sha)


def open_codebase(clone: Path) -> Codebase:
    return Codebase(git=clone, wheels=None, package=None, cache=clone.parent / "cache")


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=True).stdout.strip()


def processor_time() -> float:
    """Of this process and of the children that have ended, which leaves out the long-lived `git cat-file`."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def show(name: str, times: list[float], baseline: list[float]) -> None:
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    ratio = median / statistics.median(baseline)
    print(f"{name:48} median {median:6.1f} ms   95th percentile {slow:6.1f} ms   {ratio:5.2f} x git")


if __name__ == "__main__":
    main()
