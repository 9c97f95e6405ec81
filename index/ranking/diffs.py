"""Reads what many commits did to the code, with one git process for each batch."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from index.code.subjects import DATA_ENDINGS
from index.git.command import Git
from index.git.commits import Commit

MAX_FILES = 100
"""A change to more files is a sweep, which touches everything and explains nothing. Only its message is read."""
_MAX_HUNK_LINES = 2000
_MAX_LINE_LENGTH = 300

# Unaided, git heads a hunk with the last unindented line, which for a method is its class.
_HEADINGS = "^[ \t]*((class|(async[ \t]+)?def)[ \t].*)$\n^([A-Za-z_].*\\(.*)$"
_DIFF_TREE = (
    *("-c", f"diff.default.xfuncname={_HEADINGS}", "-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false"),
    *("diff-tree", "--stdin", "-r", "-p", "-U3", "-w", "-M", "--root", "--irreversible-delete"),
    *("--no-ext-diff", "--no-textconv", "--no-color", "--format=%x00%H"),
)
_PATHS = re.compile(r'^--- "?(?:a/)?(.*?)"?\t?\n\+\+\+ "?(?:b/)?(.*?)"?\t?$', re.MULTILINE)
_PYTHON_DEFINITION = re.compile(r"\s*(?:async\s+def|def|class)\s+(\w+)")
_NATIVE_DEFINITION = re.compile(r"(?=[A-Za-z_])[^(=]*?\b(\w+)\s*\(")


@dataclass(slots=True)
class FileChange:
    """Lines are stripped. One that only moved within the file counts as nearby."""

    path: str
    removed: set[str] = field(default_factory=set)
    added: set[str] = field(default_factory=set)
    nearby: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)


def read_changes(git: Git, commits: Sequence[Commit]) -> dict[str, list[FileChange]]:
    """By commit. Sweeps and data files are left out."""
    wanted = [commit for commit in commits if 0 < len(commit.changes) <= MAX_FILES]
    if not wanted:
        return {}
    requests = "".join(f"{commit.sha} {commit.parent}\n" if commit.parent else f"{commit.sha}\n" for commit in wanted)
    diffs = f"\n{git.text(*_DIFF_TREE, stdin=requests)}".split("\n\0")[1:]
    return {diff.partition("\n")[0]: list(_file_changes(diff)) for diff in diffs}


def _file_changes(diff: str) -> Iterator[FileChange]:
    for section in diff.split("\ndiff --git ")[1:]:
        header, *hunks = section.split("\n@@ ")
        paths = _PATHS.search(header)
        if paths is None:
            continue
        change = FileChange(paths[2] if paths[1] == "/dev/null" else paths[1])
        if change.path.endswith(DATA_ENDINGS):
            continue
        for hunk in hunks:
            _read_hunk(hunk, change)
        moved = change.added & change.removed
        change.added -= moved
        change.removed -= moved
        change.nearby |= moved
        yield change


def _read_hunk(hunk: str, change: FileChange) -> None:
    heading, *lines = hunk.split("\n")
    definition = _PYTHON_DEFINITION if change.path.endswith((".py", ".pyi", ".pyx")) else _NATIVE_DEFINITION
    function = definition.match(heading.partition("@@ ")[2])
    by_sign = {"-": change.removed, "+": change.added, " ": change.nearby}
    for line in lines[:_MAX_HUNK_LINES]:
        sign, code = line[:1], line[1:_MAX_LINE_LENGTH]
        text = code.strip()
        if not text or sign not in by_sign:
            continue
        function = definition.match(code) or function
        by_sign[sign].add(text)
        if function and sign != " " and not text.startswith(("# ", "//")):
            change.functions.add(function[1])
