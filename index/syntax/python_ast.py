"""Parses Python into an `ast` tree, for the probes that need Python's own rules. The source is never run."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from index.syntax.languages import PYTHON, parse_tree
from index.syntax.source import SourceFile

MAX_CHARACTERS = 1_000_000
_FILE_NAME = "<read by fixtrail>"
_INTERPOLATED = re.compile(rb"[rR]?[fFtT]")

# Old code has escapes such as "\d", and the parser would warn of each on the terminal.
warnings.filterwarnings("ignore", module=_FILE_NAME)


@lru_cache(maxsize=16)
def parse(source: SourceFile) -> ast.Module | None:
    """The file's syntax tree. None if it does not parse, is nested too deeply or is over the size limit.

    Syntax that is newer than the running Python is rewritten first, with the same names on the same lines.
    """
    text = "\n".join(source.lines)
    if len(text) > MAX_CHARACTERS:
        return None
    return _parse(text) or _parse(_in_older_syntax(text))


def _parse(text: str) -> ast.Module | None:
    try:
        return ast.parse(text, _FILE_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _in_older_syntax(text: str) -> str:
    content = text.encode()
    pieces, end = [], 0
    for node, replacement in _rewrites(parse_tree(content, PYTHON).root_node):
        pieces += [content[end : node.start_byte], replacement]
        end = node.end_byte
    return b"".join([*pieces, content[end:]]).decode(errors="replace")


def _rewrites(root: Node) -> Iterator[tuple[Node, bytes]]:
    """Each node that an older Python cannot read, in order, with text of as many lines to put in its place."""
    pending = [root]
    while pending:
        node = pending.pop()
        text, breaks = node.text or b"", node.end_point[0] - node.start_point[0]
        if node.type == "type_alias_statement" and (name := re.match(rb"type\s+(\w+)", text)):
            yield node, name[1] + b" = object(" + b"\n" * breaks + b")"
        elif node.type == "type_parameter" and node.parent and node.parent.type.endswith("_definition"):
            yield node, b" \\\n" * breaks
        elif node.type == "string":
            if _INTERPOLATED.match(text) and not _parse(text.decode(errors="replace")):
                yield node, b'f"""{...}' + b"\n" * breaks + b'"""'
        elif node.type == "," and node.parent and node.parent.type == "except_clause":
            yield node, b" or "
        else:
            pending += reversed(node.children)
