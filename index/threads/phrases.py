"""Applies the phrase rules in `phrases.toml`, forgiving typos in the words that matter."""

import difflib
import re
import tomllib
from functools import cache, lru_cache
from importlib import resources

SUBJECT = "§"
OTHER = "¤"
# No phrase is longer; a longer "sentence" is a pasted log line.
MAX_SENTENCE = 600
_LONG_WORDS = ("resolved", "resolves", "addressed", "duplicate", "duplicated", "workaround", "implemented")
_NOT_TYPOS = re.compile(
    r"resolv(?:e|er|ing)|revolve[sd]|address(?:es|ing)?|duplicat(?:es|ing|ion)|implement\w*|workarounds"
)
_WORD = re.compile(r"[a-z']{4,14}")


def says(kind: str, sentence: str) -> bool:
    """`sentence` must have been through `normalised`."""
    return _rules()[0][kind].search(sentence) is not None


def normalised(sentence: str) -> str:
    text = " ".join(re.sub(r"[*_`]", "", sentence[:MAX_SENTENCE]).lower().replace("’", "'").split())
    return _WORD.sub(lambda word: _spelled_right(word[0]), text)


@lru_cache(maxsize=20_000)
def _spelled_right(word: str) -> str:
    if correction := _rules()[1].get(word):
        return correction
    if len(word) < 7 or _NOT_TYPOS.fullmatch(word):
        return word
    alike = [known for known in _LONG_WORDS if known[0] == word[0] and abs(len(known) - len(word)) <= 1]
    return next(iter(difflib.get_close_matches(word, alike, n=1, cutoff=0.87)), word)


@cache
def _rules() -> tuple[dict[str, re.Pattern[str]], dict[str, str]]:
    rules = tomllib.loads(resources.files(__package__).joinpath("phrases.toml").read_text("utf-8"))
    patterns = {
        # ASCII word boundaries: Chinese runs straight into the English words inside it.
        kind: re.compile("|".join(f"(?:{phrase})" for phrase in phrases), re.ASCII)
        for kind, phrases in rules["phrases"].items()
    }
    return patterns, {typo: word for word, typos in rules["typos"].items() for typo in typos}
