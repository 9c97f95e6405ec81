"""Tells the failures that prove nothing alone from those that name one bug."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from fnmatch import fnmatchcase
from functools import cache
from importlib import resources

from index.search.profile import Profile
from index.store.documents import Document

# One bug is raised from one place, and is reported in a burst until it is fixed.
_MANY_CRASH_SITES = 3
_MANY_REPORTS = 4
_LONG_TIME = timedelta(days=365)
_PLACEHOLDER = re.compile(r"<\w+>")
_IDENTIFIER = re.compile(r"[A-Za-z]\w*[_.]\w*[A-Za-z]\w*|\b[a-z]+[A-Z]\w+|\b[A-Z]+[a-z]+[A-Z]\w*|'\w{3,}'|\"\w{3,}\"")
_BUILT_IN_NAMES = {"nonetype", "str", "int", "list", "dict", "tuple", "float", "bool", "tensor", "bytes", "function"}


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
    opened = [document.created_at for document in same_error if not document.comment_id]
    return len(opened) >= _MANY_REPORTS and max(opened) - min(opened) > _LONG_TIME


def names_in(error: str) -> set[str]:
    """The identifiers in a message. Without any, as in "list index out of range", only a stack can place it."""
    message = _PLACEHOLDER.sub(" ", re.sub(r"^\w+(?:: |$)", "", error))
    return {name.strip("'\"").lower() for name in _IDENTIFIER.findall(message)} - _BUILT_IN_NAMES


@cache
def _built_in() -> tuple[str, ...]:
    lines = resources.files(__package__).joinpath("generic_errors.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))
