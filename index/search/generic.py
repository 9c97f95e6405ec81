"""Tells the failures that prove nothing alone from those that name one bug."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import cache
from importlib import resources

from index.search.profile import Profile
from index.search.rules import PHRASES, WORDS
from index.store.documents import Document

# One bug is raised from one place, and is reported in a burst until it is fixed.
_MANY_CRASH_SITES = 3
_MANY_REPORTS = 3
_LONG_TIME = timedelta(days=180)
DEEP_STACK = 4
"""So many frames place a failure, however common each of them is."""
_LONG_MESSAGE_WORDS = 10
_PLACEHOLDER = re.compile(r"<\w+>")
_COMPOUND = re.compile(r"[A-Za-z]\w*[_.]\w*[A-Za-z]\w*|\b[a-z]+[A-Z]\w+|\b[A-Z]+[a-z]+[A-Z]\w*")
_IDENTIFIER = re.compile(_COMPOUND.pattern + r"|'\w{3,}'|\"\w{3,}\"")
_BUILT_IN_NAMES = WORDS["built_in_names"]


def matches_any(error: str, patterns: Iterable[str]) -> bool:
    """A pattern is a glob, or a literal to find anywhere in the error."""
    text = error.lower()
    return any(pattern.lower() in text or fnmatchcase(text, pattern.lower()) for pattern in patterns)


def is_generic(profile: Profile, same_error: Sequence[Document], extra_patterns: Iterable[str]) -> bool:
    """`same_error` are the earlier reports with this error."""
    if matches_any(profile.error, (*_built_in(), *extra_patterns)):
        return True
    sites = {document.profile["stack"][-1] for document in same_error if document.profile["stack"]}
    if len(sites) >= _MANY_CRASH_SITES:
        return True
    if any(len(document.profile["stack"]) >= DEEP_STACK for document in same_error):
        return False
    seen = {document.number: document.created_at for document in same_error}.values()
    return len(seen) >= _MANY_REPORTS and max(seen) - min(seen) > _LONG_TIME


def specificity(error: str) -> float:
    """From 0 to 1: how well a message names one problem with no stack to help it."""
    message = _message(error)
    if PHRASES.says("about_the_input", message.lower()):
        return 0.0
    if PHRASES.says("asserted_condition", message.lower()):
        return 1.0
    compounds = {name.lower() for name in _COMPOUND.findall(message)} - _BUILT_IN_NAMES
    is_long = len(re.findall(r"[^\W\d]{2,}", message)) >= _LONG_MESSAGE_WORDS
    return min(1.0, 0.5 * (len(compounds) + is_long))


def names_in(error: str) -> set[str]:
    """The identifiers in a message. Without any, as in "list index out of range", only a stack can place it."""
    return {name.strip("'\"").lower() for name in _IDENTIFIER.findall(_message(error))} - _BUILT_IN_NAMES


def _message(error: str) -> str:
    return _PLACEHOLDER.sub(" ", re.sub(r"^\w+(?:: |$)", "", error))


@cache
def _built_in() -> tuple[str, ...]:
    lines = resources.files(__package__).joinpath("generic_errors.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))
