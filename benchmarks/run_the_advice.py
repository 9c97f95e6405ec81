"""Gives the bot real failures of generated packages, checks each claim, and follows each piece of advice.

python -m benchmarks.run_the_advice [--first-seed N] [--cases N] [--seed N ...] [--misses]
"""

import argparse
import sys
import tempfile
from collections import Counter

from tests.support.truth.trial import Trials

ADVISED_SHARE = 0.7


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--first-seed", type=int, default=100_000)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--seed", type=int, nargs="+", help="play only these, and print their reports and comments")
    parser.add_argument("--misses", action="store_true", help="list the curable cases that got no advice")
    arguments = parser.parse_args()
    seeds = arguments.seed or range(arguments.first_seed, arguments.first_seed + arguments.cases)
    count = Counter(comments=0)
    with tempfile.TemporaryDirectory() as scratch, Trials(scratch) as trials:
        for outcome in map(trials.play, seeds):
            is_missed = outcome.is_curable and not (outcome.is_cured or outcome.failed_advice)
            lines = [f"false claim: {claim}" for claim in outcome.false_claims]
            lines += [f"advice failed: {advice}" for advice in outcome.failed_advice]
            lines += ["no advice"] * (is_missed and arguments.misses)
            for line in lines:
                print(f"seed {outcome.seed} ({outcome.kind}): {line}", flush=True)
            if arguments.seed:
                print(f"== seed {outcome.seed} ({outcome.kind})", outcome.report, outcome.comment, sep="\n")
            count.update(
                comments=bool(outcome.comment),
                false=bool(outcome.false_claims),
                failed=bool(outcome.failed_advice),
                curable=outcome.is_curable,
                cured=outcome.is_curable and outcome.is_cured,
            )
    share = count["cured"] / max(count["curable"], 1)
    print(
        f"{len(seeds):,} cases, {count['comments']:,} comments: {count['false']} with a false claim, {count['failed']} "
        f"with advice that fails; {count['cured']:,} of {count['curable']:,} curable ones cured ({share:.0%})"
    )
    return int(bool(count["false"] or count["failed"]) or share < ADVISED_SHARE)


if __name__ == "__main__":
    sys.exit(main())
