"""Reads a command's arguments into validated values, which are safe to repeat in a reply."""

import re
from typing import Literal

from packaging.utils import canonicalize_name

from index.code.versions import read_label

Kind = Literal["issue", "change", "fix", "build", "end", "days"]
"""A `change` is a pull request or a commit, a `build` is a version or a commit, and a `fix` is any of the three.
The `end` of a range is a build, or the newest commit."""
NEWEST = "head"
NAMES_OF_NEWEST = ("main", "master", "head", "latest", "nightly")

# Seven digits or more are a commit, or a nightly's date.
_NUMBER = re.compile(r"(?:#|gh-)([1-9]\d{0,8})|([1-9]\d{0,5})", re.ASCII)
_QUALIFIED = re.compile(r"([\w.-]+/[\w.-]+)#([1-9]\d{0,8})", re.ASCII)
_URL = re.compile(
    r"https?://[^/]+/([\w.-]+/[\w.-]+)/"
    r"(?:(?:issues|pull)/([1-9]\d{0,8})|commits?/([0-9a-f]{7,64})|releases/tag/([^/?#]+))(?:[/?#].*)?",
    re.ASCII,
)


class OtherRepository(ValueError):
    """A reference to somewhere else."""


def read_argument(word: str, kind: Kind, repository: str) -> str:
    """`#123`, a commit or a version, spelled as corrections store them. Raises ValueError.

    Only a `fix` may be another project's or another package's.
    """
    word = word.lower()
    if kind == "days":
        return _days(word)
    if kind == "end":
        return NEWEST if word in NAMES_OF_NEWEST else read_argument(word, "build", repository)
    if elsewhere := _URL.fullmatch(word) or _QUALIFIED.fullmatch(word):
        if elsewhere[1] != repository.lower():
            if kind != "fix" or not (elsewhere[2] or elsewhere[3]):
                raise OtherRepository
            return f"{elsewhere[1]}#{elsewhere[2]}" if elsewhere[2] else f"{elsewhere[1]}@{elsewhere[3]}"
        word = f"#{elsewhere[2]}" if elsewhere[2] else elsewhere[3] or elsewhere[4]
    if kind != "build" and (number := _NUMBER.fullmatch(word)):
        return f"#{number[1] or number[2]}"
    package, _, version = word.replace(">=", "==").rpartition("==")
    label = read_label(version)
    if label is None or kind == "issue" or (kind == "change" and label.version is not None):
        raise ValueError
    if package and kind == "fix" and label.version is not None:
        return f"{canonicalize_name(package, validate=True)}=={label.text}"
    return label.text


def number_in(argument: str) -> int | None:
    return int(argument[1:]) if argument.startswith("#") else None


def _days(word: str) -> str:
    span = re.fullmatch(r"(\d{1,3})(d|w)?", word, re.ASCII)
    if span is None:
        raise ValueError
    return str(int(span[1]) * (7 if span[2] == "w" else 1))
