"""Parses Python source, which is never run."""

import ast
import warnings
from functools import lru_cache

from index.code.source import SourceFile

MAX_CHARACTERS = 1_000_000
_FILE_NAME = "<read by fixtrail>"

# Old code has escapes such as "\d", and the parser would warn of each on the terminal.
warnings.filterwarnings("ignore", module=_FILE_NAME)


@lru_cache(maxsize=16)
def parse(source: SourceFile) -> ast.Module | None:
    """The file's syntax tree. None if it does not parse, is nested too deeply or is over the size limit."""
    text = "\n".join(source.lines)
    if len(text) > MAX_CHARACTERS:
        return None
    try:
        return ast.parse(text, _FILE_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
