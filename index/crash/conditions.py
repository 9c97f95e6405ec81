"""Compares what two versions of a check let through."""

import operator
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from index.syntax import Statement, Token
from index.syntax.tokens import split_at, until_closed

Comparison = Literal["same", "looser", "different"]

_AND, _OR = ("&&", "and"), ("||", "or")
_BOUNDS = {"<": operator.gt, "<=": operator.gt, ">": operator.lt, ">=": operator.lt}
"""For `x < limit` and the like: how a new limit compares with the old one where it lets more through."""
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_LOGIC = frozenset([*_AND, *_OR, *_OPPOSITES, "!", "not", "in", "is", "not in", "is not"])
_NUMBER = re.compile(r"(\d+(?:\.\d+)?)[uUlLf]*")


class Check(NamedTuple):
    """The condition of an assertion, or of the `if` that leads straight to an error."""

    tokens: Sequence[Token]
    passes: bool
    """Whether the program goes on where the condition is true."""

    @property
    def names(self) -> set[str]:
        return {token.text for token in self.tokens if token.kind == "name"} - {"self"}


def check_of(statement: Statement) -> Check | None:
    """None for an error that no single condition leads to, such as the last `else` of a list of known kinds."""
    if statement.kind == "assert":
        is_refusal = any(re.search(r"_IF$", name) for name in statement.calls[:1])
        return Check(split_at(statement.tested, ",")[0], not is_refusal)
    branch = next(reversed(statement.branches), None)
    is_direct = branch and branch.holds and branch.statement is statement.parent
    return Check(branch.statement.tested, False) if branch and is_direct else None


def compare(old: Check, new: Check) -> Comparison:
    """Conditions that differ only in their names are the same: that is a renaming, or a value that was hoisted."""
    if old.passes != new.passes:
        return "different"
    if _texts(old.tokens) == _texts(new.tokens):
        return "same"
    if _implies(old.tokens, new.tokens) if old.passes else _implies(new.tokens, old.tokens):
        return "looser"
    return "same" if _skeleton(old.tokens) == _skeleton(new.tokens) else "different"


def upper_limits(check: Check) -> list[tuple[Sequence[Token], Token]]:
    """Each `value <= limit` that the check requires, where the limit is one name or number."""
    signs = ("<", "<=") if check.passes else (">", ">=")
    parts = split_at(_bare(check.tokens), *(_AND if check.passes else _OR))
    return [(part[:-2], part[-1]) for part in map(_bare, parts) if len(part) > 2 and part[-2].sign in signs]


def number_of(token: Token) -> float | None:
    found = _NUMBER.fullmatch(token.sign.replace("_", ""))
    return float(found[1]) if found else None


def _implies(given: Sequence[Token], wanted: Sequence[Token], depth: int = 0) -> bool:
    """Whether `wanted` is true wherever `given` is, as far as their form shows."""
    given, wanted = _bare(given), _bare(wanted)
    if _texts(given) == _texts(wanted):
        return True
    if depth > 4:
        return False
    if len(parts := split_at(given, *_OR)) > 1:
        return all(_implies(part, wanted, depth + 1) for part in parts)
    if len(parts := split_at(wanted, *_OR)) > 1:
        return any(_implies(given, part, depth + 1) for part in parts)
    if len(parts := split_at(wanted, *_AND)) > 1:
        return all(_implies(given, part, depth + 1) for part in parts)
    if len(parts := split_at(given, *_AND)) > 1:
        return any(_implies(part, wanted, depth + 1) for part in parts)
    return _has_wider_bound(given, wanted)


def _has_wider_bound(given: Sequence[Token], wanted: Sequence[Token]) -> bool:
    if len(given) < 3 or _texts(given[:-1]) != _texts(wanted[:-1]) or given[-2].sign not in _BOUNDS:
        return False
    old, new = number_of(given[-1]), number_of(wanted[-1])
    return old is not None and new is not None and _BOUNDS[given[-2].sign](new, old)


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
