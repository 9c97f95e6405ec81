"""Scores the suspects of known regressions, simulates their bisections, and fits the suspects' weights.

python -m benchmarks.regressions CASES.jsonl [--fit]
python -m benchmarks.regressions --scale

A case has `git` (a clone's folder), `package`, `title`, `body`, `created_at`, `good`, `bad`, the `commit` that
caused it, and its `symptom`. `padded` marks a range that was widened around a known cause, whose place in it must not
be learned. Each repository's cases are scored with weights fitted to the other repositories'.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from bot.checks.inquiry import Inquiry
from bot.checks.question import Question
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from index.regression.bisection import Bisection
from index.regression.span import Builds, Regression, changes_in
from index.regression.suspects import WEIGHTS, rank_suspects
from tests.support.git_repository import GitRepository

SHRINKAGE, ROUNDS, RATE = 0.3, 1500, 0.02


@dataclass
class Case:
    repository: str
    symptom: str
    history: object
    changes: list
    cause: str
    suspects: list
    is_padded: bool

    def matrix(self, names):
        return np.array([[each.signals.get(name, 0) for name in names] for each in self.suspects])

    def weights(self, weights):
        scores = self.matrix(weights) @ np.array(list(weights.values()))
        return dict(zip((each.commit.sha for each in self.suspects), np.exp(scores - scores.max()), strict=True))


def read_case(workspace, record):
    repository = workspace.repositories.add(
        f"cases/{record['package']}", git=record["git"], package=record["package"].replace(".", "-")
    )
    knowledge, moment = workspace.knowledge(repository), datetime.fromisoformat(record["created_at"])
    inquiry = Inquiry(knowledge, Question(record["title"], record["body"]), RepositorySettings(), moment)
    changes = changes_in(Regression(record["good"], record["bad"]), Builds(knowledge.codebase))[2]
    suspects = rank_suspects(knowledge, inquiry.change_query, changes, inquiry.failed_at, moment)
    history, is_padded = knowledge.codebase.history, record.get("padded", False)
    return Case(repository.name, record["symptom"], history, changes, record["commit"], suspects, is_padded)


def fit(cases):
    """A softmax over each range, with the weights drawn towards zero."""
    names = list(WEIGHTS)
    shas = [[each.commit.sha for each in case.suspects] for case in cases]
    rows = [
        (case.matrix(names) * [not (case.is_padded and name == "late") for name in names], own.index(case.cause))
        for case, own in zip(cases, shas, strict=True)
        if case.cause in own
    ]
    weights = np.zeros(len(names))
    for _ in range(ROUNDS):
        gradient = -SHRINKAGE * weights
        for matrix, cause in rows:
            shares = np.exp((scores := matrix @ weights) - scores.max())
            gradient += matrix[cause] - shares @ matrix / shares.sum()
        weights += RATE * gradient
    return {name: round(float(weight), 1) for name, weight in zip(names, weights, strict=True)}


def steps(case, weights):
    """With a reporter who builds whatever is asked for."""
    bisection, count, position = Bisection.start(case.history, case.changes, weights), 0, case.history.position
    while build := bisection.next_build():
        is_bad = build == case.cause or position(build) is None or position(build) >= position(case.cause)
        bisection, count = bisection.after(build, "bad" if is_bad else "good"), count + 1
    return count


def halving_steps(case):
    """As `git bisect --first-parent` takes them."""
    low, high, cause, count = 0, len(case.changes) - 1, [each.sha for each in case.changes].index(case.cause), 0
    while low < high:
        middle = (low + high) // 2
        low, high, count = (low, middle, count + 1) if cause <= middle else (middle + 1, high, count + 1)
    return count


def score(cases, weights_for):
    ranks, ours, plain = defaultdict(list), [], []
    for case in cases:
        weights = case.weights(weights_for(case))
        ranked = sorted(weights, key=lambda sha: -weights[sha])
        for group in ("all", case.symptom, case.repository):
            ranks[group].append(ranked.index(case.cause) if case.cause in ranked else len(case.changes))
        if any(each.sha == case.cause for each in case.changes):
            ours.append(steps(case, weights))
            plain.append(halving_steps(case))
    for group, found in ranks.items():
        first, five = (np.mean(np.array(found) < top) for top in (1, 5))
        print(f"{group:22} {len(found):3} cases, first {first:.2f}, among five {five:.2f}")
    extra = max(np.array(ours) - plain)
    print(f"bisection: {np.mean(ours):.2f} steps against {np.mean(plain):.2f} for halving, and at most {extra} more")


def scale(workspace, folder):
    """Ranking and a whole bisection, for ten times the changes."""
    seconds = []
    for count in (1000, 10_000):
        history = GitRepository(folder / str(count))
        commits = "".join(
            f"commit refs/heads/main\ncommitter A <a@example.test> {1_700_000_000 + n} +0000\n"
            f"data <<END\nChange {n % 97} (#{n + 1})\nEND\n"
            f"M 644 inline src/part_{n % 200}.cpp\ndata <<END\nint value_{n % 500} = {n};\nEND\n"
            for n in range(count + 1)
        )
        history.git("fast-import", "--quiet", "--force", stdin=commits.encode())
        ends = {"good": history.sha(f"main~{count}"), "bad": history.sha("main"), "commit": history.sha("main~300")}
        record = {
            "git": str(history.path),
            "package": f"scale{count}",
            "title": "value_7 is wrong",
            "body": "",
            "symptom": "",
        }
        started = time.process_time()
        case = read_case(workspace, record | ends | {"created_at": "2030-01-01T00:00:00Z"})
        steps(case, case.weights(WEIGHTS))
        seconds.append(time.process_time() - started)
    print(f"10,000 changes cost {seconds[1] / seconds[0]:.1f} times what 1,000 do ({seconds[1]:.1f} s of CPU)")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path, nargs="?")
    parser.add_argument("--fit", action="store_true", help="print the weights that fit all the cases")
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(OperatorSettings(home=Path(folder), database_url=None)) as workspace,
    ):
        if options.scale:
            return scale(workspace, Path(folder))
        cases = [read_case(workspace, json.loads(line)) for line in options.cases.read_text().splitlines()]
        fitted = {
            name: fit([each for each in cases if each.repository != name])
            for name in {each.repository for each in cases}
        }
        score(cases, lambda case: fitted[case.repository])
        if any("meaning" in each.signals for case in cases for each in case.suspects):
            print("Without the model:")
            score(cases, lambda case: fitted[case.repository] | {"meaning": 0})
        return print(fit(cases)) if options.fit else None


if __name__ == "__main__":
    main()
