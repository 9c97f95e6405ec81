"""Times a first import beside importing the same file again, and watches memory while the file loads.

python -m benchmarks.importing [--issues 100000 | --export FILE]

FIXTRAIL_MODEL=none is the harder case, since the first import then embeds nothing.
"""

import argparse
import gzip
import json
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from index.importing.importer import Importer, Tally
from tests.support import sample_project
from tests.support.threads import day

BAR = 0.05


def generate(file: Path, issues: int) -> None:
    """Reports of about 3 kB, each with a traceback and three comments."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioubcdfglmnprst", k=chance.randint(2, 9))) for _ in range(20_000)]

    def prose(lines: int) -> str:
        return "\n".join(" ".join(chance.choices(words, k=10)) for _ in range(lines))

    with gzip.open(file, "wt", compresslevel=1) as export:
        for number in range(1, issues + 1):
            when = day(number / 100).isoformat()
            body = sample_project.report(words=prose(25)).replace("rope_theta", chance.choice(words))
            comments = [
                {"id": number * 3 + n, "user": {"login": chance.choice(words)}, "body": prose(3), "created_at": when}
                for n in range(3)
            ]
            record = {"number": number, "title": prose(1), "created_at": when, "body": body, "comment_data": comments}
            export.write(json.dumps(record) + "\n")


def timed_import(home: Path, file: Path) -> tuple[float, float, Tally, list[int]]:
    """CPU seconds, wall seconds, the counts, and the peak of memory in MB after each batch."""
    peaks: list[int] = []
    with Workspace(OperatorSettings(home=home, database_url=None)) as workspace, file.open("rb") as raw:
        knowledge = workspace.knowledge(workspace.repositories.add(sample_project.NAME))
        cpu, wall = time.process_time(), time.perf_counter()
        tally = Importer(knowledge.threads, sample_project.NAME, print).load(raw, lambda _: peaks.append(_peak()))
        peaks.append(_peak())
        print(f"  loaded in {time.process_time() - cpu:.2f} s of CPU", flush=True)
        knowledge.update_index()
        return time.process_time() - cpu, time.perf_counter() - wall, tally, peaks


def _peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--issues", type=int, default=10_000)
    parser.add_argument("--export", type=Path, help="a real export, in place of generated issues")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = arguments.export or Path(folder, "issues.jsonl.gz")
        if not arguments.export:
            generate(file, arguments.issues)
        first_cpu, first_wall, first, peaks = timed_import(Path(folder), file)
        print(f"First import: {first.read:,} threads, {first_cpu:.1f} s of CPU, {first_wall:.1f} s in all")
        print(f"Peak memory: {peaks[len(peaks) // 10]} MB a tenth into the file, {peaks[-1]} MB at its end,", end=" ")
        print(f"{_peak()} MB once indexed", flush=True)
        cpu, wall, again, _ = timed_import(Path(folder), file)
    print(f"Again: {again.changed} changed, {cpu / first_cpu:.1%} of the CPU time, {wall / first_wall:.1%} of the time")
    sys.exit(again.changed > 0 or cpu / first_cpu > BAR)


if __name__ == "__main__":
    main()
