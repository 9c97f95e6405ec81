"""Tells the failures that prove nothing alone from those that name one bug."""

import re
from collections.abc import Collection, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from importlib import resources

from index.search.keywords import PHRASES, WORDS, keywords
from index.threads.resolution import Resolution
from signatures.facts import Failure

# One bug is raised from one place.
_MANY_CRASH_SITES = 3
# A message with this many uncommon words is fully specific. An identifier counts as two.
_SPECIFIC_WORDS = 6
# Two answers agree where they share this part of the shorter one's words.
_AGREEMENT = 0.4
_PLACEHOLDER = re.compile(r"<\w+>")
_IDENTIFIER = re.compile(r"[A-Za-z]\w*[_.]\w*[A-Za-z]\w*|\b[a-z]+[A-Z]\w+|\b[A-Z]+[a-z]+[A-Z]\w*|'\w{3,}'|\"\w{3,}\"")
_FAILED_LOAD = re.compile(r"Warning: (?:Cannot|Could not|Failed to|Unable to) (?:load|import) (.{10,400})")
_MISSING = re.compile(r"import|no module|no attribute|not (?:defined|found|installed|available|registered)", re.I)
_PLACE = re.compile(r"(?<!\S)\S+\.\w{1,3}:<n>")
_PATH = re.compile(r"\S*[/\\]\S*")
_LONGEST_MESSAGE = 1000
_BUILT_IN_NAMES = WORDS["built_in_names"]
_STOCK_WORDS = frozenset(keywords(" ".join(WORDS["stock_error_words"] | _BUILT_IN_NAMES)))


def matches_any(error: str, patterns: Iterable[str]) -> bool:
    """A pattern is a glob, or a literal to find anywhere in the error."""
    text = error.lower()
    return any(pattern.lower() in text or fnmatchcase(text, pattern.lower()) for pattern in patterns)


def is_listed_generic(error: str, extra_patterns: Iterable[str]) -> bool:
    """Whether `generic_errors.txt` or the repository's settings list the error."""
    return matches_any(error, (*_built_in(), *extra_patterns))


def is_raised_all_over(stacks: Iterable[Sequence[str]]) -> bool:
    """Whether the stacks of one error's earlier reports end in so many places that it must have many causes."""
    return len({stack[-1] for stack in stacks if stack}) >= _MANY_CRASH_SITES


def has_several_endings(error: str, endings: Collection[Resolution]) -> bool:
    """Whether the reports of an error were ended by different changes, or by different answers, and none prevails."""
    threads = {ending.number: ending for ending in endings}.values()
    changes = [_changes(ending) for ending in threads if ending.ending == "fixed"]
    own_words = set(keywords(error))
    answers = [ending.advice.words for ending in threads if ending.advice and ending.ending != "fixed"]
    return _disagree(changes) or _disagree([set(keywords(answer)) - own_words for answer in answers])


def _changes(ending: Resolution) -> set[str]:
    return {str(change) for named in ending.fixes for change in (*named.fix.pulls, *named.fix.commits)}


def _disagree(endings: Sequence[set[str]]) -> bool:
    """Whether no ending agrees with more than half of them."""
    known = [ending for ending in endings if ending]
    support = (sum(len(one & other) >= _AGREEMENT * min(len(one), len(other)) for other in known) for one in known)
    return bool(known) and all(2 * count <= len(known) for count in support)


@lru_cache(maxsize=1024)
def specificity(error: str) -> float:
    """From 0 to 1: how well a message names one problem with no stack to help it."""
    error = _PLACE.sub("", error)
    message = _message(error)
    if PHRASES.says("about_the_input", message.lower()):
        return 0.0
    if asserts_condition(error):
        return 1.0
    names = [name for name in names_in(error) if set(keywords(name)) - _STOCK_WORDS]
    words = {word for word in keywords(_IDENTIFIER.sub(" ", message)) if word.isalpha()} - _STOCK_WORDS
    return min(1.0, (2 * len(names) + len(words)) / _SPECIFIC_WORDS)


def is_about_the_input(failure: Failure | None) -> bool:
    """Whether any line of the message speaks of shapes or sizes, which differ with each person's model and data."""
    return failure is not None and PHRASES.says("about_the_input", failure.message[:_LONGEST_MESSAGE].lower())


def is_about_the_wording(title: str) -> bool:
    """Whether a report asks for a better message, so that its author knows the error's cause."""
    return PHRASES.says("about_the_wording", title[:_LONGEST_MESSAGE].lower())


def error_behind(failure: Failure, log: str) -> str | None:
    """The error that a package turned into a warning, before the import of a name from it failed."""
    warnings = _FAILED_LOAD.findall(log) if "cannot import name" in failure.message else []
    module = re.match(r"\w+", warnings[-1]) if warnings else None
    shown = [failure.message, *(frame.path for frame in failure.frames[-1:])]
    return f"ImportError: {warnings[-1]}" if module and any(module[0] in text for text in shown) else None


def hidden_cause(failure: Failure | None, log: str) -> frozenset[str] | None:
    """The words of the last warning that says why something could not be loaded. The error itself comes later.

    Such warnings are common in programs that work, and explain only an error about something that is missing.
    """
    is_missing = failure is not None and _MISSING.search(f"{failure.type} {failure.message[:_LONGEST_MESSAGE]}")
    warnings = _FAILED_LOAD.findall(log) if is_missing else []
    return frozenset(filter(str.isalpha, keywords(_PATH.sub(" ", warnings[-1])))) if warnings else None


def asserts_condition(error: str) -> bool:
    """Whether the message quotes the condition of a failed assertion, which places it as a stack would."""
    return PHRASES.says("asserted_condition", _message(error).lower())


def names_in(error: str) -> set[str]:
    """The identifiers in a message. Without any, as in "list index out of range", only a stack can place it."""
    return {name.strip("'\"").lower() for name in _IDENTIFIER.findall(_message(error))} - _BUILT_IN_NAMES


def _message(error: str) -> str:
    return _PLACEHOLDER.sub(" ", re.sub(r"^\w+(?:: |$)", "", error))


@cache
def _built_in() -> tuple[str, ...]:
    lines = resources.files(__package__).joinpath("generic_errors.txt").read_text("utf-8").splitlines()
    return tuple(line for line in lines if line and not line.startswith("#"))
