"""Measures the search for fixes on a clone and its issues: ranking, what each signal adds, speed and memory.

    python benchmarks/fix_search.py CLONE ISSUES.jsonl.gz --package vllm [--model NAME] [--ablate | --fit]

A bug report that closed within seconds of a merge counts as fixed by it, and is searched 30 days later.
"""

import argparse
import gzip
import json
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from bot.settings.operator import OperatorSettings
from bot.workspace import Workspace
from index.knowledge import Knowledge
from index.ranking.commit_index import IN_MEMORY, MAX_BYTES
from index.ranking.ranking import FITTED, WEIGHTS
from index.ranking.search import ChangeQuery, ChangeSearch
from index.search.match import Query
from signatures import parse_report

CLOSED_BY_MERGE = timedelta(seconds=15)
SEARCHED_AFTER = timedelta(days=30)
OPEN_REPOSITORIES = 50
SHRINKAGE = 0.05


@dataclass(frozen=True)
class Case:
    query: ChangeQuery
    moment: datetime
    pull: int


def read_cases(knowledge: Knowledge, file: Path) -> Iterator[Case]:
    history = knowledge.codebase.history
    assert history is not None
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        issues = [issue for issue in map(json.loads, lines) if issue.get("closed_at")]
    for issue in issues:
        closed = datetime.fromisoformat(issue["closed_at"])
        merge = history.trunk[history.length(closed) - 1]
        if merge.pull is None or abs(closed - merge.date) > CLOSED_BY_MERGE:
            continue
        report = parse_report(issue["body"] or "", issue["title"], knowledge.package)
        if report.failure or report.title.lower().startswith("[bug"):
            moment = closed + SEARCHED_AFTER
            found = knowledge.search.find(Query(report), moment)
            build = knowledge.codebase.identify(report, moment)
            yield Case(ChangeQuery(report, build, found.summary), moment, merge.pull)


def ranking(search: ChangeSearch, cases: Sequence[Case]) -> str:
    results = [(case, search.fixes(case.query, case.moment)) for case in cases]
    parts = []
    for label, has_frames in (("with frames", True), ("without", False)):
        own = [
            (case.pull, [match.number for match in matches])
            for case, matches in results
            if bool(case.query.report.failure and case.query.report.failure.frames) == has_frames
        ]
        first, fifth = (sum(pull in found[:rank] for pull, found in own) for rank in (1, 5))
        parts.append(f"{label}: top-1 {first}, top-5 {fifth} of {len(own)}")
    return "; ".join(parts)


def fit(search: ChangeSearch, cases: Sequence[Case]) -> None:
    """Print the weights under which a softmax over each report's ten best changes most favours its fix."""
    choices = []
    for case in cases:
        matches = search.fixes(case.query, case.moment)
        if case.pull in (numbers := [match.number for match in matches]):
            signals = np.array([[match.signals.get(name, 0) for name in FITTED] for match in matches])
            choices.append(signals - signals[numbers.index(case.pull)])

    def loss(weights: np.ndarray) -> float:
        return sum(logsumexp(rivals @ weights) for rivals in choices) + SHRINKAGE * weights @ weights

    weights = minimize(loss, np.zeros(len(FITTED))).x
    print(f"fitted to {len(choices)} reports:", dict(zip(FITTED, weights.round(1).tolist(), strict=True)))


def milliseconds(search: ChangeSearch, case: Case) -> float:
    start = time.process_time()
    search.fixes(case.query, case.moment)
    return 1000 * (time.process_time() - start)


def measure(knowledge: Knowledge, cases: Sequence[Case], cache: Path, *, ablate: bool) -> None:
    def opened() -> ChangeSearch:
        return ChangeSearch(knowledge.codebase, knowledge.threads, knowledge.repository.name, cache)

    search = opened()
    widest = max(cases, key=lambda case: len(knowledge.codebase.changes_lacking(case.query.build, case.moment)))
    print(f"widest search, from git: {milliseconds(search, widest):.0f} ms of this process's CPU time")
    print("all signals:", ranking(search, cases))
    warm = statistics.quantiles([milliseconds(search, case) for case in cases], n=20)
    print(
        f"warm search: median {warm[9]:.1f} ms, 95th percentile {warm[18]:.1f} ms; index {IN_MEMORY.currsize >> 20} MiB"
    )
    for name in list(WEIGHTS) if ablate else ():
        with patch.dict(WEIGHTS, {name: 0.0}):
            print(f"without {name}:", ranking(search, cases))
    others = [opened() for _ in range(OPEN_REPOSITORIES)]
    reloads = [milliseconds(other, widest) for other in others]
    print(f"widest search, from the disk cache: {statistics.median(reloads):.0f} ms")
    print(f"{OPEN_REPOSITORIES} such indexes open: {IN_MEMORY.currsize >> 20} MiB held, of {MAX_BYTES >> 20} allowed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("issues", type=Path)
    parser.add_argument("--package")
    parser.add_argument("--model", default="none")
    parser.add_argument("--ablate", action="store_true", help="rank again with each signal's weight at zero")
    parser.add_argument("--fit", action="store_true", help="only print the weights that fit this tracker")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        Workspace(OperatorSettings(home=Path(home), model=options.model, database_url=None)) as workspace,
    ):
        repository = workspace.repositories.add("example/measured", git=str(options.clone), package=options.package)
        knowledge = workspace.knowledge(repository)
        cases = list(read_cases(knowledge, options.issues))
        if options.fit:
            fit(knowledge.changes, cases)
        else:
            measure(knowledge, cases, Path(home, "measured"), ablate=options.ablate)


if __name__ == "__main__":
    main()
