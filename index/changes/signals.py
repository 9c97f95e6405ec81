"""Named reasons to think that a change concerns a report, each from 0 to 1."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from index.changes.clues import Clues, Site
from index.changes.digest import Kind, body_of, located, phrases, subject_of
from index.changes.setups import scope_of
from index.changes.stretches import MAX_CHANGES
from index.changes.window import Window
from index.code.git.commits import Commit
from index.search.keywords import keywords
from index.search.similarity import Scores

_DESCRIPTION_CHARACTERS = 4000
_SWEEP_FUNCTIONS = 100
_FEWEST_QUOTED_PHRASES = 2
# A bug is most often fixed soon after it is met, but not within so few commits that their order tells anything.
_SOON = 100


def indexed_signals(clues: Clues, window: Window, line_kind: Kind) -> dict[str, Scores]:
    """For all commits at once. `line_kind` is what the change should have done to a line of the traceback."""
    size = np.log1p(window.count(Kind.FUNCTION)) / np.log(_SWEEP_FUNCTIONS)
    return {
        **_word_signals(clues, window),
        **_traceback_signals(clues.sites, window, line_kind),
        "breadth": np.minimum(1, size),
        "no_code": (window.count(Kind.FILE) == 0).astype(float),
    }


def repair_signals(window: Window, *, placed: bool) -> dict[str, Scores]:
    """What speaks for a fix, whatever the report says, and means nothing for a suspect."""
    steps = np.log1p(np.arange(len(window.positions)) / _SOON) / np.log1p(MAX_CHANGES / _SOON)
    return {
        "says_fix": (window.count(Kind.REPAIR_WORD) > 0).astype(float),
        "chore": (window.count(Kind.CHORE_WORD) > 0).astype(float),
        "distance" if placed else "age": steps,
    }


def read_signals(
    clues: Clues, window: Window, commits: Sequence[Commit], descriptions: Mapping[int | None, str]
) -> Iterator[dict[str, float]]:
    """For each of a few changes. `descriptions` are those of the pull requests that are stored."""
    subjects = [subject_of(commit) for commit in commits]
    rarities = window.rarities(Kind.SUBJECT, [*clues.title_words, *keywords(" ".join(subjects))])
    title_words = {word: rarities[word] for word in sorted(clues.title_words)}
    for commit, subject in zip(commits, subjects, strict=True):
        told = f"{body_of(commit)}\n{descriptions.get(commit.pull, '')}"[:_DESCRIPTION_CHARACTERS]
        subject_words = {word: rarities[word] for word in keywords(subject)}
        quoted = clues.error_phrases and clues.error_phrases & phrases(f"{subject}\n{told}")
        scope = scope_of(commit)
        yield {
            "subject_covered": _share(subject_words, clues.all_words),
            "title_covered": _share(title_words, subject_words),
            "description": _share(title_words, set(keywords(told)) - set(subject_words)),
            "quotes_error": len(quoted) / len(clues.error_phrases) if len(quoted) >= _FEWEST_QUOTED_PHRASES else 0.0,
            "same_setup": float(bool(scope) and all(names & clues.setup.stated for names in scope)),
            "other_setup": float(not all(names & clues.setup.mentioned for names in scope)),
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
    in_tests = found(Kind.TEST_WORD, clues.title_words | clues.setup_words) + found(Kind.TEST_WORD, body_words) / 4
    identifiers = found(Kind.NAME, clues.error_names) + found(Kind.NAME, clues.other_names) / 4
    return {
        "subject": np.tanh(in_subject / 2),
        "code_words": np.tanh(in_code / 6),
        "identifiers": np.tanh(identifiers / 2),
        "error_name": np.tanh(found(Kind.TRADED_NAME, clues.message_names)),
        "path_words": np.tanh(found(Kind.PATH_WORD, clues.title_words | clues.error_words | clues.setup_words) / 2),
        "named_file": np.tanh(found(Kind.FILE_NAME, clues.file_names)),
        "named_function": np.tanh(found(Kind.FUNCTION_NAME, clues.error_names | clues.other_names)),
        "quoted_line": np.tanh(found(Kind.REMOVED_TEXT, clues.quotes)),
        "test_words": np.tanh(in_tests / 6),
        "error_text": np.tanh(found(Kind.PHRASE, clues.error_phrases) / 2),
    }


def _traceback_signals(sites: Sequence[Site], window: Window, line_kind: Kind) -> dict[str, Scores]:
    """The weightiest frame that each commit touches. A place that many commits touch counts for less."""
    if not sites:
        return {}
    lines = [located(site.path, site.line or "") for site in sites]
    on_line = window.having(line_kind, lines)
    near_line = on_line | window.having(Kind.NEARBY_LINE, lines)
    in_function = window.having(Kind.FUNCTION, [located(site.path, site.function or "") for site in sites])
    outside_functions = [site.function is None for site in sites]
    in_function[outside_functions] = near_line[outside_functions]
    touched = {
        "file": window.having(Kind.FILE, [site.path for site in sites]),
        "function": in_function,
        # The same text may stand in several functions of a file.
        "near_line": near_line & in_function,
        "line": on_line & in_function,
    }
    weights = np.array([[site.weight] for site in sites])
    return {name: (weights * window.weigh(found)).max(axis=0) for name, found in touched.items()}


def _share(weights: Mapping[str, float], found: Collection[str]) -> float:
    total = sum(weights.values())
    return sum(weight for word, weight in weights.items() if word in found) / total if total else 0.0
