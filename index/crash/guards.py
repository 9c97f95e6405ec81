"""Reads why a `raise` or an assertion that has no message of its own stopped the program."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from index.crash.site import CrashSite
from index.search.keywords import keywords
from index.syntax import SourceFile, Statement
from index.syntax.tokens import split_at
from index.threads.rule_files import Phrases
from signatures.facts import Failure

PHRASES = Phrases(__package__, "guards")
_LONGEST_CONDITION = 200
_LONGEST_NOTE = 400
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_TOOL_COMMENT = re.compile(r"(?:noqa|type:|pylint|pragma|fmt:|yapf|pyright|ruff|mypy|NOLINT)")
_SHARED_WORDS = 2
# In statements. The docstring of a longer function is about more than its guard.
_SHORT_FUNCTION = 8


@dataclass(frozen=True, slots=True)
class Guard:
    """A deliberate check, with what the code says about it."""

    asserted: str | None
    """The condition of an assertion."""
    condition: str | None
    """For a `raise`, the whole condition under which its function reaches it. None where that cannot be written."""
    note: str | None
    """The comment or the sentence of the docstring that explains it."""
    lines: tuple[int, int]
    is_rule: bool
    """Whether it tells the caller what is not allowed, so that they can avoid it."""


def read_guard(failure: Failure, site: CrashSite) -> Guard | None:
    """None where the error has a message of its own, or where nothing tells the check from a broken invariant."""
    statement = site.statement
    if site.called or site.is_relaying or (failure.message.strip() if site.is_python else statement.strings):
        return None
    if statement.kind == "assert":
        asserted, condition = statement.condition, None
    elif site.is_python and _raises_without_message(statement, failure):
        asserted, condition = None, _whole_condition(statement)
    else:
        return None
    tested = asserted or condition or ""
    if len(tested) > _LONGEST_CONDITION:
        return None
    # A comment above the `if` is about the guard only if the guard is all that the `if` holds.
    holder = statement.parent if statement.parent and statement.parent.kind == "if" and not asserted else None
    commented = [statement, *([holder] if holder and holder.children == [statement] else [])]
    start, note = next(_notes(site, commented, tested), (statement.line, None))
    # Only this error means "unsupported" by itself. With no condition it marks an abstract method.
    is_refusal = bool(condition) and (failure.type or "").endswith("NotImplementedError")
    if note is None and not is_refusal:
        return None
    first = min(start, *(branch.statement.line for branch in statement.branches if condition), statement.line)
    # A native assertion is about tensors and buffers, over which a user has no say.
    is_rule = site.is_python and (is_refusal or PHRASES.says("rule", (note or "").lower()))
    return Guard(asserted, condition, note, (first, statement.end_line), is_rule)


def _raises_without_message(statement: Statement, failure: Failure) -> bool:
    raised = "".join(token.text for token in statement.tokens[1:]).removesuffix("()")
    return statement.kind == "raise" and raised.rpartition(".")[2] == (failure.type or "").rpartition(".")[2]


def _whole_condition(statement: Statement) -> str | None:
    """The branches taken and the early exits passed, joined by `and`."""
    nesting, function = statement.nesting, statement.function
    terms: list[tuple[Statement, bool]] = []
    for outer, inner in pairwise(nesting[nesting.index(function) :] if function else nesting):
        if outer.kind not in ("function", "if", "with", "loop"):
            return None
        route = inner.branches
        for earlier in outer.children[: outer.children.index(inner)]:
            if earlier.branches == route and _may_leave(earlier):
                if not _is_early_exit(earlier):
                    return None
                terms.append((earlier, False))
        terms += [(branch.statement, branch.holds) for branch in route[len(outer.branches) :]]
    return " and ".join(_term(*term, is_alone=len(terms) == 1) for term in terms) or None


def _may_leave(statement: Statement) -> bool:
    """Whether it can skip what follows it. A `break` inside a loop of its own cannot."""
    exits = ("return",) if statement.kind == "loop" else ("return", "jump")
    return any(each.kind in exits and each.function is statement.function for each in statement.walk()) and (
        statement.kind != "function"
    )


def _is_early_exit(statement: Statement) -> bool:
    """An `if` with no `else`, whose body always leaves."""
    inner = statement.children
    is_plain = statement.kind == "if" and all(each.branches[-1].holds for each in inner)
    return is_plain and inner[-1].kind in ("return", "jump")


def _term(statement: Statement, holds: bool, *, is_alone: bool) -> str:
    if not holds:
        return f"not {statement.condition}" if len(statement.tested) == 1 else f"not ({statement.condition})"
    binds_loosely = len(split_at(statement.tested, "or", "if", ":=")) > 1
    return f"({statement.condition})" if binds_loosely and not is_alone else str(statement.condition)


def _notes(site: CrashSite, commented: Sequence[Statement], tested: str) -> Iterator[tuple[int, str]]:
    """What may explain the guard, best first, each with its first line."""
    words = set(keywords(tested.replace("self.", "")))
    for statement in commented:
        start, comment = _comment_on(statement, site.source, "#" if site.is_python else "//")
        if _explains(comment, words, states_rule=False):
            yield start, comment
    function = site.statement.function
    if function and site.is_python and len(function.children) <= _SHORT_FUNCTION:
        opening = function.children[0]
        docstring = "".join(opening.strings).strip() if all(token.is_string for token in opening.tokens) else ""
        sentences = _SENTENCE_END.split(" ".join(re.split(r"\n\s*\n", docstring)[0].split()))
        yield from ((function.line, each) for each in sentences if _explains(each, words, states_rule=True))


def _explains(note: str, tested_words: set[str], *, states_rule: bool) -> bool:
    """Whether a note explains the guard.

    A docstring must both state a rule and speak of what is tested. For a comment beside the guard, one will do.
    """
    if not note or len(note) > _LONGEST_NOTE or PHRASES.says("invariant", note.lower()):
        return False
    signs = PHRASES.says("rule", note.lower()), len(tested_words.intersection(keywords(note))) >= _SHARED_WORDS
    return all(signs) if states_rule else any(signs)


def _comment_on(statement: Statement, source: SourceFile, mark: str) -> tuple[int, str]:
    """The comment lines directly above a statement, and the comment that ends it."""
    first = statement.line
    while source.line(first - 1).startswith(mark):
        first -= 1
    comments = [source.line(number) for number in range(first, statement.line)]
    if not statement.children:
        comments.append(source.line(statement.end_line).partition(statement.text.rpartition("\n")[2].strip())[2])
    texts = (comment.strip("#/; \t") for comment in comments)
    return first, " ".join(text for text in texts if text and not _TOOL_COMMENT.match(text))
