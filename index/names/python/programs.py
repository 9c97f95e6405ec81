"""Tells whether the Python program that refused a flag or a value is the package's own."""

import re
from itertools import islice
from posixpath import basename

from index.code.printed import MAX_MESSAGE_CHARACTERS
from index.code.trees import Tree
from index.names.probe import lines_with

_PACKAGING = ("pyproject.toml", "setup.py", "setup.cfg", "entry_points.txt")
_FLAG = re.compile(r"(?<![\w-])--(?!help\b|no-)([a-z][\w-]+)")
_FLAGS_COMPARED = 8
_PHRASE = re.compile(r"\b(?=((?:[a-z]+ ){4}[a-z]+\b))")
_PHRASES_SEARCHED = 6


def is_own_program(program: str, tree: Tree, package: str) -> bool:
    """By its name: the package's, a module's, a console script's, or one that a parser gives itself."""
    if program in (package, *tree.layout.roots, "__main__.py") or any(
        basename(each) == program for each in tree.modules()
    ):
        return True
    name = re.escape(program)
    script = re.compile(rf"""(?:^|["'])\s*{name}["']?\s*=\s*["']?[\w.]+:""")
    named = re.compile(rf"""(?:\bprog(?:_name)?\s*=\s*|ArgumentParser\()["']{name}[ "']""")
    lines = lines_with(tree, program, lambda path: basename(path) in _PACKAGING or bool(tree.layout.module_of(path)))
    return any((script if basename(path) in _PACKAGING else named).search(line) for path, line in lines)


def fits_usage(text: str, program: str, tree: Tree) -> bool | None:
    """Whether the package spells most of the flags in the usage that a program printed. None if too few tell."""
    usage = re.search(rf"usage: {re.escape(program)} .*(?:\n[ \t]+\[.*)*", text)
    flags = _FLAG.findall(usage[0])[:_FLAGS_COMPARED] if usage else []
    searches = [[tree.containing(each) for each in (f"--{flag}", f" {flag.replace('-', '_')}:")] for flag in flags]
    known = sum(found != [[], []] for found in searches)
    if flags and 2 * known <= len(flags):
        return False
    return True if known == _FLAGS_COMPARED else None


def spells_message(message: str, tree: Tree) -> bool:
    """Whether the package has five words in a row of a message. Reporters often cut a long one short."""
    phrases = (found[1] for found in _PHRASE.finditer(message[:MAX_MESSAGE_CHARACTERS]))
    return any(map(tree.containing, islice(phrases, _PHRASES_SEARCHED)))
