"""Decides whether what a change did to the failing statement proves that it is the fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from index.code.subjects import code_paths, is_chore, says_fix, subject_of
from index.crash.crash_names import change_of_name, mending_of_undefined, missing_name, renaming_of_method
from index.crash.edits import changes_function
from index.crash.limits import raised_limit
from index.crash.setups import scope_of, setup_of
from index.crash.site import CrashSite
from index.crash.statement_changes import StatementChange, StatementFate, change_of_statement
from index.git.commits import Commit
from index.git.history import History
from index.search.keywords import keywords
from signatures.facts import Report

# Sooner or later some change rewrites every line. A fix is small, and comes soon after the bug is met.
_MOST_FILES = 8
_SOON = timedelta(days=31)
_FEWEST_RESTATED_WORDS = 4
_RESTATED_SHARE = 0.7
_REVERT = re.compile(r"\brevert", re.IGNORECASE)
# To stop reporting that something else went wrong mends nothing.
_RELAYS_A_FAILURE = re.compile(r"fail|timed? ?out|status|succe|\b(?:err|ret|rc)\b|\bis_?ok\b", re.IGNORECASE)
_EMPTY_WORDS = frozenset(keywords("fix bug bugfix error issue support model add update use when fail crash self"))


@dataclass(frozen=True, slots=True)
class Proof:
    """A change, and what it did at the crash."""

    kind: (
        Literal["name-removed", "name-guarded", "name-defined", "method-renamed", "limit-raised", "function-fixed"]
        | StatementFate
    )
    commit: Commit
    name: str | None = None
    is_conclusive: bool = True
    """Otherwise the change is only a lead: it alters the statement, but perhaps for another reason."""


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
    name = missing_name(failure, site) if site.is_python else None
    if name and (renamed := change_of_name(name, site, history, later)):
        if renamed.is_removed:
            return Proof("name-removed", renamed.commit, name)
        if site.is_import or says_fix(renamed.commit):
            return Proof("name-guarded", renamed.commit, name)
    if site.is_python and (mended := mending_of_undefined(failure, site, history, later)):
        return Proof("name-removed" if mended.is_removed else "name-defined", mended.commit, mended.name)
    if generic:
        return None
    if site.function and (commit := renaming_of_method(site, history, later)):
        return Proof("method-renamed", commit, site.function)
    timely = {commit for commit in later if _is_timely(commit, later[0], moment)}
    if limit := raised_limit(site, history, later):
        return Proof("limit-raised", limit.commit, limit.name, limit.commit in timely)
    change = change_of_statement(site, history, later) if any(site.path in each.changes for each in timely) else None
    if change and change.commit in timely and _is_meant(change, site, report):
        return Proof(change.fate, change.commit)
    for commit in later:
        is_candidate = commit in timely and site.path in commit.changes and _is_titled_after(commit, report)
        if is_candidate and changes_function(commit, site, history):
            return Proof("function-fixed", commit, site.function)
    return Proof(change.fate, change.commit, is_conclusive=False) if change else None


def _is_timely(commit: Commit, first_lacked: Commit, moment: datetime | None) -> bool:
    return commit.date - first_lacked.date < _SOON or (moment or datetime.now(UTC)) - commit.date < _SOON


def _is_meant(change: StatementChange, site: CrashSite, report: Report) -> bool:
    """Whether the change is about this failure, and did not just pass through the statement."""
    commit = change.commit
    if change.fate == "check-changed" or _has_other_purpose(commit, report):
        return False
    is_small, is_on_topic = len(code_paths(commit)) <= _MOST_FILES, _is_on_topic(commit, site, report)
    if change.fate == "line-changed":
        return is_small and is_on_topic and says_fix(commit)
    if change.fate == "line-guarded":
        return is_small and (is_on_topic or says_fix(commit))
    return not _relays_a_failure(site) and (is_small or is_on_topic)


def _has_other_purpose(commit: Commit, report: Report) -> bool:
    return is_chore(commit) or bool(_REVERT.search(subject_of(commit))) or not setup_of(report).covers(scope_of(commit))


def _is_titled_after(commit: Commit, report: Report) -> bool:
    """Whether a small change says that it fixes just what the report's title describes."""
    title, subject = _words(report.title), _words(subject_of(commit))
    shared = len(title & subject)
    restates = shared >= _FEWEST_RESTATED_WORDS and shared >= _RESTATED_SHARE * max(len(title), len(subject))
    is_small = len(code_paths(commit)) <= _MOST_FILES
    return restates and is_small and says_fix(commit) and not _has_other_purpose(commit, report)


def _words(text: str) -> set[str]:
    """Keywords without their generation, so that `llama3` meets `llama`."""
    return {word.rstrip("0123456789.") or word for word in keywords(text)} - _EMPTY_WORDS


def _is_on_topic(commit: Commit, site: CrashSite, report: Report) -> bool:
    """Whether its subject has a word of the report's title, of the failing statement or of its file's name."""
    about = [report.title, *site.statement.identifiers, site.function or "", site.path.rpartition("/")[2]]
    return not _words(subject_of(commit)).isdisjoint(_words(" ".join(about)))


def _relays_a_failure(site: CrashSite) -> bool:
    statement = site.statement
    tested = [token.text for each in (statement, statement.parent) if each for token in each.tested]
    is_handler = any(each.kind == "catch" for each in statement.nesting)
    return is_handler or site.is_relaying or bool(_RELAYS_A_FAILURE.search(" ".join([*tested, *statement.strings])))
