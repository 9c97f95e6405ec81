"""Compares the spellings of names."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import takewhile, zip_longest

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SHORTEST_MISSPELT_PART = 4
_ALIKE, _CLOSE = 0.6, 0.86


def letters(name: str) -> str:
    """A name without case or punctuation."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def quoted(word: str) -> list[str]:
    return [f'"{word}"', f"'{word}'"]


def whole_word(word: str) -> re.Pattern[str]:
    following = r"[-\w]" if "-" in word else r"\w"
    return re.compile(rf"(?<!\w){re.escape(word)}(?!{following})")


def are_alike(first: str, second: str) -> bool:
    return SequenceMatcher(None, letters(first), letters(second)).ratio() >= _ALIKE


def meant_by(word: str, known: Iterable[str]) -> str | None:
    """The one known name that differs only in case and punctuation, or else by one slip of the keyboard."""
    others = [each for each in known if each != word]
    found = [each for each in others if letters(each) == letters(word)]
    found = found or [each for each in others if _is_slip(word, each)]
    return found[0] if len(found) == 1 else None


def _is_slip(typed: str, meant: str) -> bool:
    """One letter added, dropped, changed or swapped in a long word. `int3` and `q_proj` are names of their own."""
    start = _common_length(typed, meant)
    end = _common_length(typed[start:][::-1], meant[start:][::-1])
    wrong, right = typed[start : len(typed) - end], meant[start : len(meant) - end]
    is_one_edit = max(len(wrong), len(right)) == 1 or (len(wrong) == 2 and wrong == right[::-1])
    if any(character.isdigit() for character in wrong + right):
        return False
    if not is_one_edit:  # A few slips at one place in a long word. `serialize` and `deserialize` are two words.
        words = [(one, other) for one, other in zip_longest(*map(_PART.findall, (typed, meant))) if one != other]
        one, other = words[0] if len(words) == 1 and all(words[0]) else ("", "")
        return one not in other and other not in one and SequenceMatcher(None, one, other).ratio() >= _CLOSE
    touched = (part for part in _PART.finditer(meant) if part.start() <= start + len(right) and start <= part.end())
    lengths = [len(part[0]) for part in touched if len(wrong) != len(right) or part.end() > start]
    return max(lengths, default=0) >= _SHORTEST_MISSPELT_PART


def _common_length(first: str, second: str) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
