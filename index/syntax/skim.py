"""Answers about one line of a native file, without parsing the file. Dating asks them of hundreds of versions."""

import re
from functools import lru_cache

from index.syntax.files import Syntax
from index.syntax.languages import Grammar, grammar_of
from index.syntax.source import SourceFile
from index.syntax.statements import Statement

_LONGEST_STATEMENT = 30
_LONGEST_LINE = 1000
_GOES_ON = tuple(',(&|+-<=?"')
_CONTINUES = ('"', ")", "<<", "&&", "||", "+", "?", ".")
_COMMENT = re.compile(r"(?:^|\s)//[^\"]*$")


def statements_near(source: SourceFile, path: str, line: int) -> list[Statement]:
    """The statements on a line, read from the few lines around it. They know neither their scope nor their place."""
    grammar = grammar_of(path)
    if grammar is None or not _code(source, line):
        return []
    first = last = line
    while line - first < _LONGEST_STATEMENT and _is_joined(source, first - 1):
        first -= 1
    while last - line < _LONGEST_STATEMENT and _is_joined(source, last):
        last += 1
    text = "\n".join(_code(source, number) for number in range(first, last + 1))
    return _statements_on(text, grammar, line - first + 1)


def may_be_inside(source: SourceFile, line: int, function: str) -> bool:
    """Whether a function's name opens some code above a line, with no unindented `}` between the two."""
    opening = re.compile(rf"(?<!\w){re.escape(function)}\s*[(<\[]")
    for number in range(min(line, len(source.lines)) - 1, -1, -1):
        text = source.lines[number]
        if function in text and opening.search(text):
            return True
        if text.startswith("}") and number != line - 1:
            break
    return False


def _code(source: SourceFile, line: int) -> str:
    return _COMMENT.sub("", source.line(line)[:_LONGEST_LINE]).rstrip("\\ ")


def _is_joined(source: SourceFile, line: int) -> bool:
    """Whether a line and the next belong to one statement."""
    return line > 0 and (_code(source, line).endswith(_GOES_ON) or _code(source, line + 1).startswith(_CONTINUES))


@lru_cache(maxsize=1024)
def _statements_on(text: str, grammar: Grammar, line: int) -> list[Statement]:
    return list(Syntax(SourceFile(text.encode()), grammar).statements_on(line))
