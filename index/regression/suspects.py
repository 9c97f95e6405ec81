"""Weighs each change in a range as the cause of a regression."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from math import log, log1p

import numpy as np

from index.code.subjects import DATA_ENDINGS, subject_of
from index.code_knowledge import CodeKnowledge
from index.crash.setups import scope_of
from index.crash.site import CrashSite
from index.git.command import GitError
from index.git.commits import SUBMODULE, Commit
from index.git.history import History
from index.ranking.clues import Clues, Site
from index.ranking.search import ChangeQuery
from index.search.similarity import Scores
from index.threads.rule_files import read_rule_file

# `python -m benchmarks.regressions --fit` makes these. A change's score is the weighted sum of its signals.
WEIGHTS = {
    # The report's words and identifiers in the change
    "code_words": 4.2, "report_names": 2.9, "subject": 2.5, "path_words": 2.5, "error_name": 0.9,
    # Files that the report names, or that hold its flags, model and quantisation
    "serves": 2.5, "named_file": 1.4,
    # The failure's place
    "file": 2.2, "crash_file": 1.9, "line": 1.3, "function": 1.0,
    # The reporter's hardware and model
    "backend": 0.9, "other_backend": -1.2, "other_setup": -1.1,
    # Large changes break more, and an old breakage would have been reported sooner
    "files": 2.3, "late": 1.0,
    # Nearness of the title in meaning, where there is a model
    "meaning": 0.4,
}  # fmt: skip
_RULES = read_rule_file(__package__, "components")
_BACKENDS = {name: names[0] for names in _RULES["backends"] for name in names}
_NOT_RUN = re.compile(
    r"(?:^|/)(?:docs?|tests?|testdata|benchmarks?|notebooks|\.\w+)/|(?:^|/)(?:test[_-]|\.|LICENSE|CODEOWNERS)|_test\.\w+$|\.(?:md|rst|gif|pdf)$"
)
_PIN = re.compile(r"(?:requirements[\w/-]*\.txt|pyproject\.toml|deps\.txt|go\.mod|Cargo\.toml|\.gitmodules)$")
_PLAIN_WORD = re.compile(r"[a-z][a-z0-9]*")
_MOST_NAMES, _MOST_FILES_SEARCHED, _MOST_EMBEDDED = 40, 3000, 24


@dataclass(frozen=True, slots=True)
class Suspect:
    commit: Commit
    weight: float
    """Its share among the changes in the range."""
    signals: Mapping[str, float]
    served: str | None = None
    """A name from the report that stands in a file which it changed."""


def rank_suspects(
    knowledge: CodeKnowledge,
    query: ChangeQuery,
    changes: Sequence[Commit],
    site: CrashSite | None,
    moment: datetime | None,
    weights: Mapping[str, float] = WEIGHTS,
) -> list[Suspect]:
    """Rank the changes that could have caused it, the likeliest first. Changes to docs and tests alone are left out."""
    history, changes = knowledge.codebase.history, [each for each in changes if _run_paths(each)]
    if history is None or not changes:
        return []
    failed_at = Site(site.path, site.function, site.source.line(site.line), 1) if site else None
    clues, signals = knowledge.changes.signals_among(query, changes, failed_at, moment)
    served = _served_names(history, changes, clues)
    signals |= _change_signals(changes, query, clues, site)
    signals["serves"] = np.array([weight for weight, _ in served])
    scores = np.sum([weights.get(name, 0) * values for name, values in signals.items()], axis=0)
    signals["meaning"] = _meanings(knowledge, query, changes, scores)
    scores += weights.get("meaning", 0) * signals["meaning"]
    shares = np.exp(scores - scores.max())
    shares /= shares.sum()
    columns = {name: values.tolist() for name, values in signals.items()}
    return [
        Suspect(
            changes[at],
            float(shares[at]),
            {name: each[at] for name, each in columns.items() if each[at]},
            served[at][1],
        )
        for at in np.argsort(-scores, kind="stable").tolist()
    ]


def _run_paths(commit: Commit) -> list[str]:
    return [path for path in commit.changes if _is_run(path)]


@lru_cache(maxsize=32768)
def _is_run(path: str) -> bool:
    return path == ".gitmodules" or not (_NOT_RUN.search(path) or path.endswith(DATA_ENDINGS))


@lru_cache(maxsize=32768)
def _backends_in(text: str) -> frozenset[str]:
    return frozenset(_BACKENDS[word] for word in _PLAIN_WORD.findall(text.lower()) if word in _BACKENDS)


def _change_signals(
    changes: Sequence[Commit], query: ChangeQuery, clues: Clues, site: CrashSite | None
) -> dict[str, Scores]:
    report, environment = query.report, query.report.environment
    machine = f"{environment.gpu} {environment.os} {environment.cuda and 'cuda'}"
    stressed = _backends_in(report.title)
    used = _backends_in(f"{report.title} {query.summary} {report.prose[:4000]} {machine}")
    rows = []
    for at, commit in enumerate(changes):
        own, named = _run_paths(commit), _backends_in(subject_of(commit))
        # A file for a backend that the report does not use cannot be what they ran.
        reached = [path for path in own if _backends_in(path) <= used]
        rows.append({
            "files": log1p(len(reached)) / 4,
            "other_backend": float(not reached or bool(named and named.isdisjoint(used))),
            "other_setup": float(not clues.setup.covers(scope_of(commit))),
            "backend": float(any(stressed & each for each in (named, *map(_backends_in, reached)))),
            "crash_file": float(site is not None and site.path in commit.changes),
            "pin": float(any(_PIN.search(path) or (commit.changes[path] or "").startswith(SUBMODULE) for path in own)),
            "late": (at + 1) / len(changes),
        })  # fmt: skip
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _served_names(history: History, changes: Sequence[Commit], clues: Clues) -> list[tuple[float, str | None]]:
    """Follow the report's flags and identifiers to the files that hold them, and credit the changes to those files."""
    given = clues.names | clues.setup_words | {word for word in clues.title_words if not word.isalpha()}
    names = sorted((name for name in given if len(name) > 3), key=lambda name: (-len(name), name))[:_MOST_NAMES]
    paths = Counter(path for commit in changes for path in _run_paths(commit))
    holders = _files_holding(
        history, changes[-1].sha, names, [path for path, _ in paths.most_common(_MOST_FILES_SEARCHED)]
    )
    by_path: dict[str, dict[str, float]] = {}
    for name, files in holders.items():
        # A name says less the more changes its files have had.
        weight = max(0, 1 - log(sum(paths[path] for path in files)) / log(2 + len(changes)))
        for path in files:
            by_path.setdefault(path, {})[name] = weight
    served: list[tuple[float, str | None]] = []
    for commit in changes:
        found = {name: weight for path in commit.changes for name, weight in by_path.get(path, {}).items() if weight}
        served.append((float(np.tanh(sum(found.values()) / 2)), max(found, key=found.__getitem__, default=None)))
    return served


def _files_holding(history: History, sha: str, names: Collection[str], paths: Collection[str]) -> dict[str, set[str]]:
    """One search of the changed files. An option is spelled with dashes in one place and underscores in another."""
    spellings = {spelling: name for name in names for spelling in (name, name.replace("_", "-"))}
    holders: dict[str, set[str]] = {}
    with suppress(GitError):
        options = ("grep", "-I", "-i", "-w", "-F", "-o", "-z", "--no-color", "--no-textconv", "-f", "-", sha, "--")
        found = (
            history.git.run(*options, *paths, stdin="\n".join(spellings).encode(), may_find_none=True) if names else b""
        )
        for line in set(found.decode(errors="replace").splitlines()):
            path, _, spelling = line.removeprefix(f"{sha}:").partition("\0")
            if spelling.lower() in spellings and path in paths:
                holders.setdefault(spellings[spelling.lower()], set()).add(path)
    return holders


def _meanings(knowledge: CodeKnowledge, query: ChangeQuery, changes: Sequence[Commit], scores: Scores) -> Scores:
    """How much nearer in meaning to the report each of the best changes is than the others. Zero without a model."""
    best, meanings = np.argsort(-scores)[:_MOST_EMBEDDED], np.zeros(len(changes))
    vectors = knowledge.embedder.embed([query.summary, *(subject_of(changes[at]) for at in best)])
    if vectors is not None and len(best) > 2:
        nearness = vectors[1:] @ vectors[0]
        meanings[best] = (nearness - nearness.mean()) / (3 * nearness.std() or 1)
    return meanings
