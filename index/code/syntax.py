"""Moved to `index.syntax.python_ast`."""

from index.syntax.python_ast import MAX_CHARACTERS, parse

__all__ = ["MAX_CHARACTERS", "parse"]
