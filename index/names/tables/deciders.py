"""Follows a refusal back to the table that decided it: through its condition, variables and calls."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from index.code.printed import Printer
from index.code.trees import Tree
from index.names.tables.entries import NameTable, holder_name, tables_in, tables_of, variables_in
from index.syntax import Placeholder, Statement, Syntax, language_of, read_syntax
from index.syntax.tokens import split_at, until_closed

_MOST_STEPS = 6
_MOST_LOOKUPS = 80
_MOST_DEFINING_FILES = 3
_MOST_FILES_READ = 100
_FEWEST_VALUES = 2
_LOOKS_UP = re.compile(r"(?i)find|at|count|contains\w*|get|c?begin|iter|keys|items|index\w*|from_str|try_from")
_INCLUDE = re.compile(r"#\s*include.*|include\w*!|\*\*\w+")
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*_[A-Z0-9_]+|k[A-Z]\w+")
_CHANGES_CASE = re.compile(r"(?i)lower|upper|casecmp|stricmp|fold|ignore_ascii_case")


@dataclass(slots=True)
class DecidingTables:
    tables: list[NameTable] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)
    """What the name is passed to on the way, and the files that the tables include. Each may accept further names."""

    @property
    def ignores_case(self) -> bool:
        return any(map(_CHANGES_CASE.search, self.calls))


class _Trail(NamedTuple):
    """The statements of one function that handle the name, and the variables that hold it."""

    path: str
    function: Statement | None
    statements: list[Statement]
    variables: set[str]


def decision_behind(
    printer: Printer, placeholder: Placeholder, tree: Tree, within: Callable[[str], bool]
) -> DecidingTables:
    """The nearest tables that the printed value was looked up in. It has none where the trail is lost."""
    decision, finder = DecidingTables(), _Finder(tree, within)
    first = _trail_to(printer, placeholder)
    # A look-up that fails often returns a constant, for which the refusal then tests.
    returning = (found for name in _compared_constants(first.statements[0]) for found in finder.returning(name))
    trails, further = [first], [_trail_in(path, function) for path, _, function in returning]
    for _ in range(_MOST_STEPS):
        for trail in trails:
            decision.calls |= {call for each in trail.statements for call in each.calls}
            decision.tables += _own_tables(trail) or list(_outer_tables(trail, finder, decision))
        if decision.tables:
            break
        called = [
            _trail_in(path, definition, position)
            for trail in trails
            for name, position in _callees(trail)
            for path, _, definition in finder.defining(name, trail.path)
            if definition.kind == "function"
        ]
        trails, further = further + called, []
    return decision


def _own_tables(trail: _Trail) -> list[NameTable]:
    """The comparisons on a trail, or else its lists. Lists beside comparisons hold what each name stands for."""
    containers = {name for each in trail.statements for name in _containers(each)}
    filling = [each for each in trail.function.walk() if _assigned(each) & containers] if trail.function else []
    compared = [table for table in tables_of(trail.path, trail.statements) if table.role.variables & trail.variables]
    listing = [*filling, *(each for each in trail.statements if each.kind == "loop")]
    listed = [table for table in tables_of(trail.path, listing) if table.role.kind == "listed"]
    return _sizeable(compared) or _sizeable(listed)


def _outer_tables(trail: _Trail, finder: "_Finder", decision: DecidingTables) -> Iterator[NameTable]:
    """The tables among the variables and types that the name is looked up in."""
    names = [name for each in trail.statements for name in _containers(each)]
    if trail.function and "Self" in names:
        names += trail.function.scope[:-1]
    for name in dict.fromkeys(names):
        for path, syntax, definition in finder.defining(name, trail.path):
            if definition.kind != "function":
                decision.calls |= {*definition.calls, *_INCLUDE.findall(definition.text)}
                yield from _sizeable(tables_in(path, syntax, definition))


def _sizeable(tables: list[NameTable]) -> list[NameTable]:
    """The tables with enough values, not counting flags."""
    return [table for table in tables if sum(not value.startswith("-") for value in table.values) >= _FEWEST_VALUES]


def _trail_to(printer: Printer, placeholder: Placeholder) -> _Trail:
    """The tests that lead to a refusal, and what set their variables, nearest first."""
    refusal, parent = printer.statement, printer.statement.parent
    case = next((each for each in (refusal, parent) if each and each.kind == "case"), None)
    found = [refusal]
    if case and case.parent:
        found = [case.parent, *case.parent.children]
    elif refusal.branches and parent and parent.kind == "if":
        nearest, *outer = reversed(refusal.branches)
        found = [nearest.statement, *(each.statement for each in takewhile(lambda each: not each.holds, outer))]
    printed = set(placeholder.identifiers) & variables_in(refusal.tokens)
    tested = variables_in(found[0].tested)
    variables = printed if printed & tested else printed | tested
    unset = set(variables)
    for each in _before(refusal):
        assigned = {name for one in each.walk() for name in _assigned(one)} & unset
        inside = each.walk() if each.kind == "loop" else [each]
        is_test = each.kind in ("if", "loop", "switch") and any(unset & variables_in(one.tested) for one in inside)
        if (is_test and not printed & tested) or (assigned and each.kind != "function"):
            found += [one for one in each.walk() if one is each or one.kind == "case" or unset & set(one.identifiers)]
        if assigned and each.kind == "other":
            variables |= variables_in(each.tokens)
            unset = (unset - assigned) | (variables_in(each.tokens) - assigned)
    return _Trail(printer.path, refusal.function, list(dict.fromkeys(found)), variables)


def _before(statement: Statement) -> Iterator[Statement]:
    """The statements that run before one in its function or closure, last first."""
    for inner, outer in pairwise(reversed(statement.nesting)):
        earlier = outer.children[: outer.children.index(inner)] if outer.kind not in ("switch", "class") else []
        yield from (each for each in reversed(earlier) if each.branches == inner.branches)
        if outer.kind in ("function", "other"):
            return


def _trail_in(path: str, function: Statement, position: int | None = None) -> _Trail:
    """The statements that handle one of a function's parameters, or any of them."""
    parameters = _parameters(path, function)
    variables = set(parameters if position is None else parameters[position : position + 1])
    found = []
    for each in islice(function.walk(), 1, None):
        inside = each.walk() if each.kind == "loop" else [each.parent if each.kind == "case" and each.parent else each]
        if any(variables & variables_in(one.tokens) for one in inside):
            found.append(each)
            variables |= _assigned(each) | {name for one in each.walk() if each.kind == "loop" for name in _grown(one)}
    return _Trail(path, function, found, variables)


def _parameters(path: str, function: Statement) -> list[str]:
    tokens = function.tokens
    named = (
        next((at for at, token in enumerate(tokens) if token.text == function.names[-1]), 0) if function.names else 0
    )
    start = next((at for at in range(named, len(tokens)) if tokens[at].sign == "("), len(tokens))
    declared = (split_at(each, "=")[0] for each in split_at(until_closed(tokens, start + 1), ","))
    names = [[token.text for token in each if token.kind == "name"] for each in declared]
    # C and its relatives put the type first.
    place = -1 if language_of(path) in ("c", "cpp", "cuda") else 0
    return [each[place] for each in names if each and each[0] not in ("self", "cls")]


def _callees(trail: _Trail) -> Iterator[tuple[str, int | None]]:
    """The functions that are given the name, each with its position, and getters whose result holds it."""
    for statement in trail.statements:
        tokens, is_source = statement.tokens, not _assigned(statement).isdisjoint(trail.variables)
        for at, (name, after) in enumerate(pairwise(tokens)):
            if name.kind == "name" and after.sign == "(":
                given = split_at(until_closed(tokens, at + 2), ",")
                yield from (
                    (name.text, place) for place, each in enumerate(given) if variables_in(each) & trail.variables
                )
                yield from [(name.text, None)] if is_source and not any(given) else []


def _containers(statement: Statement) -> Iterator[str]:
    """What a statement indexes, searches or loops over."""
    words = ["", "", *(token.text if not token.is_string else "" for token in statement.tokens), "", ""]
    for at, token in enumerate(statement.tokens):
        call, before, _, after, member = words[at : at + 5]
        is_searched = after in (".", "->", "::") and _LOOKS_UP.fullmatch(member)
        is_given = before == "(" and _LOOKS_UP.fullmatch(call)
        is_looped = before in ("in", "not in", "range") or (before in (":", "&") and statement.kind == "loop")
        if token.kind == "name" and (after == "[" or is_searched or is_given or is_looped):
            yield token.text


def _assigned(statement: Statement) -> set[str]:
    """The variables that a statement sets, by `a = b` or as in `std::string a(b)`."""
    tokens = statement.tokens if statement.kind in ("other", "if") else ()
    end = next((at for at, token in enumerate(tokens) if token.sign in ("=", ":=", "(", "{")), 0)
    names = [at for at in range(end) if tokens[at].kind == "name"]
    if end and tokens[end].sign in "({":
        is_declared = names[-1:] == [end - 1] and end > 1 and (end - 2 in names or tokens[end - 2].sign == ">")
        return {tokens[end - 1].text} if is_declared else set()
    return {tokens[at].text for at in names if at + 1 == end or tokens[at + 1].sign in (",", ":", "[")}


def _grown(statement: Statement) -> list[str]:
    """The string that a statement appends to, as a loop does that changes a name's case."""
    words = [token.text for token in statement.tokens[:3]]
    return words[:1] if not {"+=", "push_back", "push"}.isdisjoint(words) else []


def _compared_constants(statement: Statement) -> list[str]:
    pairs = pairwise(statement.tested)
    return [name.text for sign, name in pairs if sign.sign in ("==", "!=") and _CONSTANT.fullmatch(name.text)]


class _Finder:
    """Finds definitions by the look of their first line, so that only the files that have one are parsed."""

    def __init__(self, tree: Tree, within: Callable[[str], bool]) -> None:
        self._tree, self._within = tree, within
        self._asked: set[str] = set()

    def defining(self, name: str, near: str) -> Iterator[tuple[str, Syntax, Statement]]:
        if name in self._asked or len(self._asked) >= _MOST_LOOKUPS or len(name) < 3:
            return
        self._asked.add(name)
        first_line = re.compile(
            rf"(?:[A-Za-z][^=(]*?[ *&:])?{name}\s*(?:\([^;]*$|\(.*\{{|(?:\[[^]]*\])*\s*[=:{{])"
            rf"|\s*(?:.*\b(?:fn|def|enum|static|const|var)\b[^=(]* |func \(.*\) ){name}\s*(?:[(<:={{\[]|$)"
        )
        for path, syntax, statement in self._on_lines(name, first_line, near):
            holder = next((each for each in reversed(statement.nesting) if name in each.names[-1:]), statement)
            if holder_name(holder) == name and (holder.function in (None, holder)):
                yield path, syntax, holder

    def returning(self, constant: str) -> Iterator[tuple[str, Syntax, Statement]]:
        for path, syntax, statement in self._on_lines(constant, re.compile(rf".*\breturn {constant}\b")):
            if statement.function:
                yield path, syntax, statement.function

    def _on_lines(self, name: str, pattern: re.Pattern[str], near: str = "") -> Iterator[tuple[str, Syntax, Statement]]:
        found = {}
        having = self._tree.search(name, self._within).paths
        # A word that is all over the tree is a type or a library's. Only the file at hand can give it a table.
        for path in having if len(having) <= _MOST_FILES_READ else [each for each in having if each == near]:
            source = self._tree.read(path)
            lines = enumerate(source.lines if source else (), 1)
            if numbers := [at for at, line in lines if name in line and pattern.match(line[:300])]:
                found[path] = numbers
        paths = [near] if near in found else list(found)
        for path in paths if len(paths) <= _MOST_DEFINING_FILES else ():
            syntax = read_syntax(self._tree.read(path), path)
            for number in found[path] if syntax else ():
                if syntax and (statement := syntax.statement_at(number)):
                    yield path, syntax, statement
