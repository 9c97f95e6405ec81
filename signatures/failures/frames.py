"""Make frames from the pieces that readers find."""

import re
from typing import Literal

from signatures.facts import Frame

NATIVE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cu", ".cuh", ".h", ".hpp", ".hip", ".m", ".mm", ".rs", ".go")
_INNERMOST_BRACKETS = re.compile(r"<[^<>]*+>")
_MAX_TEMPLATE_DEPTH = 8


def make_frame(path: str, line: str | None, function: str | None, source: str | None = None) -> Frame:
    """A frame of a Python traceback, which may run through C++ files too."""
    if path.endswith(NATIVE_SUFFIXES):
        return native_frame(path, line, bare_symbol(function or ""), source)
    return _frame("python", path, line, function, source)


def native_frame(path: str | None, line: str | None, function: str | None, source: str | None = None) -> Frame:
    return _frame("native", path or "", line, function, source)


def bare_symbol(signature: str) -> str | None:
    """`ns::Class::method` from a C++ signature, without return type, template arguments and parameters."""
    name = signature.replace("(anonymous namespace)::", "").replace("operator()", "operator")
    for _ in range(_MAX_TEMPLATE_DEPTH):
        name, removed = _INNERMOST_BRACKETS.subn("", name)
        if not removed:
            break
    words = name.partition("(")[0].split()
    return words[-1].lstrip("*&") if words and words[-1] != "??" else None


def _frame(
    language: Literal["python", "native"], path: str, line: str | None, function: str | None, source: str | None
) -> Frame:
    path = path.strip() if "://" in path[2:] else re.sub(r"[\\/]+", "/", path.strip())
    return Frame(path, int(line) if line else None, function or None, language, path, source or None)
