"""Splits text into keywords: identifiers whole and in parts, English by stem, Chinese by pairs of characters."""

import re
import threading
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import Stemmer

from index.threads.rule_files import Phrases, read_rule_file

PHRASES = Phrases(__package__)
WORDS = {name: frozenset[str](words) for name, words in read_rule_file(__package__, "words").items()}

_TOKEN = re.compile(r"[A-Za-z0-9_]{1,80}(?:(?:\.|-|::)[A-Za-z0-9_]{1,80}){0,8}|[\u3400-\u9fff]{1,200}")
_JOINTS = re.compile(r"\.|-|::")
_WORD_PARTS = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
_VERSION = re.compile(r"v?(\d+\.\d+)(?:\.\w+)*")
_NOISE = re.compile(r"0x[0-9a-f]+|\d{1,2}|(?=.*\d)[0-9a-f-]{16,}|.")
_STOP_WORDS = WORDS["stop_words"]
_stemmers = threading.local()


def keywords(text: str) -> list[str]:
    return [word for token in _TOKEN.findall(text) for word in _expand(token)]


def keywords_of_names(identifiers: Iterable[str]) -> set[str]:
    return set(chain.from_iterable(map(_expand, identifiers)))


@lru_cache(maxsize=100_000)
def _expand(token: str) -> tuple[str, ...]:
    if not token.isascii():
        return tuple(token[start : start + 2] for start in range(max(1, len(token) - 1)))
    whole = token.lower()
    if version := _VERSION.fullmatch(whole):
        return tuple(dict.fromkeys((whole.removeprefix("v"), version[1])))
    if _NOISE.fullmatch(whole):
        return ()
    names = _JOINTS.split(token)
    parts = [part for name in names for part in _WORD_PARTS.findall(name)]
    words = dict.fromkeys(word.lower().strip("_") for word in (token, *names, *parts))
    return tuple(
        dict.fromkeys(_stem(word) for word in words if word and word not in _STOP_WORDS and not _NOISE.fullmatch(word))
    )


def _stem(word: str) -> str:
    if not word.isalpha():
        return word
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")  # not safe to share between threads
    return str(_stemmers.english.stemWord(word))
