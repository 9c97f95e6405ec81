"""Counts the judged comments, scores a tracker's comments against labels, or fits the weights of "same cause".

    python -m benchmarks.comments count [VERDICTS.jsonl]
    python -m benchmarks.comments score OWNER/NAME LABELS.jsonl
    python -m benchmarks.comments fit OWNER/NAME LABELS.jsonl [OWNER/NAME LABELS.jsonl ...]

`count` adds up benchmarks/comment_verdicts.jsonl; comment_verdicts_first.jsonl has the reading before the last mends.
A line is the verdict on one comment of a replay, under the check of its headline. The label is `right` (true and
useful), `no-help` (true, and of no use), `wrong` or `unsure`:

    {"tracker": "sglang", "number": 40, "check": "name", "label": "right"}

For the others, load each tracker with `fixtrail add` and `fixtrail import`. A line of labels is about one issue:

    {"number": 40, "same": [12, 31], "different": [33], "fixes": [35]}

`same` and `different` are earlier issues with the same cause or another, and `fixes` are pull requests.
With no labels, as in /dev/null, `score` lists every comment, ready to be labelled.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold

from bot.diagnosis.replay.run import replay
from bot.settings.operator import OperatorSettings
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from index.knowledge import Knowledge
from index.search.confidence import SAME_CAUSE, may_share_cause
from index.search.match import Query
from signatures import parse_report

Labels = dict[int, dict[str, list[int]]]
SIGNALS = [name for name in SAME_CAUSE if name != "prior"]
VERDICTS = Path(__file__).with_name("comment_verdicts.jsonl")
VERDICT_LABELS = ("right", "no-help", "wrong", "unsure")
BANDS = [(0, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 1)]


def verdict_table(path: Path) -> Iterator[str]:
    """A Markdown table of the verdicts: by tracker, then by check, then in all."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]
    seen = Counter((row["tracker"], row["number"]) for row in rows)
    if bad := [row for row in rows if row["label"] not in VERDICT_LABELS or seen[row["tracker"], row["number"]] > 1]:
        raise SystemExit(f"{path}: an unknown label, or a comment that is judged twice: {bad[0]}")
    yield f"| | Comments | {' | '.join(VERDICT_LABELS)} |"
    yield "|---" * (len(VERDICT_LABELS) + 2) + "|"
    groups = [(name, key) for key in ("tracker", "check") for name in sorted({row[key] for row in rows})]
    for name, key in [*groups, ("all", None)]:
        labels = Counter(row["label"] for row in rows if key is None or row[key] == name)
        cells = [f"{labels[label]} ({labels[label] / (labels.total() or 1):.0%})" for label in VERDICT_LABELS]
        yield f"| {name} | {labels.total()} | {' | '.join(cells)} |"


def read_labels(path: str) -> Labels:
    return {row["number"]: row for row in map(json.loads, Path(path).read_text("utf-8").splitlines())}


def score(knowledge: Knowledge, labels: Labels) -> Counter[str]:
    """Replay the tracker, and print each comment that is wrong or has no label."""
    count = Counter(repeats=sum(bool(row.get("same")) for row in labels.values()))
    for replayed in replay(knowledge, knowledge.threads.numbers(kind="issue"), RepositorySettings()):
        diagnosis, number = replayed.diagnosis, replayed.thread.number
        if diagnosis.comment is None or diagnosis.basis is None:
            continue
        row, cited = labels.get(number, {}), diagnosis.basis.number
        is_right = cited in (*row.get("same", ()), *row.get("fixes", ()))
        result = "right" if is_right else "wrong" if cited in row.get("different", ()) else "unlabelled"
        count.update({result: 1, "answered": cited in row.get("same", ())})
        if not is_right:
            print(f"{result} #{number}: {diagnosis.verdict}, citing #{cited}")
    return count


def labelled_pairs(knowledge: Knowledge, labels: Labels) -> Iterator[tuple[list[float], bool, float, str]]:
    """The signals, label, weight and error of each pair that the bot could cite. Each issue weighs one in all."""
    for thread in knowledge.threads.each(sorted(labels)):
        row, report = labels[thread.number], parse_report(thread.body, thread.title, knowledge.package)
        query = Query(report, thread.author.login, thread.number, excluded={thread.number})
        pairs = [
            match
            for match in knowledge.search.find(query, thread.created_at).repeats
            if may_share_cause(match.signals)
            and match.signals.keys().isdisjoint({"same_author", "in_comment"})
            and match.number in (*row.get("same", ()), *row.get("different", ()))
        ]
        for match in pairs:
            signals = [match.signals.get(name, 0) for name in SIGNALS]
            yield signals, match.number in row.get("same", ()), 1 / len(pairs), report.failure.fingerprint.error_digest


def fit(pairs: Sequence[tuple[list[float], bool, float, str]]) -> None:
    """Print the weights, then their calibration and each signal's worth on errors that were left out of the fit."""
    signals, same, weights, errors = map(np.array, zip(*pairs, strict=True))

    def model(columns, rows):
        return LogisticRegression(C=10).fit(signals[rows][:, columns], same[rows], weights[rows])

    def predictions(columns):
        predicted = np.zeros(len(same))
        for fitted, left_out in GroupKFold(10).split(signals, same, errors):
            predicted[left_out] = model(columns, fitted).predict_proba(signals[left_out][:, columns])[:, 1]
        return predicted

    every = list(range(len(SIGNALS)))
    whole, predicted = model(every, slice(None)), predictions(every)
    print(f"{len(same)} pairs, log loss {log_loss(same, predicted, sample_weight=weights):.3f}")
    print(f"prior {whole.intercept_[0]:.1f}")
    for column, name in enumerate(SIGNALS):
        loss = log_loss(same, predictions([other for other in every if other != column]), sample_weight=weights)
        print(f"{name} {whole.coef_[0][column]:.1f}; log loss without it {loss:.3f}")
    for low, high in BANDS:
        band = (predicted >= low) & (predicted < high)
        print(f"confidence {low} to {high}: {same[band].sum()} of {band.sum()} pairs have the same cause")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=["count", "score", "fit"])
    parser.add_argument("trackers", nargs="*", metavar="OWNER/NAME LABELS")
    options = parser.parse_args()
    if options.task == "count":
        print(*verdict_table(Path(next(iter(options.trackers), VERDICTS))), sep="\n")
        return
    if not options.trackers or len(options.trackers) % 2:
        parser.error("each OWNER/NAME needs a file of labels")
    pairs = []
    with Workspace(OperatorSettings()) as workspace:
        for name, path in zip(options.trackers[::2], options.trackers[1::2], strict=True):
            knowledge, labels = workspace.knowledge(workspace.repositories.named(name)), read_labels(path)
            knowledge.update_index()
            if options.task == "fit":
                pairs += labelled_pairs(knowledge, labels)
                continue
            count = score(knowledge, labels)
            print(
                f"{name}: {count['right']} right, {count['wrong']} wrong, {count['unlabelled']} unlabelled; "
                f"{count['answered']} of {count['repeats']} repeats answered"
            )
    if options.task == "fit":
        fit(pairs)


if __name__ == "__main__":
    main()
