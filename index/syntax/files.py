"""One version of a source file, as scopes and statements."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from index.syntax.languages import Grammar, grammar_of, parse_tree
from index.syntax.source import SourceFile
from index.syntax.statements import Statement, find_statements

MAX_CHARACTERS = 2_000_000
_LONGEST_AVERAGE_LINE = 500
_HEADER_LINES = 20
_GENERATED = re.compile(
    r"^\s*(?://|/?\*|#).*(?:@generated|generated\b.*\bdo not (?:edit|modify)"
    r"|\b(?:file|code) (?:is|was|has been) (?:auto\w*[- ]?)?generated|\bauto\w*[- ]?generated (?:by|from|file))",
    re.IGNORECASE,
)


class Syntax:
    def __init__(self, source: SourceFile, grammar: Grammar) -> None:
        self.source = source
        self.language = grammar.name
        self._grammar = grammar
        self.root = parse_tree("\n".join(source.lines).encode(), grammar).root_node
        self.is_partial = self.root.has_error
        """Whether the grammar could not read some part. Its tokens are still there, but its scopes may be missing."""

    @cached_property
    def top_level(self) -> list[Statement]:
        return list(find_statements(self.root, self._grammar, None, (), []))

    def statements(self) -> Iterator[Statement]:
        """Every statement, in the order of the source. Asking by line or by text is much cheaper."""
        return (each for statement in self.top_level for each in statement.walk())

    def statement_at(self, line: int) -> Statement | None:
        """The innermost statement that holds a line. Of `if (a) b();` on one line, that is `b();`."""
        found, inner = None, self.top_level
        while around := next((each for each in inner if each.line <= line <= each.end_line), None):
            found, inner = around, around.children
        return found

    def statements_on(self, line: int) -> Iterator[Statement]:
        """Every statement whose own tokens reach over a line, outermost first."""
        pending = self.top_level[::-1]
        while pending:
            each = pending.pop()
            if each.line <= line <= each.end_line:
                if line <= each.own_end_line and (not each.children or any(one.line == line for one in each.tokens)):
                    yield each
                pending += reversed(each.children)

    def statements_with(self, text: str) -> list[Statement]:
        """The statements on the lines that have this text. Check their tokens: it may stand in a comment."""
        lines = (number for number, line in enumerate(self.source.lines, start=1) if text in line)
        return list(dict.fromkeys(each for line in lines for each in self.statements_on(line)))

    def definitions(self, name: str) -> list[Statement]:
        """The functions, classes and macros of this bare name."""
        word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        lines = (at for at, line in enumerate(self.source.lines, start=1) if name in line and word.search(line))
        around = (each for line in lines if (inner := self.statement_at(line)) for each in inner.nesting)
        return list(dict.fromkeys(each for each in around if each.names[-1:] == (name,)))

    def find_scope(self, scope: Sequence[str]) -> list[Statement]:
        """The definitions with this qualified name: several where it is overloaded, or defined under `#if`."""
        return [each for each in self.definitions(scope[-1]) if each.scope == tuple(scope)] if scope else []


def read_syntax(source: SourceFile | None, path: str) -> Syntax | None:
    """None for a missing, binary, generated or huge file, and for a language that has no grammar here."""
    grammar = grammar_of(path)
    return _read(source, grammar) if source and grammar else None


@lru_cache(maxsize=16)
def _read(source: SourceFile, grammar: Grammar) -> Syntax | None:
    size = sum(map(len, source.lines))
    if size > min(MAX_CHARACTERS, _LONGEST_AVERAGE_LINE * (len(source.lines) + _HEADER_LINES)):
        return None
    if any(_GENERATED.match(line[:_LONGEST_AVERAGE_LINE]) for line in source.lines[:_HEADER_LINES]):
        return None
    return None if any("\0" in line for line in source.lines) else Syntax(source, grammar)
