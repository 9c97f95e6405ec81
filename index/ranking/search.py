"""Ranks the changes that a build lacks as its fix, and tells what any changes have in common with a report."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path

import numpy as np

from index.code.codebase import Codebase
from index.code.facts import Build, Fix
from index.git.commits import Commit
from index.git.history import History
from index.ranking.clues import Clues, Site, gather
from index.ranking.commit_index import CommitIndex
from index.ranking.commit_terms import TermKind
from index.ranking.confidence import best_matches
from index.ranking.ranking import WEIGHTS, Candidate
from index.ranking.signals import indexed_signals, quoted_share, read_signals, repair_signals
from index.ranking.stretches import MAX_CHANGES, IndexedStretch, lacked_by
from index.ranking.templates import Templates
from index.ranking.window import Window
from index.search.match import Match
from index.search.similarity import Scores
from index.threads.references import issues_closed_by
from index.threads.tracker import Threads
from signatures.facts import Report

_SHORTLIST = 20
_PROSE_CHARACTERS = 4000


@dataclass(frozen=True)
class ChangeQuery:
    report: Report
    build: Build
    summary: str
    """The title, the error and the reporter's own words, without template text."""
    number: int | None = None
    """The issue, if it is stored."""
    excluded: Collection[int] = ()
    """Pull requests that a maintainer rejected for it."""


class ChangeSearch:
    """Reads nothing until it is asked, and may be asked from several threads."""

    def __init__(self, codebase: Codebase, threads: Threads, repository: str, cache: Path) -> None:
        self._codebase = codebase
        self._threads = threads
        self._repository = repository
        self._index = CommitIndex(cache / "changes.sqlite")
        self._templates = Templates()

    def is_in_template(self, text: str, moment: datetime | None) -> bool:
        history = self._codebase.history
        return history is not None and self._templates.has(text, history, history.length(moment))

    def read_ahead(self) -> None:
        """Read the newest changes now, so that no reporter waits for that."""
        if history := self._codebase.history:
            self._index.read_ahead(history.git, history.commits()[-MAX_CHANGES:])

    def fixes(self, query: ChangeQuery, moment: datetime | None) -> list[Match]:
        """Among the changes that the build lacks, best first."""
        history = self._codebase.history
        if history is None:
            return []
        stretch = lacked_by(query.build, self._codebase, history, moment)
        if not len(stretch.positions):
            return []
        clues = self._clues(query, history, moment)
        return best_matches(self._candidates(query, clues, history, stretch, moment))

    def may_declare_fix(self, query: ChangeQuery, least_quoted: float, moment: datetime | None) -> bool:
        """False where no change can close the issue, or both quote its error and edit a file of its traceback.

        It reads no diff, so it is far cheaper than `fixes`.
        """
        history = self._codebase.history
        if history is None:
            return False
        if query.number is not None:
            return True
        clues, trunk = self._clues(query, history, moment), history.commits()
        editing = {at for site in clues.sites for at in history.touching(site.path)} if clues.error_phrases else set()
        lacked = lacked_by(query.build, self._codebase, history, moment).positions.tolist() if editing else []
        commits = [trunk[at] for at in editing.intersection(lacked) if at < len(trunk)]
        descriptions = self._descriptions(commits, moment)
        return any(round(quoted_share(clues, commit, descriptions), 2) >= least_quoted for commit in commits)

    def signals_among(
        self, query: ChangeQuery, changes: Sequence[Commit], site: Site | None, moment: datetime | None
    ) -> tuple[Clues, dict[str, Scores]]:
        """Return what the report gives to look for, and how much of it each change on the trunk brought.

        `site` is the statement that failed, which may be known from a message that has no frames.
        """
        history = self._codebase.history
        assert history is not None
        clues, places = self._clues(query, history, moment), [history.position(each.sha) for each in changes]
        rows = [row for row, position in enumerate(places) if position is not None]
        if site and all(each.path != site.path for each in clues.sites):
            clues = replace(clues, sites=(site, *clues.sites))
        if not rows:
            return clues, {}
        with self._index.window(history.git, history.commits(), np.array([places[row] for row in rows])) as window:
            found = indexed_signals(clues, window, TermKind.ADDED_LINE)
            found["report_names"] = np.tanh(window.relevance([(TermKind.TRADED_NAME, [(clues.names, 1 / 2)])]))[0]
        signals = {name: np.zeros(len(changes)) for name in found}
        for name, values in found.items():
            signals[name][rows] = values
        return clues, signals

    def paths(self, fix: Fix, moment: datetime | None) -> set[str] | None:
        """The files that a fix changed. None where git cannot tell."""
        history = self._codebase.history
        if history is None:
            return None
        commits = [history.find(sha, moment) for sha in (*fix.commits, *dict(fix.merge_commits).values())]
        commits += [commit for pull in fix.pulls for commit in history.with_pull(pull)]
        known = [commit for commit in commits if commit and (moment is None or commit.date <= moment)]
        return {path for commit in known for path in commit.paths} if known else None

    def _clues(self, query: ChangeQuery, history: History, moment: datetime | None) -> Clues:
        texts = query.summary, query.report.prose[:_PROSE_CHARACTERS]
        summary, prose = (self._templates.own_words(text, history, history.length(moment)) for text in texts)
        return gather(query.report, summary, prose, query.build, self._codebase)

    def _candidates(
        self,
        query: ChangeQuery,
        clues: Clues,
        history: History,
        stretch: IndexedStretch,
        moment: datetime | None,
    ) -> list[Candidate]:
        """The best by the index alone, with the signals that cost more."""
        trunk = history.commits()
        positions = stretch.positions[stretch.positions < len(trunk)]  # The branch may have just been rewritten.
        if not len(positions):
            return []
        with self._index.window(history.git, trunk, positions) as window:
            signals = indexed_signals(clues, window, TermKind.REMOVED_LINE)
            signals |= repair_signals(window, placed=stretch.placed)
            signals["closes_issue"] = self._closing(query.number, history, trunk, window)
            scores = np.sum([WEIGHTS.get(name, 0) * values for name, values in signals.items()], axis=0)
            ranked = (
                at for at in np.argsort(-scores, kind="stable") if trunk[positions[at]].pull not in query.excluded
            )
            best = list(islice(ranked, _SHORTLIST))
            if not best:
                return []
            commits = [trunk[at] for at in positions[best]]
            shortlisted = {name: values[best] for name, values in signals.items()}
            if stretch.placed:
                shortlisted["newer_code"] = window.newer_shares(positions[best])
            read = list(read_signals(clues, window, commits, self._descriptions(commits, moment)))
        return [
            Candidate(commit, {name: float(values[at]) for name, values in shortlisted.items()} | read[at])
            for at, commit in enumerate(commits)
        ]

    def _descriptions(self, commits: Sequence[Commit], moment: datetime | None) -> dict[int | None, str]:
        pulls = self._threads.get_many(filter(None, (commit.pull for commit in commits)), moment)
        return {number: pull.body for number, pull in pulls.items() if pull.kind == "pull"}

    def _closing(self, issue: int | None, history: History, trunk: Sequence[Commit], window: Window) -> Scores:
        """Whether each commit, or its pull request, says that it fixes the issue."""
        if issue is None:
            return np.zeros(len(window.positions))
        closing = [commit for pull in self._threads.pulls_closing(issue) for commit in history.with_pull(pull)]
        (mentioning,) = window.having((TermKind.NUMBER, [str(issue)]))
        for commit in (trunk[at] for at in np.flatnonzero(mentioning).tolist()):
            if issue in issues_closed_by(f"{commit.subject}\n{commit.body}", self._repository):
                closing.append(commit)
        positions = [at for commit in closing if (at := history.position(commit.sha)) is not None]
        return np.isin(window.positions, positions).astype(float)
