"""Named reasons to think that a change concerns a report, each from 0 to 1."""

import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from index.changes.clues import Clues, Site
from index.changes.commit_index import Window
from index.changes.diffs import code_paths
from index.changes.digest import Kind, body_of, located, path_words, phrases, subject_of
from index.code.git.commits import Commit
from index.search.keywords import keywords
from index.search.similarity import Scores

_REPAIR = re.compile(r"fix|\bbug|\bcorrect|\bresolve|\brepair|\brevert|\bavoid|\bprevent|\bhandle|修复|解决", re.I)
_DESCRIPTION_CHARACTERS = 4000
_SWEEP_FUNCTIONS = 100
_RARE = 0.55


def indexed_signals(clues: Clues, window: Window, line_kind: Kind) -> dict[str, Scores]:
    """Those that the index gives for all commits at once. `line_kind` is what a change should have done to a line."""
    error_words = clues.error_words - clues.title_words
    other_words = clues.all_words - clues.title_words - error_words
    headline = clues.title_words | clues.error_words | clues.setup_words
    in_subject = (
        window.relevance(Kind.SUBJECT, clues.title_words)
        + window.relevance(Kind.SUBJECT, error_words) / 2
        + window.relevance(Kind.SUBJECT, other_words) / 4
    )
    in_code = window.relevance(Kind.NAME, clues.error_names) + window.relevance(Kind.NAME, clues.other_names) / 4
    functions = _at_sites(window, Kind.FUNCTION, clues.sites, lambda site: site.function)
    return {
        "subject": _saturated(in_subject / 2),
        "file_names": _saturated(window.relevance(Kind.PATH_WORD, headline) / 2),
        "identifiers": _saturated(in_code / 2),
        "file": _at_sites(window, Kind.FILE, clues.sites, lambda site: ""),
        "function": functions,
        "near_line": _at_sites(window, Kind.NEARBY_LINE, clues.sites, lambda site: site.line),
        "line": _at_sites(window, line_kind, clues.sites, lambda site: site.line),
        "error_text": _saturated(window.relevance(Kind.PHRASE, clues.error_phrases)),
        "breadth": np.minimum(1, np.log1p(window.lengths[Kind.FUNCTION], dtype=float) / np.log(_SWEEP_FUNCTIONS)),
        "no_code": (window.lengths[Kind.FILE] == 0).astype(float),
    }


def says_fix(commit: Commit) -> bool:
    return _REPAIR.search(subject_of(commit)) is not None


def read_signals(clues: Clues, window: Window, commit: Commit, description: str) -> dict[str, float]:
    """Those that take a reading of one change's words."""
    subject = subject_of(commit)
    told = f"{body_of(commit)}\n{description}"[:_DESCRIPTION_CHARACTERS]
    subject_words = window.rarities(Kind.SUBJECT, keywords(subject))
    title_words = window.rarities(Kind.SUBJECT, clues.title_words)
    quoted = clues.error_phrases & phrases(f"{subject}\n{told}")
    named = {word for path in code_paths(commit) for word in path_words(path)}
    scope = {word for word, rarity in subject_words.items() if word in named and rarity >= _RARE}
    return {
        "subject_covered": _share(subject_words, clues.all_words),
        "title_covered": _share(title_words, subject_words),
        "description": _share(title_words, set(keywords(told)) - set(subject_words)),
        "quotes_error": len(quoted) / len(clues.error_phrases) if quoted else 0.0,
        "other_setup": float(bool(scope) and scope.isdisjoint(clues.all_words)),
    }


def _at_sites(window: Window, kind: Kind, sites: Sequence[Site], part: Callable[[Site], str | None]) -> Scores:
    """The weightiest frame that each commit touches. A place that many commits touch counts for less."""
    weights: dict[str, float] = {}
    for site in sites:
        if (text := part(site)) is not None:
            weights.setdefault(located(site.path, text) if text else site.path, site.weight)
    if not weights:
        return np.zeros(len(window.visible))
    touched = window.having(kind, list(weights))
    worth = np.array(list(weights.values())) * window.rarity_of(touched.sum(axis=1))
    return np.asarray((touched * worth[:, None]).max(axis=0))


def _share(weights: dict[str, float], found: Collection[str]) -> float:
    total = sum(weights.values())
    return sum(weight for word, weight in weights.items() if word in found) / total if total else 0.0


def _saturated(evidence: Scores) -> Scores:
    return np.tanh(evidence)
