"""Asks `contains` about every fix at every commit of random histories, and compares with running their code.

python -m benchmarks.random_histories [--first-seed N] [--histories N] [--keep FOLDER]
"""

import argparse
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from bot.render.evidence import in_english
from index.code.codebase import Codebase
from tests.support.random_history import RandomHistory


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--histories", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="a new folder to keep the repositories in")
    arguments = parser.parse_args()
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.histories):
            history = RandomHistory((arguments.keep or Path(scratch)) / str(seed), seed)
            codebase = Codebase(git=history.repository.path, wheels=None, package=None, cache=Path(scratch, "cache"))
            with closing(codebase):
                for truth, found, question in history.questions(codebase):
                    outcome = {truth: "right", "unknown": "undecided"}.get(found.answer, "wrong")
                    outcomes[outcome] += 1
                    if outcome == "wrong":
                        print(f"seed {seed}, {question} {truth}:", *in_english(found.evidence))
    decided = 1 - outcomes["undecided"] / outcomes.total()
    print(f"{outcomes.total():,} questions: {outcomes['wrong']} wrong, {decided:.1%} decided")
    return int(bool(outcomes["wrong"]) or decided < 0.9)


if __name__ == "__main__":
    sys.exit(main())
