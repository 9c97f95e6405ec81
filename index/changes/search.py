"""The way in: ranks the changes that a build lacks as its fix, and those that it gained as the cause."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np

from index.changes.clues import Clues, gather
from index.changes.commit_index import CommitIndex, Window
from index.changes.confidence import WEIGHTS, Candidate, best_matches, proves_fix
from index.changes.digest import Kind, subject_of
from index.changes.meanings import Meanings
from index.changes.signals import indexed_signals, read_signals
from index.changes.stretches import MAX_CHANGES, gained_since, lacked_by
from index.code.codebase import Codebase
from index.code.facts import Build, Fix
from index.code.git.commits import Commit
from index.search.embedder import Embedder, Vectors
from index.search.match import Match
from index.search.similarity import Scores
from index.store.threads import ThreadStore
from index.threads.references import issues_closed_by
from signatures.facts import Report

_SHORTLIST = 20
# A bug is most often fixed soon after it is met, but not within so few commits that their order tells anything.
_SOON = 100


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
        self._index_lock = threading.Lock()

    def fixes(self, query: ChangeQuery, moment: datetime | None) -> list[Match]:
        """Among the changes that the build lacks, best first."""
        history = self._codebase.history
        if history is None:
            return []
        stretch = lacked_by(query.build, self._codebase, history, moment)
        if not stretch.positions:
            return []
        clues = gather(query.report, query.summary, query.build, self._codebase)
        with self._index_lock:
            window = self._index.window(history, stretch.positions)
            signals = indexed_signals(clues, window, Kind.REMOVED_LINE) | {
                "says_fix": (window.count(Kind.REPAIR_WORD) > 0).astype(float),
                "distance": np.log1p(np.arange(len(window.commits)) / _SOON) / np.log1p(MAX_CHANGES / _SOON),
                "closes_issue": self._closing(query.number, window.commits),
            }
            candidates = self._shortlist(query, clues, window, signals, moment)
        is_strong = partial(proves_fix, generic=query.generic, placed=stretch.placed, has_frames=bool(clues.sites))
        return best_matches(self._with_meaning(query, candidates), is_strong)

    def suspects(self, query: ChangeQuery, last_good: Build, moment: datetime | None) -> list[Match]:
        """Among the changes between the last good version and the build, best first. None is ever confident."""
        history = self._codebase.history
        if history is None:
            return []
        stretch = gained_since(last_good, query.build, self._codebase, history, moment)
        if not stretch.positions:
            return []
        clues = gather(query.report, query.summary, query.build, self._codebase)
        with self._index_lock:
            window = self._index.window(history, stretch.positions)
            signals = indexed_signals(clues, window, Kind.ADDED_LINE)
            candidates = self._shortlist(query, clues, window, signals, moment)
        return best_matches(self._with_meaning(query, candidates), lambda _: False)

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
        self, query: ChangeQuery, clues: Clues, window: Window, signals: dict[str, Scores], moment: datetime | None
    ) -> list[Candidate]:
        """The best by the index alone, with the signals that cost more."""
        scores = np.sum([WEIGHTS[name] * values for name, values in signals.items()], axis=0)
        order = np.argsort(-scores, kind="stable").tolist()
        best = [at for at in order if window.commits[at].pull not in query.excluded][:_SHORTLIST]
        pulls = self._threads.get_many(filter(None, (window.commits[at].pull for at in best)), moment)
        descriptions: dict[int | None, str] = {n: pull.body for n, pull in pulls.items() if pull.kind == "pull"}
        candidates = []
        for at in best:
            commit = window.commits[at]
            indexed = {name: float(values[at]) for name, values in signals.items()}
            read = read_signals(clues, window, commit, descriptions.get(commit.pull, ""))
            candidates.append(Candidate(commit, indexed | read))
        return candidates

    def _with_meaning(self, query: ChangeQuery, candidates: list[Candidate]) -> list[Candidate]:
        nearness = self._meanings.nearness(query.vector, [subject_of(candidate.commit) for candidate in candidates])
        if nearness is None:
            return candidates
        return [
            Candidate(candidate.commit, candidate.signals | {"meaning": meaning})
            for candidate, meaning in zip(candidates, nearness, strict=True)
        ]

    def _closing(self, issue: int | None, commits: Sequence[Commit]) -> Scores:
        """Whether each commit, or its pull request, says that it fixes the issue."""
        closing = np.zeros(len(commits))
        if issue is None:
            return closing
        pulls = self._threads.pulls_closing(issue)
        for at, commit in enumerate(commits):
            message = f"{commit.subject}\n{commit.body}"
            says_so = str(issue) in message and issue in issues_closed_by(message, self._repository)
            closing[at] = says_so or commit.pull in pulls
        return closing
