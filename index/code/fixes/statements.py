"""Split a file into functions and their statements, in a form that reformatting does not change."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple, TypeVar

from index.code.fixes.tokens import Spelling, line_spelling, spellings, text_spelling
from index.syntax import SourceFile, Statement, Syntax, language_of, read_syntax
from index.syntax.languages import grammar_of

TOP = ""
"""The scope of what stands outside every definition, and of a whole file that is read line by line."""

_MAX_REMEMBERED = 1 << 14
_DEFINED_VALUE = re.compile(r"[^=(]{0,300}?\b(\w+)\s*(?:\[[^\]]{0,80}\]\s*){0,4}=(?!=)")
_DEFINITION = re.compile(r"\b(?:def|class) ")
_BEFORE_A_DEFINITION = re.compile(r"(?<=\n\n)(?=def |class |async def |@)")
_LONGEST_STRING = 100_000
_Known = TypeVar("_Known")
# Versions of a file share most of their functions, and versions of a function most of their statements.
_bodies: dict[object, "Body"] = {}
_spelled: dict[object, list[Spelling]] = {}


class Place(NamedTuple):
    path: str
    scope: str
    """A definition with those around it, as `Engine.load`."""

    @property
    def name(self) -> str:
        return self.scope.rpartition(".")[2]


class Body(NamedTuple):
    """The statements of one scope, without those of the definitions inside it. Empty for a scope that is not there."""

    statements: tuple[Spelling, ...] = ()
    depths: tuple[int, ...] = ()

    def headers(self, index: int) -> Iterator[int]:
        """The `if`, `for` and other statements around one, innermost first."""
        depth = self.depths[index]
        while depth and index:
            index -= 1
            if self.depths[index] < depth:
                depth = self.depths[index]
                yield index


class FileScopes:
    """The scopes of a file. With `as_text`, every line counts as written, comments included."""

    def __init__(self, source: SourceFile | None, path: str, as_text: bool) -> None:
        self._source, self._path, self._as_text = source, path, as_text

    @property
    def text(self) -> str:
        return "\n".join(self._source.lines) if self._source else ""

    @cached_property
    def scopes(self) -> dict[str, list["_Section"]]:
        """Each scope, with the sections that hold it."""
        scopes: dict[str, list[_Section]] = {TOP: []} if self._source else {}
        for section in self._sections:
            for scope in section.spans:
                scopes.setdefault(scope, []).append(section)
        return scopes

    def written(self, scope: str) -> list[tuple[str, ...]]:
        """A scope's lines as they stand, which are much cheaper to compare than its statements."""
        return [lines for section in self._holding(scope) for lines in section.written(scope)]

    def has(self, scope: str) -> bool:
        return bool(self._holding(scope))

    def body(self, scope: str) -> Body:
        bodies = [section.body(scope) for section in self._holding(scope)]
        return bodies[0] if len(bodies) == 1 else Body(*(tuple(chain(*each)) for each in zip(*bodies, strict=True)))

    def _holding(self, scope: str) -> list["_Section"]:
        if "scopes" in vars(self):
            return self.scopes.get(scope, [])
        names = scope.split(".")
        likely = (section for section in self._sections if all(name in section.text for name in names))
        return [section for section in likely if scope in section.spans]

    @cached_property
    def _sections(self) -> list["_Section"]:
        """The file in pieces that are parsed alone. Versions of a Python file share most top-level definitions."""
        if self._source is None:
            return []
        text, ending = self.text, self._path.rpartition(".")[2]
        if self._as_text or language_of(self._path) != "python":
            return [_Section(text, ending, self._as_text, self._source)]
        sections, pending = [], ""
        for piece in _BEFORE_A_DEFINITION.split(text):
            pending += piece
            if not (pending.count('"""') % 2 or pending.count("'''") % 2) or len(pending) > _LONGEST_STRING:
                sections.append(_section(pending, ending))
                pending = ""
        return [*sections, _section(pending, ending)] if pending else sections


outline = lru_cache(maxsize=64)(FileScopes)


def body_between(source: SourceFile, place: Place, first: str, last: str) -> Body | None:
    """Read a definition from the lines between its first and its last. None unless those are just that definition."""
    lines = source.lines
    try:
        start = lines.index(first)
        end = lines.index(last, start) + 1
    except ValueError:
        return None
    section = _section("\n".join([*lines[start:end], ""]), place.path.rpartition(".")[2])
    scope = next(iter(section.spans), TOP)
    is_whole = section.spans == {scope: [(0, end - start)]} and f".{place.scope}".endswith(f".{scope}")
    return section.body(scope) if is_whole and lines.count(first) == 1 else None


class _Section:
    """Text that is parsed together. It keeps no syntax tree, since one takes many times the memory of its text."""

    def __init__(self, text: str, ending: str, as_text: bool = False, whole: SourceFile | None = None) -> None:
        self.text, self._path, self._as_text, self._whole = text, f".{ending}", as_text, whole
        self._bodies: dict[str, Body] = {}

    @cached_property
    def spans(self) -> dict[str, list[tuple[int, int]]]:
        """Each scope, with the ranges of lines that hold its statements."""
        parsed = _parse(self)
        if parsed is None:
            return {TOP: [(0, len(self._source.lines))]}
        return {scope: [_own_lines(statement) for statement, _ in found] for scope, found in parsed.items()}

    def written(self, scope: str) -> list[tuple[str, ...]]:
        return [self._source.lines[start:end] for start, end in self.spans[scope]]

    def body(self, scope: str) -> Body:
        if scope not in self._bodies:
            key = self._path, self._as_text, scope.rpartition(".")[2], tuple(self.written(scope))
            if (body := _bodies.get(key)) is None:
                found = list(self._statements(scope))
                body = _remember(_bodies, key, Body(tuple(one for one, _ in found), tuple(depth for _, depth in found)))
            self._bodies[scope] = body
        return self._bodies[scope]

    def syntax(self) -> Syntax | None:
        grammar = None if self._as_text else grammar_of(self._path)
        if grammar is None or "\0" in self.text:
            return None
        return read_syntax(self._whole, self._path) if self._whole else Syntax(self._source, grammar)

    @cached_property
    def _source(self) -> SourceFile:
        return self._whole or SourceFile(self.text.encode())

    def _statements(self, scope: str) -> Iterator[tuple[Spelling, int]]:
        parsed, language = _parse(self), language_of(self._path) or ""
        if parsed is None:
            lines = map(text_spelling if self._as_text else line_spelling, self._source.lines)
            yield from ((line, 0) for line in lines if line)
            return
        for statement, depth in parsed[scope]:
            if statement.function is statement:
                yield from _function(statement, language)
            elif statement.kind != "namespace":
                yield from ((one, depth) for one in _spell(statement, language, in_function=False))


_section = lru_cache(maxsize=2048)(_Section)


@lru_cache(maxsize=8)
def _parse(section: _Section) -> dict[str, list[tuple[Statement, int]]] | None:
    """Group the functions, and the statements that are in none, by scope. Each comes with its depth there."""
    syntax = section.syntax()
    if syntax is None:
        return None
    scopes = defaultdict(list)
    pending = [(TOP, statement, 0) for statement in reversed(syntax.top_level)]
    while pending:
        scope, statement, depth = pending.pop()
        names = statement.names
        # Native files are long, so each of their tables and constants is followed on its own.
        if not names and scope == TOP and syntax.language != "python":
            value = _DEFINED_VALUE.match(syntax.source.line(statement.line))
            names = (value[1],) if value and not statement.children else ()
        if names:
            scope, depth = ".".join(filter(None, [scope, *names])), 0
        scopes[scope].append((statement, depth))
        if statement.function is statement:
            has_inner = syntax.language == "python" and len(_DEFINITION.findall(statement.text)) > 1
            pending += [(scope, each, 0) for each in reversed(_definitions_in(statement))] if has_inner else []
        elif statement.children:
            deeper = depth + (statement.kind != "namespace")
            pending += [(scope, child, deeper) for child in reversed(statement.children)]
    return scopes


def _definitions_in(function: Statement) -> list[Statement]:
    depth = len(function.scope) + 1
    return [each for each in function.walk() if each.names and len(each.scope) == depth]


def _own_lines(statement: Statement) -> tuple[int, int]:
    inner = [] if statement.function is statement else statement.children
    return statement.line - 1, max(inner[0].line - 1, statement.line) if inner else statement.end_line


def _function(function: Statement, language: str) -> Iterator[tuple[Spelling, int]]:
    """Yield a function's statements with their depths. An `else` or a handler is as deep as its `if` or `try`."""
    pending: list[tuple[Statement | None, int, str]] = [(function, 0, "")]
    while pending:
        statement, depth, lead = pending.pop()
        if statement is None:
            yield "else", depth
            continue
        yield from ((lead + one, depth) for one in _spell(statement, language, in_function=True))
        children = [child for child in statement.children if not (language == "python" and child.names)]
        kind = statement.kind if children else "other"
        inner = [(child, depth + (kind != "try" or child.kind != "catch"), "") for child in children]
        # The children on the false side of an `if` come last.
        split = bisect_left(children, True, key=_is_alternative) if kind == "if" else len(children)
        while split < len(children) and children[split].kind == "if":
            if language != "python" and split == len(children) - 1:
                inner[split] = children[split], depth, "el"
            elif children[split].tokens[0].text == "elif":
                inner[split] = children[split], depth, ""
            else:
                break
            split += 1
        pending += reversed([*inner[:split], *[(None, depth, "")] * (split < len(children)), *inner[split:]])


def _is_alternative(statement: Statement) -> bool:
    return any(branch.statement is statement.parent and not branch.holds for branch in statement.branches)


def _spell(statement: Statement, language: str, *, in_function: bool) -> list[Spelling]:
    key = None if statement.children else (statement.text, language, in_function)
    if (found := _spelled.get(key)) is None:
        found = spellings(statement.tokens, is_python=language == "python", in_function=in_function)
    return _remember(_spelled, key, found) if key else found


def _remember(cache: dict[object, _Known], key: object, value: _Known) -> _Known:
    if len(cache) > _MAX_REMEMBERED:
        cache.clear()
    cache[key] = value
    return value
