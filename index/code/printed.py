"""Finds the statements that can have printed a message, by their format strings."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from index.code.layout import is_auxiliary
from index.code.trees import Tree
from index.syntax import SOURCE_ENDINGS, SourceFile, Statement, TemplateMatch, read_syntax
from index.syntax.templates import LABEL

MAX_MESSAGE_CHARACTERS = 600
_PHRASES_OF_EACH_KIND = 5
_MAX_FILES_READ = 60
_SHORTEST_TEXT = 10
_SHORTEST_OWN_TEXT = 16
_RELAYED = re.compile(r"(?:[A-Za-z]{2,}[:,]? ){4}")

# Overlapping pairs of words. Nobody knows yet which words are the template's and which were filled in.
_PHRASE = re.compile(r"(?<![\w/\\.])(?=([A-Za-z][A-Za-z_-]{0,30}[:,]? [A-Za-z][A-Za-z_-]{0,30})(?![\w/\\]))")
_NOT_LITERAL = re.compile(r"""["'`]|\\.|%[-+#.*\d]*[a-zA-Z]*|\{[^{}]*\}""")


@dataclass(frozen=True, slots=True)
class Printer:
    """A statement with a template that fits a message."""

    path: str
    source: SourceFile
    statement: Statement
    match: TemplateMatch
    is_wrapper: bool = False
    """Another printer's message stood in one of its placeholders, as in `failed to load: %s`."""


def is_shipped_source(path: str) -> bool:
    return path.endswith(SOURCE_ENDINGS) and not is_auxiliary(path) and not path.endswith("_test.go")


def statements_printing(message: str, tree: Tree, within: Callable[[str], bool] = is_shipped_source) -> list[Printer]:
    """Every statement that fits: the innermost message first, and then the one that explains the most text.

    An empty list proves nothing. The text may be built in pieces, or come from a file that cannot be read.
    """
    message = message[:MAX_MESSAGE_CHARACTERS]
    found = [
        printer
        for path, phrases in _likely_files(message, tree, within)
        for printer in _in_file(message, tree, path, phrases)
    ]
    found = [each for each in found if not any(_is_part_of(each.match, other.match) for other in found)]
    printers = [
        Printer(each.path, each.source, each.statement, each.match, any(_wraps(each, one, message) for one in found))
        for each in found
    ]
    return sorted(printers, key=lambda each: (each.is_wrapper, -len(each.match.fixed), each.path, each.statement.line))


def only_printer(message: str, tree: Tree, within: Callable[[str], bool] = is_shipped_source) -> Printer | None:
    """The statement that printed a message, where just one can have and its text is distinctive."""
    printers = statements_printing(message, tree, within)
    if not printers:
        return None
    alike = [each for each in printers if each.match.fixed == printers[0].match.fixed]
    # Loggers put the function's name before the text, which tells copies of a statement apart.
    alike = [each for each in alike if _names_its_function(each, message)] or alike
    match = alike[0].match
    is_distinctive = len(match.fixed) >= _SHORTEST_OWN_TEXT and "\n" not in message[: match.span[0]]
    # A whole sentence in a placeholder is somebody else's message, which this statement only passes on.
    if not is_distinctive or any(_RELAYED.search(value) for _, value in match.values):
        return None
    return alike[0] if len(alike) == 1 else None


def _names_its_function(printer: Printer, message: str) -> bool:
    function = printer.statement.function
    return function is not None and bool(function.names) and message.startswith(f"{function.names[-1]}: ")


def _likely_files(message: str, tree: Tree, within: Callable[[str], bool]) -> list[tuple[str, list[str]]]:
    """The files that have the rarest of the message's phrases, each with those that it has."""
    every = list(dict.fromkeys(_PHRASE.findall(message)))
    # Long phrases are rare, and the last ones are those of the innermost message.
    phrases = dict.fromkeys([*sorted(every, key=len)[-_PHRASES_OF_EACH_KIND:], *every[-_PHRASES_OF_EACH_KIND:]])
    having: defaultdict[str, list[str]] = defaultdict(list)
    rarity: defaultdict[str, float] = defaultdict(float)
    for phrase in phrases:
        paths = tree.search(phrase, within).paths
        for path in paths:
            having[path].append(phrase)
            rarity[path] += 1 / len(paths)
    return sorted(having.items(), key=lambda item: -rarity[item[0]])[:_MAX_FILES_READ]


def _in_file(message: str, tree: Tree, path: str, phrases: list[str]) -> Iterator[Printer]:
    source, flat = tree.read(path), " ".join(message.split())
    if source is None:
        return
    lines = {
        number
        for phrase in phrases
        for number, line in enumerate(source.lines, start=1)
        # Parsing is the costly step, so the literal text around the phrase must be in the message first.
        if phrase in line and any(phrase in run and run in flat for run in _literal_runs(line))
    }
    syntax = read_syntax(source, path) if lines else None
    if syntax is None:
        return
    for statement in dict.fromkeys(each for line in sorted(lines) for each in syntax.statements_on(line)):
        if match := statement.printed(message):
            is_docstring = all(token.is_string for token in statement.tokens)
            if len(match.fixed) >= _SHORTEST_TEXT and match.is_delimited and not is_docstring:
                yield Printer(path, source, statement, match)


def _literal_runs(line: str) -> Iterator[str]:
    for run in _NOT_LITERAL.split(line):
        label = LABEL.match(run)
        yield " ".join(run[label.end() if label else 0 :].split())


def _is_part_of(match: TemplateMatch, other: TemplateMatch) -> bool:
    """Whether one match is a piece of the other, as `bad type: %s` is of `bad type: %s in layer %d`."""
    is_inside = other.span[0] <= match.span[0] and match.span[1] <= other.span[1]
    return is_inside and len(match.fixed) < len(other.fixed) and match.fixed.split()[0] in other.fixed


def _wraps(outer: Printer, inner: Printer, message: str) -> bool:
    start, end = inner.match.span
    return start > outer.match.span[0] and any(message[start:end] in value for _, value in outer.match.values)
