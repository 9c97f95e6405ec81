"""Reads the tables of names in source code: lists, maps, chains of comparisons, switches and Rust's enums."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from index.syntax import Statement, Syntax, Token
from index.syntax.tokens import CLOSING, OPENING, split_at, until_closed

NAME = re.compile(r"(?=.*[A-Za-z])-{0,2}\w[\w.+:/-]{0,79}", re.ASCII)
"""What a name can look like."""

_COMPARES = re.compile(r"_?str(?:n?(?:case)?|i)cmp|compare|[Ee]qual\w*|eq|eq_ignore_ascii_case|matches")
_ENDS_OPERAND = frozenset(("&&", "||", ",", ";", "=", "?", "if", "elif", "return", "and", "or", "==", "!="))
_PARSED_ENUM = re.compile(r"ValueEnum|ArgEnum|Deserialize|EnumString")
_ENUM_CASE = re.compile(r'(?:rename|serialize)_all\s*=\s*"([\w-]+)"')
_LONGEST_OPERAND = 30


class EntryRole(NamedTuple):
    kind: Literal["compared", "listed", "returned", "enum"]
    variables: frozenset[str] = frozenset()
    """Those that the names are compared with."""


@dataclass(frozen=True, slots=True)
class NameTable:
    path: str
    holder: str
    """The function, or the top-level variable or type."""
    role: EntryRole
    values: frozenset[str]
    optional: frozenset[str] = frozenset()
    """The values that stand under `#if` or `#[cfg]`."""

    @property
    def identity(self) -> tuple[str, EntryRole]:
        """Stays the same when the table grows, or moves to another file."""
        return self.holder, self.role


def tables_of(path: str, statements: Iterable[Statement]) -> list[NameTable]:
    """The tables that these statements' own tokens make."""
    values: defaultdict[tuple[str, EntryRole, int], set[str]] = defaultdict(set)
    optional: set[str] = set()
    for statement in statements:
        entries = list(_entries(statement))
        holder = holder_name(statement) if entries else ""
        for role, value in entries:
            values[holder, role, statement.line if role.kind == "listed" else 0].add(value)
        if entries and (any(each.kind == "directive" for each in statement.nesting) or "#if" in statement.text):
            optional.update(value for _, value in entries)
    return [
        NameTable(path, holder, role, frozenset(names), frozenset(names & optional))
        for (holder, role, _), names in values.items()
    ]


def tables_around(path: str, syntax: Syntax, lines: Iterable[int]) -> list[NameTable]:
    """The tables of the functions and top-level statements that hold these lines."""
    holders = dict.fromkeys(_holder(found) for line in lines if (found := syntax.statement_at(line)))
    return [table for holder in holders for table in tables_in(path, syntax, holder)]


def tables_in(path: str, syntax: Syntax, holder: Statement) -> list[NameTable]:
    if syntax.language == "rust" and holder.kind == "class" and any(each.sign == "enum" for each in holder.tokens[:6]):
        return list(_enum(path, syntax, holder))
    return tables_of(path, holder.walk())


def holder_name(statement: Statement) -> str:
    holder = _holder(statement)
    if holder.names:
        return holder.names[-1]
    end = next((at for at, token in enumerate(holder.tokens) if token.sign in ("=", "{")), 0)
    head = holder.tokens[:end]
    typed = next((at for at, token in enumerate(head) if token.sign in (":", "[") and at), end)
    return next((token.text for token in reversed(head[:typed]) if token.kind == "name"), "")


def _holder(statement: Statement) -> Statement:
    outer = (each for each in statement.nesting if each.kind not in ("namespace", "directive", "class"))
    return statement.function or next(outer, statement)


def _entries(statement: Statement) -> Iterator[tuple[EntryRole, str]]:
    tokens = statement.tokens
    labels_end = next((at for at, token in enumerate(tokens) if token.sign in ("=>", ":", "if")), 0)
    openings: list[int] = []
    for at, token in enumerate(tokens):
        if token.sign in OPENING:
            openings.append(at)
        elif token.sign in CLOSING:
            del openings[-1:]
        elif token.kind == "string" and NAME.fullmatch(token.text):
            if statement.kind == "case" and statement.parent and at < labels_end and statement.parent.tested:
                yield EntryRole("compared", variables_in(statement.parent.tested)), token.text
            elif role := _role(tokens, at, openings):
                yield role, token.text


def _role(tokens: Sequence[Token], at: int, openings: list[int]) -> EntryRole | None:
    before, after = tokens[at - 1].sign if at else "", tokens[at + 1].sign if at + 1 < len(tokens) else ""
    if before in ("==", "!="):
        return EntryRole("compared", variables_in(_operand_before(tokens[max(at - _LONGEST_OPERAND, 0) : at - 1])))
    if after in ("==", "!="):
        return EntryRole("compared", variables_in(_operand(tokens[at + 2 : at + _LONGEST_OPERAND], CLOSING)))
    if before in ("return", "=>") or not openings:
        return EntryRole("returned") if before in ("return", "=>") else None
    start = openings[-1]
    head = [token for token in tokens[max(start - _LONGEST_OPERAND, 0) : start] if token.sign != "!"]
    if head and head[-1].sign in ("in", "not in"):
        return EntryRole("compared", variables_in(_operand_before(head[:-1])))
    is_call = tokens[start].sign == "(" and bool(head) and head[-1].kind == "name"
    if is_call and _COMPARES.fullmatch(head[-1].text):
        receiver = _operand_before(head[:-1])
        return EntryRole("compared", variables_in(receiver[:-1]) | variables_in(until_closed(tokens, start + 1)))
    is_in_collection = any(tokens[each].sign in "[{" for each in openings) or not is_call
    return EntryRole("listed") if is_in_collection and before != ":" else None


def _operand_before(tokens: Sequence[Token]) -> list[Token]:
    return _operand(tokens[::-1], OPENING)[::-1]


def _operand(tokens: Sequence[Token], ending: frozenset[str]) -> list[Token]:
    """The tokens up to the end of an operand, read in either direction."""
    depth = 0
    for at, token in enumerate(tokens):
        if token.sign in OPENING | CLOSING:
            depth += -1 if token.sign in ending else 1
        if depth < 0 or (depth == 0 and token.sign in _ENDS_OPERAND):
            return list(tokens[:at])
    return list(tokens)


def variables_in(tokens: Sequence[Token]) -> frozenset[str]:
    """The variables that an expression reads, each by its last part: `type` for `params.type.c_str()`."""
    signs = [*(token.sign for token in tokens), "", "", ""]
    return frozenset(
        token.text
        for at, token in enumerate(tokens)
        if token.kind == "name"
        and signs[at + 1] not in ("(", "::", "!")
        and (signs[at + 1] not in (".", "->") or signs[at + 3] == "(")
    )


def _enum(path: str, syntax: Syntax, enum: Statement) -> Iterator[NameTable]:
    """The spellings that clap, serde or strum derive from an enum's variants."""
    above = "\n".join(syntax.source.lines[max(enum.line - 12, 0) : enum.line - 1])
    attributes = re.split(r"\n\s*\n|\n\}", above)[-1]
    if not _PARSED_ENUM.search(attributes):
        return
    stated = _ENUM_CASE.search(attributes)
    case = stated[1] if stated else "kebab-case" if "ValueEnum" in attributes else ""
    start = next((at for at, token in enumerate(enum.tokens) if token.sign == "{"), 0)
    values: set[str] = set()
    optional: set[str] = set()
    for variant in split_at(until_closed(enum.tokens, start + 1), ","):
        name = next(
            (at for at, _ in enumerate(variant) if variant[at].kind == "name" and _is_outside(variant, at)), None
        )
        if name is None:
            continue
        keys = {token.text for token in variant[:name] if token.kind == "name"}
        is_named = not keys.isdisjoint(("rename", "name", "serialize", "alias", "aliases"))
        spellings = {token.text for token in variant[:name] if is_named and token.is_string}
        spellings |= {_in_case(variant[name].text, case)} if keys.isdisjoint(("rename", "name", "serialize")) else set()
        values |= spellings
        optional |= spellings if "cfg" in keys else set()
    yield NameTable(path, holder_name(enum), EntryRole("enum"), frozenset(values), frozenset(optional))


def _is_outside(tokens: Sequence[Token], at: int) -> bool:
    return sum((token.sign in OPENING) - (token.sign in CLOSING) for token in tokens[:at]) == 0


def _in_case(variant: str, case: str) -> str:
    joiner = "-" if "kebab" in case.lower() else "_" if "snake" in case.lower() else ""
    joined = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", joiner, variant)
    return joined.upper() if case.isupper() else joined.lower() if case.islower() else joined
