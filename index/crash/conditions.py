"""Compares what two versions of a check let through."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Literal, NamedTuple

from index.syntax import Statement, Token
from index.syntax.tokens import split_at, until_closed

Comparison = Literal["same", "looser", "stricter", "different"]
Cases = defaultdict[str, set[float]]

_AND, _OR = ("&&", "and"), ("||", "or")
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_OPPOSITES = {"!=": "==", ">=": "<", ">": "<="}
_LOGIC = frozenset([*_AND, *_OR, *_COMPARISONS, "!", "not", "in", "is", "not in", "is not"])
_MOST_TOKENS = 200
_MOST_CASES = 4096
_NUMBER = re.compile(r"(\d+(?:\.\d+)?)[uUlLf]*")


class CheckedCondition(NamedTuple):
    """The condition of an assertion, or of the `if` that leads straight to an error."""

    tokens: Sequence[Token]
    passes: bool
    """Whether the program goes on where the condition is true."""

    @property
    def names(self) -> set[str]:
        return {token.text for token in self.tokens if token.kind == "name"} - {"self"}


def check_of(statement: Statement) -> CheckedCondition | None:
    """None for an error that no single condition leads to, such as the last `else` of a list of known kinds."""
    if statement.kind == "assert":
        is_refusal = any(re.search(r"_IF$", name) for name in statement.calls[:1])
        return CheckedCondition(split_at(statement.tested, ",")[0], not is_refusal)
    branch = next(reversed(statement.branches), None)
    is_direct = branch and branch.holds and branch.statement is statement.parent
    return CheckedCondition(branch.statement.tested, False) if branch and is_direct else None


def compare(old: CheckedCondition, new: CheckedCondition) -> Comparison:
    """Tries both on every case that tells them apart.

    Conditions that differ only in their names are the same: that is a renaming, or a value that was hoisted.
    """
    if max(len(old.tokens), len(new.tokens)) > _MOST_TOKENS:
        return "different"
    cases: Cases = defaultdict(set)
    was, now = _as_function(old.tokens, cases), _as_function(new.tokens, cases)
    if prod(map(len, cases.values())) <= _MOST_CASES:
        settings = (dict(zip(cases, values, strict=True)) for values in product(*cases.values()))
        outcomes = {(was(values) == old.passes, now(values) == new.passes) for values in settings}
        is_looser, is_stricter = (False, True) in outcomes, (True, False) in outcomes
        if not (is_looser and is_stricter):
            return "looser" if is_looser else "stricter" if is_stricter else "same"
    return "same" if old.passes == new.passes and _skeleton(old.tokens) == _skeleton(new.tokens) else "different"


def upper_limits(check: CheckedCondition) -> list[tuple[Sequence[Token], Token]]:
    """Each `value <= limit` that the check requires, where the limit is one name or number."""
    signs = ("<", "<=") if check.passes else (">", ">=")
    parts = split_at(_bare(check.tokens), *(_AND if check.passes else _OR))
    return [(part[:-2], part[-1]) for part in map(_bare, parts) if len(part) > 2 and part[-2].sign in signs]


def number_of(token: Token) -> float | None:
    found = _NUMBER.fullmatch(token.sign.replace("_", ""))
    return float(found[1]) if found else None


def _as_function(tokens: Sequence[Token], cases: Cases) -> Callable[[Mapping[str, float]], bool]:
    """A condition as a function of its unknowns. Their values that are worth trying are added to `cases`."""
    tokens = _bare(tokens)
    signs = [token.sign for token in tokens]
    is_plain = len(split_at(tokens, "?", "if")) == 1
    for separators, combine in ((_OR, any), (_AND, all)):
        if is_plain and len(parts := split_at(tokens, *separators)) > 1:
            terms = [_as_function(part, cases) for part in parts]
            return lambda values: combine(term(values) for term in terms)
    sides = split_at(tokens, *_COMPARISONS) if is_plain else []
    if is_plain and (signs[:1] == ["not"] or (signs[:1] == ["!"] and len(sides) == 1)):
        negated = _as_function(tokens[1:], cases)
        return lambda values: not negated(values)
    words = _texts(tokens)
    sign = signs[len(sides[0])] if len(sides) == 2 else ""
    if sign and len(sides[1]) == 1 and (limit := number_of(tokens[-1])) is not None:
        value, step = " ".join(words[:-2]), 1 if limit.is_integer() else 1e-9
        cases[value] |= {limit - step, limit, limit + step}
        return lambda values: _COMPARISONS[sign](values[value], limit)
    if sign in _OPPOSITES:
        words[len(sides[0])] = _OPPOSITES[sign]
    unknown = " ".join(words)
    cases[unknown] |= {0, 1}
    return lambda values: bool(values[unknown]) != (sign in _OPPOSITES)


def _bare(tokens: Sequence[Token]) -> Sequence[Token]:
    """Without brackets around the whole."""
    while tokens and tokens[0].sign == "(" and len(until_closed(tokens, 1)) == len(tokens) - 2:
        tokens = tokens[1:-1]
    return tokens


def _texts(tokens: Sequence[Token]) -> list[str]:
    return [token.text for token in tokens]


def _skeleton(tokens: Sequence[Token]) -> list[str]:
    """The logic and the constants. Angle brackets may be those of a cast, so `<` and `>` do not count."""
    kept = (token for token in tokens if token.is_string or token.sign in _LOGIC or number_of(token) is not None)
    return [token.text for token in kept if token.sign not in ("<", ">")]
