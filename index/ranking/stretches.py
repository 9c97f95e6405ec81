"""Which commits of the default branch a search is among."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from index.code.codebase import Codebase
from index.code.facts import Build
from index.git.history import History
from index.ranking.window import Positions

MAX_CHANGES = 5000
"""Bounds the first search's time and the memory. Those nearest to the build are kept."""


@dataclass(frozen=True, slots=True)
class IndexedStretch:
    positions: Positions
    """On the trunk, nearest to the build first. For an unknown build, newest first."""
    placed: bool
    """The build is known."""


def lacked_by(build: Build, codebase: Codebase, history: History, moment: datetime | None) -> IndexedStretch:
    end = history.length(moment)
    start = end - len(codebase.changes_lacking(build, moment))
    if start <= 0:
        return IndexedStretch(np.arange(max(0, end - MAX_CHANGES), end)[::-1], placed=False)
    ported = [_backports(history, tip) for tip in _tips(build, codebase, history, moment)]
    present = set.intersection(*ported) if ported else set()
    later = np.arange(start, min(end, start + MAX_CHANGES))
    return IndexedStretch(later[~np.isin(later, list(present))], placed=True)


def _tips(build: Build, codebase: Codebase, history: History, moment: datetime | None) -> list[str]:
    tagged = [release.commit for release in codebase.releases(moment) if release.version in build.releases]
    return [sha for sha in tagged or build.commits or () if sha and sha in history]


def _backports(history: History, tip: str) -> set[int]:
    """The positions of the pull requests that were picked onto a release's own branch."""
    _, branch = history.branch(tip)
    originals = (original for commit in branch if commit.pull for original in history.with_pull(commit.pull))
    return {at for original in originals if (at := history.position(original.sha)) is not None}
