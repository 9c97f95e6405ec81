"""What the search keeps of a change: hashed terms, each of one kind."""

import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from itertools import chain, pairwise

import numpy as np

from index.code.subjects import CHORE, REPAIR, code_paths, is_code, subject_of
from index.git.commits import Commit
from index.ranking.diffs import FileChange
from index.search.keywords import keywords, keywords_of_names
from index.search.terms import TERM_TYPE, TermIds, Terms

_PHRASE_WORDS = 4
# A shorter line, such as `else:`, places nothing.
_SHORTEST_LINE = 8
_MAX_TERMS_OF_A_KIND = 2000
_MAX_EDITED_LINES = 60
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{2,79}")
_WORD = re.compile(r"[a-z_]{2,}|[\u3400-\u9fff]")
_GENERATION = re.compile(r"([a-z]{3,})[0-9.]+")
_PLAIN_WORD = re.compile(r"[a-z0-9]+")
_NUMBER = re.compile(r"(?:#|GH-|issues/)(\d{1,9})\b", re.IGNORECASE)
_STRING = re.compile(r'"[^"\n]{12,}"|\'[^\'\n]{12,}\'')
_INTERPOLATION = re.compile(r"\{[^{}]*\}|%\w|\\n")


class TermKind(IntEnum):
    """The values are stored, and salt the hash."""

    SUBJECT = 1
    CODE_WORD = 2
    PATH_WORD = 3
    FILE = 5
    FUNCTION = 6
    REMOVED_LINE = 7
    ADDED_LINE = 8
    NEARBY_LINE = 9
    PHRASE = 10
    FILE_NAME = 11
    REPAIR_WORD = 12
    NUMBER = 13
    """Those in the message that may be an issue's."""
    TRADED_NAME = 14
    """A name that a file's changed lines gained or lost."""
    CHORE_WORD = 15
    TEST_WORD = 16
    """Of what was added to tests, examples and documents."""
    FUNCTION_NAME = 17


def term_ids(kind: TermKind, words: Collection[str]) -> TermIds:
    return np.array(_hashes(kind, words), np.uint32)


def _hashes(kind: TermKind, words: Iterable[str]) -> list[int]:
    salt = int(_salt(kind))
    return [zlib.crc32(word.encode("utf-8", "replace")) ^ salt for word in words]


def edited_lines(terms: Terms) -> TermIds:
    """Some of the lines that a change removed or stood beside, as the terms of whichever change added them."""
    kinds = (TermKind.REMOVED_LINE, TermKind.NEARBY_LINE)
    lines = np.concatenate([terms["term"][terms["field"] == kind] ^ _salt(kind) for kind in kinds])
    return np.asarray(np.sort(lines)[:_MAX_EDITED_LINES] ^ _salt(TermKind.ADDED_LINE), np.uint32)


def _salt(kind: TermKind) -> np.uint32:
    return np.uint32(kind * 0x9E3779B1 % 2**32)


def digest(commit: Commit, files: Sequence[FileChange]) -> Terms:
    changes = [change for change in files if is_code(change.path)]
    beside_code = "\n".join(
        line for change in files if not is_code(change.path) for line in (change.path, *change.added)
    )
    subject, paths = subject_of(commit), code_paths(commit)
    changed = "\n".join(line for change in changes for line in (*change.removed, *change.added))
    identifiers = set(_NAME.findall(changed))
    strings = _STRING.findall("\n".join(line for change in changes for line in change.removed))
    words: dict[TermKind, Iterable[str]] = {
        TermKind.SUBJECT: subject_words(subject),
        TermKind.REPAIR_WORD: REPAIR.findall(subject),
        TermKind.CHORE_WORD: CHORE.findall(subject),
        TermKind.CODE_WORD: keywords_of_names(identifiers),
        TermKind.TEST_WORD: with_families(keywords_of_names(set(_NAME.findall(beside_code)))),
        TermKind.FUNCTION_NAME: {plain_name(name) for change in changes for name in change.functions},
        TermKind.FILE_NAME: {path.rpartition("/")[2] for path in commit.paths},
        TermKind.PATH_WORD: {word for path in paths or commit.paths for word in path_words(path)},
        TermKind.TRADED_NAME: {plain_name(name) for change in changes for name in _traded_names(change)},
        TermKind.NUMBER: set(_NUMBER.findall(f"{commit.subject}\n{commit.body}")),
        TermKind.FILE: set(paths),
        TermKind.FUNCTION: {located(change.path, name) for change in changes for name in change.functions},
        TermKind.REMOVED_LINE: {line for change in changes for line in _placed(change.path, change.removed)},
        TermKind.ADDED_LINE: {line for change in changes for line in _placed(change.path, change.added)},
        TermKind.NEARBY_LINE: {line for change in changes for line in _placed(change.path, change.nearby)},
        TermKind.PHRASE: {phrase for string in strings for phrase in phrases(_INTERPOLATION.sub(" ", string))},
    }
    # The lowest hashes are a fair sample of a very large change.
    ids = [sorted(set(_hashes(kind, found)))[:_MAX_TERMS_OF_A_KIND] for kind, found in words.items()]
    terms = np.ones(sum(map(len, ids)), TERM_TYPE)
    terms["term"], terms["field"] = list(chain(*ids)), np.repeat(list(words), list(map(len, ids)))
    return terms


def _placed(path: str, lines: Iterable[str]) -> list[str]:
    return [located(path, line) for line in lines if len(line) >= _SHORTEST_LINE]


def _traded_names(change: FileChange) -> set[str]:
    return set(_NAME.findall("\n".join(change.removed))) ^ set(_NAME.findall("\n".join(change.added)))


def located(path: str, text: str) -> str:
    return f"{path}\n{text}"


def path_words(path: str) -> set[str]:
    """Of the file's name and its folder's."""
    *folders, name = path.split("/")
    return with_families(keywords(" ".join([*folders[1:][-1:], name.partition(".")[0]])))


def subject_words(text: str) -> set[str]:
    """Keywords, and neighbouring words run together, so that "GPT-J" meets "GPTJ" and a phrase outweighs its words."""
    words = _PLAIN_WORD.findall(text.lower())
    pairs = (first + second for first, second in pairwise(words) if keywords(first) and keywords(second))
    return with_families(keywords(f"{text} {' '.join(pairs)}"))


def with_families(words: Iterable[str]) -> set[str]:
    """Adds `internvl` to `internvl2`."""
    found = set(words)
    return found | {family[1] for family in map(_GENERATION.fullmatch, found) if family}


def plain_name(identifier: str) -> str:
    return identifier.lower().strip("_")


def phrases(text: str) -> set[str]:
    """Runs of a few words, by which a message is known again whatever values were filled into it."""
    words = _WORD.findall(text.lower())
    return {" ".join(words[start : start + _PHRASE_WORDS]) for start in range(len(words) - _PHRASE_WORDS + 1)}
