"""Named reasons to think that a change concerns a report, each from 0 to 1."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from index.changes.clues import Clues, Site
from index.changes.commit_index import Window
from index.changes.diffs import code_paths
from index.changes.digest import Kind, body_of, located, path_words, phrases, subject_of
from index.code.git.commits import Commit
from index.search.keywords import keywords
from index.search.postings import Mask
from index.search.similarity import Scores

_DESCRIPTION_CHARACTERS = 4000
_SWEEP_FUNCTIONS = 100
_FEWEST_QUOTED_PHRASES = 2
_RARE = 0.5


def indexed_signals(clues: Clues, window: Window, line_kind: Kind) -> dict[str, Scores]:
    """For all commits at once. `line_kind` is what the change should have done to a line of the traceback."""
    size = np.log1p(window.count(Kind.FUNCTION)) / np.log(_SWEEP_FUNCTIONS)
    return {
        **_word_signals(clues, window),
        **_traceback_signals(clues.sites, window, line_kind),
        "breadth": np.minimum(1, size),
        "no_code": (window.count(Kind.FILE) == 0).astype(float),
    }


def read_signals(clues: Clues, window: Window, commit: Commit, description: str) -> dict[str, float]:
    """For one change, with the description of its pull request if that is stored."""
    subject = subject_of(commit)
    told = f"{body_of(commit)}\n{description}"[:_DESCRIPTION_CHARACTERS]
    subject_words = window.rarities(Kind.SUBJECT, keywords(subject))
    title_words = window.rarities(Kind.SUBJECT, clues.title_words)
    quoted = clues.error_phrases & phrases(f"{subject}\n{told}")
    return {
        "subject_covered": _share(subject_words, clues.all_words),
        "title_covered": _share(title_words, subject_words),
        "description": _share(title_words, set(keywords(told)) - set(subject_words)),
        "quotes_error": len(quoted) / len(clues.error_phrases) if len(quoted) >= _FEWEST_QUOTED_PHRASES else 0.0,
        "other_setup": float(_is_for_another_setup(clues, commit, subject_words)),
    }


def _word_signals(clues: Clues, window: Window) -> dict[str, Scores]:
    """Each levels off at a few rare words. The title's count most, and those deep in the body least."""
    found = window.relevance
    error_words = clues.error_words - clues.title_words
    body_words = clues.all_words - clues.title_words - error_words
    in_subject = (
        found(Kind.SUBJECT, clues.title_words | clues.title_pairs)
        + found(Kind.SUBJECT, error_words) / 2
        + found(Kind.SUBJECT, body_words) / 4
    )
    in_code = found(Kind.CODE_WORD, clues.title_words) + found(Kind.CODE_WORD, error_words | body_words) / 4
    identifiers = found(Kind.NAME, clues.error_names) + found(Kind.NAME, clues.other_names) / 4
    return {
        "subject": np.tanh(in_subject / 2),
        "code_words": np.tanh(in_code / 6),
        "identifiers": np.tanh(identifiers / 2),
        "path_words": np.tanh(found(Kind.PATH_WORD, clues.title_words | clues.error_words | clues.setup_words) / 2),
        "named_file": np.tanh(found(Kind.FILE_NAME, clues.file_names)),
        "error_text": np.tanh(found(Kind.PHRASE, clues.error_phrases) / 2),
    }


def _traceback_signals(sites: Sequence[Site], window: Window, line_kind: Kind) -> dict[str, Scores]:
    """The weightiest frame that each commit touches. A place that many commits touch counts for less."""
    signals = {name: np.zeros(len(window.commits)) for name in ("file", "function", "line")}
    for site in sites:
        for name, touched in _touching(site, window, line_kind).items():
            signals[name] = np.maximum(signals[name], site.weight * window.weigh(touched))
    return signals


def _touching(site: Site, window: Window, line_kind: Kind) -> dict[str, Mask]:
    in_file = window.having(Kind.FILE, site.path)
    line = located(site.path, site.line or "")
    on_line = window.having(line_kind, line)
    if site.function is None:
        return {"file": in_file, "function": on_line | window.having(Kind.NEARBY_LINE, line), "line": on_line}
    # The same text may stand in several functions of a file.
    in_function = window.having(Kind.FUNCTION, located(site.path, site.function))
    return {"file": in_file, "function": in_function, "line": on_line & in_function}


def _is_for_another_setup(clues: Clues, commit: Commit, subject_words: Mapping[str, float]) -> bool:
    """Each model family, backend or quantisation has files named after it, and a fix for one names it too."""
    named = {word for path in code_paths(commit) for word in path_words(path)}
    scope = {word for word, rarity in subject_words.items() if word in named and rarity >= _RARE}
    return bool(scope) and scope.isdisjoint(clues.all_words | clues.title_pairs)


def _share(weights: Mapping[str, float], found: Collection[str]) -> float:
    total = sum(weights.values())
    return sum(weight for word, weight in weights.items() if word in found) / total if total else 0.0
