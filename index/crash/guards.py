"""Reads why a `raise` or an `assert` that has no message stopped the program."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from index.code.source import SourceFile
from index.crash.site import CrashSite, Function
from index.search.keywords import keywords
from index.threads.rule_files import Phrases
from signatures.facts import Failure

PHRASES = Phrases(__package__, "guards")
_LONGEST_CONDITION = 200
_LONGEST_NOTE = 400
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_TOOL_COMMENT = re.compile(r"(?:noqa|type:|pylint|pragma|fmt:|yapf|pyright|ruff|mypy)\b")
_SHARED_WORDS = 2
# In statements. The docstring of a longer function is about more than its guard.
_SHORT_FUNCTION = 8


@dataclass(frozen=True, slots=True)
class Guard:
    """A deliberate check, with what the code says about it."""

    asserted: str | None
    """The condition of an `assert`."""
    conditions: tuple[str, ...]
    """For a `raise`, the conditions under which it is reached, outermost first."""
    note: str | None
    """The comment or the sentence of the docstring that explains it."""
    lines: tuple[int, int]


def read_guard(failure: Failure, site: CrashSite) -> Guard | None:
    """None where the error has a message of its own, or where nothing tells the check from a broken invariant."""
    statement = site.statement
    if site.called or failure.message.strip():
        return None
    branches = list(_branches(site))
    conditions: tuple[str, ...]
    if isinstance(statement, ast.Assert) and statement.msg is None:
        asserted, conditions = _as_written(statement.test, site), ()
    elif isinstance(statement, ast.Raise) and _raises_without_message(statement, failure):
        asserted, conditions = None, tuple(condition for _, condition in branches)
    else:
        return None
    tested = asserted or " and ".join(conditions)
    if len(tested) > _LONGEST_CONDITION:
        return None
    # A comment above the `if` is about the guard only if the guard is all that the `if` holds.
    commented: list[ast.stmt] = [statement, *(node for node, _ in branches[-1:] if node.body == [statement])]
    start, note = next(_notes(site, commented, tested), (None, None))
    # Only this error means "unsupported" by itself. With no condition it marks an abstract method.
    is_refusal = bool(conditions) and (failure.type or "").endswith("NotImplementedError")
    if note is None and not is_refusal:
        return None
    first = min(start or statement.lineno, branches[0][0].lineno if conditions else statement.lineno)
    return Guard(asserted, conditions, note, (first, statement.end_lineno or statement.lineno))


def _raises_without_message(statement: ast.Raise, failure: Failure) -> bool:
    raised = statement.exc
    if isinstance(raised, ast.Call) and not raised.args and not raised.keywords:
        raised = raised.func
    name = ast.unparse(raised).rpartition(".")[2] if raised else None
    return statement.cause is None and name == (failure.type or "").rpartition(".")[2]


def _branches(site: CrashSite) -> Iterator[tuple[ast.If, str]]:
    """The `if` statements around the crash in its function, each with what held."""
    inside = list(takewhile(lambda node: not isinstance(node, Function), reversed(site.nesting)))
    for outer, inner in pairwise(reversed(inside)):
        if isinstance(outer, ast.If):
            test = _as_written(outer.test, site)
            yield outer, test if inner in outer.body else f"not ({test})"


def _as_written(node: ast.expr, site: CrashSite) -> str:
    """An expression of several lines may hold comments, so it is printed from its tree."""
    if node.lineno != node.end_lineno:
        return ast.unparse(node)
    return site.source.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()


def _notes(site: CrashSite, commented: list[ast.stmt], tested: str) -> Iterator[tuple[int, str]]:
    """What may explain the guard, best first, each with its first line."""
    words = set(keywords(tested.replace("self.", "")))
    for node in commented:
        start, comment = _comment_on(node, site.source)
        if _explains(comment, words, states_rule=False):
            yield start, comment
    if site.function and len(site.function.body) <= _SHORT_FUNCTION and (docstring := ast.get_docstring(site.function)):
        sentences = _SENTENCE_END.split(" ".join(docstring.partition("\n\n")[0].split()))
        yield from ((site.function.lineno, each) for each in sentences if _explains(each, words, states_rule=True))


def _explains(note: str, tested_words: set[str], *, states_rule: bool) -> bool:
    """A docstring must both state a rule and speak of what is tested. For a comment beside the guard, one will do."""
    if not note or len(note) > _LONGEST_NOTE or PHRASES.says("invariant", note.lower()):
        return False
    signs = PHRASES.says("rule", note.lower()), len(tested_words.intersection(keywords(note))) >= _SHARED_WORDS
    return all(signs) if states_rule else any(signs)


def _comment_on(node: ast.stmt, source: SourceFile) -> tuple[int, str]:
    """The comment lines directly above a statement, and the comment that ends it."""
    first = node.lineno
    while source.line(first - 1).startswith("#"):
        first -= 1
    comments = [source.line(number) for number in range(first, node.lineno)]
    if node.end_lineno and not isinstance(node, ast.If):
        comments.append(source.lines[node.end_lineno - 1].encode()[node.end_col_offset :].decode(errors="ignore"))
    texts = (comment.strip("#; \t") for comment in comments)
    return first, " ".join(text for text in texts if text and not _TOOL_COMMENT.match(text))
