"""The way in: ranks the changes that a build lacks as its fix, and those that it gained as the cause."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

from index.changes.clues import gather
from index.changes.commit_index import CommitIndex
from index.changes.confidence import NO_FIX, WEAK_CEILING, WEIGHTS, is_strong, score
from index.changes.digest import Kind, subject_of
from index.changes.meanings import Meanings
from index.changes.signals import indexed_signals, read_signals, says_fix
from index.code.codebase import Codebase
from index.code.facts import Build, Fix
from index.code.git.commits import Commit
from index.code.git.history import History
from index.search.embedder import Embedder, Vectors
from index.search.match import Match
from index.store.threads import ThreadStore
from index.threads.references import issues_closed_by
from signatures.facts import Report

MAX_MATCHES = 10
MAX_CHANGES = 5000
_SHORTLIST = 24
_FEWEST_FOR_STATISTICS = 1000


@dataclass(frozen=True)
class ChangeQuery:
    report: Report
    build: Build
    summary: str
    """The title, the error and the reporter's own words, without template text."""
    vector: Vectors | None = None
    """The summary's embedding."""
    generic: bool = False
    """The failure proves nothing alone."""
    number: int | None = None
    """The issue, if it is stored."""
    excluded: Collection[int] = ()
    """Pull requests that a maintainer rejected for it."""


class ChangeSearch:
    """Reads nothing until it is asked, and may be asked from several threads."""

    def __init__(
        self, codebase: Codebase, embedder: Embedder, threads: ThreadStore, repository: str, cache: Path
    ) -> None:
        self._codebase = codebase
        self._threads = threads
        self._repository = repository
        self._index = CommitIndex(cache / "changes.sqlite")
        self._meanings = Meanings(embedder, cache / "subjects.sqlite")
        self._lock = threading.Lock()

    def fixes(self, query: ChangeQuery, moment: datetime | None) -> list[Match]:
        """Among the changes that the build lacks, best first."""
        history = self._codebase.history
        if history is None:
            return []
        end = history.length(moment)
        start = end - len(self._codebase.changes_lacking(query.build, moment))
        placed = start > 0
        positions = range(start, end)[:MAX_CHANGES] if placed else range(end)[-MAX_CHANGES:]
        found = self._shortlist(query, history, positions, moment, fixing=True, placed=placed)
        return _matches(found, [is_strong(signals, generic=query.generic, placed=placed) for _, signals in found])

    def suspects(self, query: ChangeQuery, last_good: Build, moment: datetime | None) -> list[Match]:
        """Among the changes between the last good version and the build, best first."""
        history = self._codebase.history
        if history is None:
            return []
        end = history.length(moment)
        start, stop = (end - len(self._codebase.changes_lacking(build, moment)) for build in (last_good, query.build))
        if not start:
            return []
        found = self._shortlist(
            query, history, range(start, stop or end)[-MAX_CHANGES:], moment, fixing=False, placed=True
        )
        return _matches(found, [False] * len(found))

    def paths(self, fix: Fix, moment: datetime | None) -> set[str] | None:
        """The files that a fix changed. None where git cannot tell."""
        history = self._codebase.history
        if history is None:
            return None
        commits = [history.find(sha, moment) for sha in (*fix.commits, *dict(fix.merge_commits).values())]
        commits += [commit for pull in fix.pulls for commit in history.with_pull(pull)]
        known = [commit for commit in commits if commit and (moment is None or commit.date <= moment)]
        return {path for commit in known for path in commit.paths} if known else None

    def _shortlist(
        self,
        query: ChangeQuery,
        history: History,
        positions: range,
        moment: datetime | None,
        *,
        fixing: bool,
        placed: bool,
    ) -> list[tuple[Commit, dict[str, float]]]:
        if not positions:
            return []
        trunk = history.commits()
        clues = gather(query.report, query.summary, query.build, self._codebase)
        seen = range(max(0, min(positions.start, positions.stop - _FEWEST_FOR_STATISTICS)), positions.stop)
        commits = trunk[positions.start : positions.stop]
        with self._lock:
            window = self._index.window(history.git, trunk, seen)
            whole = indexed_signals(clues, window, Kind.REMOVED_LINE if fixing else Kind.ADDED_LINE)
            columns = {name: values[positions.start : positions.stop] for name, values in whole.items()}
            if fixing:
                steps = np.arange(len(commits))
                columns["distance"] = np.log1p((steps if placed else steps[::-1]) / 100) / np.log1p(MAX_CHANGES / 100)
                columns["says_fix"] = np.array([says_fix(commit) for commit in commits], float)
                columns["closes_issue"] = np.array(self._closing(query.number, commits), float)
            scores = np.sum([WEIGHTS[name] * values for name, values in columns.items()], axis=0)
            order = [int(at) for at in np.argsort(-scores, kind="stable") if commits[at].pull not in query.excluded]
            order = order[:_SHORTLIST]
            pulls = self._threads.get_many(filter(None, (commits[at].pull for at in order)), moment)
            found = []
            for at in order:
                pull = pulls.get(commits[at].pull or 0)
                signals = {name: float(values[at]) for name, values in columns.items()}
                found.append(
                    (commits[at], signals | read_signals(clues, window, commits[at], pull.body if pull else ""))
                )
        nearness = self._meanings.nearness(query.vector, [subject_of(commit) for commit, _ in found])
        for (_, signals), meaning in zip(found, nearness or (), strict=False):
            signals["meaning"] = meaning
        return found

    def _closing(self, issue: int | None, commits: Sequence[Commit]) -> list[bool]:
        if issue is None:
            return [False] * len(commits)
        pulls = self._threads.pulls_closing(issue)
        messages = (f"{commit.subject}\n{commit.body}" for commit in commits)
        return [
            commit.pull in pulls or (str(issue) in message and issue in issues_closed_by(message, self._repository))
            for commit, message in zip(commits, messages, strict=True)
        ]


def _matches(found: Sequence[tuple[Commit, dict[str, float]]], strong: Sequence[bool]) -> list[Match]:
    odds = np.exp([score(signals) - NO_FIX for _, signals in found])
    matches = []
    for (commit, signals), own, is_proven in zip(found, odds, strong, strict=True):
        chance = float(own / (1 + odds.sum())) * (1 if is_proven else WEAK_CEILING)
        if commit.pull is not None:
            shown = {name: round(value, 3) for name, value in signals.items() if value}
            matches.append(Match("pull", commit.pull, subject_of(commit), chance, shown))
    return sorted(matches, key=lambda match: -match.confidence)[:MAX_MATCHES]
