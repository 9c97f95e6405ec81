"""Named reasons to think that a change concerns a report, each from 0 to 1."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from index.code.subjects import body_of, subject_of
from index.crash.setups import ChangeScope, scope_of
from index.git.commits import Commit
from index.ranking.clues import Clues, Site
from index.ranking.commit_terms import TermKind, located, phrases
from index.ranking.stretches import MAX_CHANGES
from index.ranking.window import Window, WindowQuery
from index.search.keywords import keywords
from index.search.similarity import Scores

_DESCRIPTION_CHARACTERS = 4000
_FEWEST_QUOTED_PHRASES = 2
# A bug is most often fixed soon after it is met, but not within so few commits that their order tells anything.
_SOON = 100


def indexed_signals(clues: Clues, window: Window, line_kind: TermKind) -> dict[str, Scores]:
    """For all commits at once. `line_kind` is what the change should have done to a line of the traceback."""
    return {
        **_word_signals(clues, window),
        **_traceback_signals(clues.sites, window, line_kind),
        "no_code": (window.count(TermKind.FILE) == 0).astype(float),
    }


def repair_signals(window: Window, *, placed: bool) -> dict[str, Scores]:
    """What speaks for a fix, whatever the report says, and means nothing for a suspect."""
    steps = np.log1p(np.arange(len(window.positions)) / _SOON) / np.log1p(MAX_CHANGES / _SOON)
    return {
        "says_fix": (window.count(TermKind.REPAIR_WORD) > 0).astype(float),
        "chore": (window.count(TermKind.CHORE_WORD) > 0).astype(float),
        "distance" if placed else "age": steps,
    }


def read_signals(
    clues: Clues, window: Window, commits: Sequence[Commit], descriptions: Mapping[int | None, str]
) -> Iterator[dict[str, float]]:
    """For each of a few changes. `descriptions` are those of the pull requests that are stored."""
    messages = [_message(commit) for commit in commits]
    rarities = window.rarities(TermKind.SUBJECT, clues.title_words.union(*(message.words for message in messages)))
    title_words = {word: rarities[word] for word in sorted(clues.title_words)}
    for commit, message in zip(commits, messages, strict=True):
        subject_words = {word: rarities[word] for word in message.words}
        yield {
            "subject_covered": _share(subject_words, clues.all_words),
            "title_covered": _share(title_words, subject_words),
            "quotes_error": quoted_share(clues, commit, descriptions),
            "other_setup": float(not clues.setup.covers(message.scope)),
        }


def quoted_share(clues: Clues, commit: Commit, descriptions: Mapping[int | None, str]) -> float:
    """How much of the error a change's message, or its pull request's description, repeats."""
    told = f"{body_of(commit).strip()}\n{descriptions.get(commit.pull, '')}"[:_DESCRIPTION_CHARACTERS]
    quoted = clues.error_phrases and clues.error_phrases & phrases(f"{subject_of(commit)}\n{told}")
    return len(quoted) / len(clues.error_phrases) if len(quoted) >= _FEWEST_QUOTED_PHRASES else 0.0


class _Message(NamedTuple):
    words: list[str]
    scope: ChangeScope


@lru_cache(maxsize=4096)
def _message(commit: Commit) -> _Message:
    return _Message(keywords(subject_of(commit)), scope_of(commit))


def _word_signals(clues: Clues, window: Window) -> dict[str, Scores]:
    """Each levels off at a few rare words. The title's count most, and those deep in the body least."""
    title = clues.title_words
    error = clues.error_words - title
    body = clues.all_words - title - error
    queries: dict[str, WindowQuery] = {
        "subject": (TermKind.SUBJECT, [(title | clues.title_pairs, 1 / 2), (error, 1 / 4), (body, 1 / 8)]),
        "code_words": (TermKind.CODE_WORD, [(title, 1 / 6), (error | body, 1 / 24)]),
        "test_words": (TermKind.TEST_WORD, [(title | clues.setup_words, 1 / 6), (body, 1 / 24)]),
        "path_words": (TermKind.PATH_WORD, [(title | error | clues.setup_words, 1 / 2)]),
        "error_name": (TermKind.TRADED_NAME, [(clues.message_names, 1)]),
        "error_text": (TermKind.PHRASE, [(clues.error_phrases, 1 / 2)]),
        "named_file": (TermKind.FILE_NAME, [(clues.file_names, 1)]),
        "named_function": (TermKind.FUNCTION_NAME, [(clues.names, 1)]),
    }
    return dict(zip(queries, np.tanh(window.relevance(list(queries.values()))), strict=True))


def _traceback_signals(sites: Sequence[Site], window: Window, line_kind: TermKind) -> dict[str, Scores]:
    """The weightiest frame that each commit touches. A place that many commits touch counts for less."""
    if not sites:
        return {}
    lines = [located(site.path, site.line or "") for site in sites]
    in_file, in_function, on_line, beside_line = window.having(
        (TermKind.FILE, [site.path for site in sites]),
        (TermKind.FUNCTION, [located(site.path, site.function or "") for site in sites]),
        (line_kind, lines),
        (TermKind.NEARBY_LINE, lines),
    )
    near_line = on_line | beside_line
    outside_functions = [site.function is None for site in sites]
    in_function[outside_functions] = near_line[outside_functions]
    touched = {
        "file": in_file,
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
