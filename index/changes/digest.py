"""What the search keeps of a change: hashed terms, each of one kind."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import cast

import numpy as np

from index.changes.diffs import FileChange, code_paths
from index.code.fixes.messages import title
from index.code.git.commits import Commit
from index.search.keywords import keywords
from index.search.terms import Field, Terms, pack

_MESSAGE_CHARACTERS = 2000
_PHRASE_WORDS = 4
_TRAILER = re.compile(r"^[\w-]+-by:.*$", re.MULTILINE | re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,79}")
_WORD = re.compile(r"[a-z_]{2,}|[\u3400-\u9fff]")
_PLAIN_WORD = re.compile(r"[a-z0-9]+")
_REPAIR = re.compile(
    r"\b(?:(?:bug|hot|quick)?fix(?:e[sd]|ing)?|bug|correct|resolves?|repair|revert|avoid|prevent|handle)\b|修复|解决",
    re.IGNORECASE | re.ASCII,
)
_STRING = re.compile(r'"[^"\n]{12,}"|\'[^\'\n]{12,}\'')
_INTERPOLATION = re.compile(r"\{[^{}]*\}|%\w|\\n")


class Kind(IntEnum):
    """The values are stored, and seed the hash."""

    SUBJECT = 1
    CODE_WORD = 2
    PATH_WORD = 3
    NAME = 4
    FILE = 5
    FUNCTION = 6
    REMOVED_LINE = 7
    ADDED_LINE = 8
    NEARBY_LINE = 9
    PHRASE = 10
    FILE_NAME = 11
    REPAIR_WORD = 12


def terms_of(kind: Kind, words: Iterable[str]) -> Terms:
    return pack({cast(Field, kind): words})


def digest(commit: Commit, changes: Sequence[FileChange]) -> Terms:
    subject, paths = subject_of(commit), code_paths(commit)
    changed = "\n".join(line for change in changes for line in (*change.removed, *change.added))
    identifiers = set(_NAME.findall(changed))
    strings = _STRING.findall("\n".join(line for change in changes for line in change.removed))
    words = {
        Kind.SUBJECT: subject_words(subject),
        Kind.REPAIR_WORD: _REPAIR.findall(subject),
        Kind.CODE_WORD: set(keywords(" ".join(identifiers))),
        Kind.FILE_NAME: {path.rpartition("/")[2] for path in commit.paths},
        Kind.PATH_WORD: {word for path in paths or commit.paths for word in path_words(path)},
        Kind.NAME: {plain_name(name) for name in identifiers.union(*(change.functions for change in changes))},
        Kind.FILE: set(paths),
        Kind.FUNCTION: {located(change.path, name) for change in changes for name in change.functions},
        Kind.REMOVED_LINE: {located(change.path, line) for change in changes for line in change.removed},
        Kind.ADDED_LINE: {located(change.path, line) for change in changes for line in change.added},
        Kind.NEARBY_LINE: {located(change.path, line) for change in changes for line in change.nearby},
        Kind.PHRASE: {phrase for string in strings for phrase in phrases(_INTERPOLATION.sub(" ", string))},
    }
    return np.concatenate([terms_of(kind, found) for kind, found in words.items()])


def subject_of(commit: Commit) -> str:
    """A merge commit has the pull request's title as the first line of its body."""
    if commit.subject.startswith("Merge ") and commit.pull and commit.body.strip():
        return commit.body.strip().partition("\n")[0]
    return title(commit)


def body_of(commit: Commit) -> str:
    return _TRAILER.sub("", commit.body[:_MESSAGE_CHARACTERS])


def located(path: str, text: str) -> str:
    return f"{path}\n{text}"


def path_words(path: str) -> list[str]:
    """Of the file's name and its folder's."""
    *folders, name = path.split("/")
    return keywords(" ".join([*folders[1:][-1:], name.partition(".")[0]]))


def subject_words(text: str) -> set[str]:
    """Keywords, and neighbouring words run together, so that "GPT-J" meets "GPTJ" and a phrase outweighs its words."""
    words = _PLAIN_WORD.findall(text.lower())
    pairs = (first + second for first, second in pairwise(words) if keywords(first) and keywords(second))
    return set(keywords(f"{text} {' '.join(pairs)}"))


def plain_name(identifier: str) -> str:
    return identifier.lower().strip("_")


def phrases(text: str) -> set[str]:
    """Runs of a few words, by which a message is known again whatever values were filled into it."""
    words = _WORD.findall(text.lower())
    return {" ".join(words[start : start + _PHRASE_WORDS]) for start in range(len(words) - _PHRASE_WORDS + 1)}
