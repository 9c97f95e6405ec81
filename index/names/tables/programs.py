"""Tells which of a repository's source files belong to the program that the reporter ran."""

import re
from posixpath import basename, dirname

from index.code.trees import Tree
from index.names.probe import lines_with
from index.syntax import language_of

_NOT_RUN = re.compile(r"(?:^|/)(?:\.|(?:tests?|testing|testdata|docs?|unittests?)/|test[-_][^/]*$)|[-_]tests?\.\w+$")
_MANIFESTS = ("CMakeLists.txt", "Cargo.toml", "Makefile", "meson.build", "BUILD", "BUILD.bazel", "go.mod")
_MAIN = re.compile(r"(?:\w+ ){1,3}w?main ?\(")


def is_native(path: str) -> bool:
    """Whether a file is native source that can be part of a program. Engines keep programs among their examples."""
    return language_of(path) not in (None, "python") and not _NOT_RUN.search(path)


def is_python(path: str) -> bool:
    return path.endswith(".py") and not _NOT_RUN.search(path)


def folder_of(tree: Tree, program: str) -> str | None:
    """The folder that builds a program, empty for the repository's top. None if no build file names it."""
    name = re.escape(program)
    target = re.compile(
        rf"""(?:TARGET |executable\(\W?|name *= *["']|OUTPUT_NAME \W?|^module .*/|^){name}(?:["')\s:]|$)"""
    )
    naming = lines_with(tree, program, lambda path: basename(path) in _MANIFESTS)
    folders = {dirname(path) for path, line in naming if target.search(line)}
    folders |= {folder for folder in program_folders(tree) if basename(folder) == program}
    return max(sorted(folders), key=len, default=None)


def program_folders(tree: Tree) -> set[str]:
    """The folders that have a `main` function. A crate's `src` counts as the crate."""
    mains = {path for path, line in lines_with(tree, "main(", is_native) if _MAIN.match(line)}
    return {dirname(path).removesuffix("/src") if path.endswith(".rs") else dirname(path) for path in mains}
