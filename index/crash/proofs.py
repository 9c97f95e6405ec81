"""Decides whether what a change did to the crashing statement proves that it is the fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from index.crash.crash_lines import change_of_line, renaming_of_method
from index.crash.crash_names import change_of_name, missing_name
from index.crash.site import CrashSite
from index.git.commits import Commit
from index.git.history import History
from index.ranking.commit_terms import is_chore, says_fix, subject_of
from index.ranking.diffs import code_paths
from index.ranking.setups import scope_of, setup_of
from signatures.facts import Report

# Sooner or later some change rewrites every line. A fix is small, and comes soon after the bug is met.
_MOST_FILES = 8
_SOON = timedelta(days=31)
_REVERT = re.compile(r"\brevert", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Proof:
    """A change, and what it did at the crash."""

    kind: Literal["name-removed", "name-guarded", "method-renamed", "line-changed"]
    commit: Commit
    name: str | None = None


def prove_fix(
    report: Report,
    site: CrashSite,
    history: History,
    later: Sequence[Commit],
    moment: datetime | None,
    *,
    generic: bool,
) -> Proof | None:
    """`later` are the commits that the build lacks, oldest first. `generic` says that the error has many causes."""
    failure = report.failure
    if failure is None or not later:
        return None
    if (name := missing_name(failure, site)) and (change := change_of_name(name, site, history, later)):
        if change.is_removed:
            return Proof("name-removed", change.commit, name)
        if site.is_import or says_fix(change.commit):
            return Proof("name-guarded", change.commit, name)
    if generic:
        return None
    if site.function and (commit := renaming_of_method(site, history, later)):
        return Proof("method-renamed", commit, site.function.name)
    recent = [commit for commit in later if _is_timely(commit, later[0], moment)]
    commit = change_of_line(site, history, later) if any(site.path in each.changes for each in recent) else None
    return Proof("line-changed", commit) if commit and commit in recent and _looks_like_fix(commit, report) else None


def _is_timely(commit: Commit, first_lacked: Commit, moment: datetime | None) -> bool:
    return commit.date - first_lacked.date < _SOON or (moment or datetime.now(UTC)) - commit.date < _SOON


def _looks_like_fix(commit: Commit, report: Report) -> bool:
    if not says_fix(commit) or is_chore(commit) or _REVERT.search(subject_of(commit)):
        return False
    return len(code_paths(commit)) <= _MOST_FILES and setup_of(report).covers(scope_of(commit))
