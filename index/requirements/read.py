"""Collects what one version of a package requires, from its wheel's metadata or its packaging files."""

import fnmatch
import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from index.code.source import SourceFile
from index.code.trees import Tree
from index.requirements.formats import (
    Entry,
    Include,
    read_metadata,
    read_pyproject,
    read_requirements_file,
    read_setup_cfg,
)
from index.requirements.needs import PYTHON, Need, Requirements
from index.requirements.platforms import DEFAULT, platform_in
from index.requirements.setup_py import read_setup_py

Reader = Callable[[str, str], Iterable[Entry]]

MAX_CHARACTERS = 256 * 1024
"""A longer packaging file is not read."""
_MAX_FILES = 100
_READERS: dict[str, Reader] = {"pyproject.toml": read_pyproject, "setup.cfg": read_setup_cfg, "setup.py": read_setup_py}


def requirements_of(tree: Tree) -> Requirements:
    """Empty where nothing is declared, or nothing parses."""
    collector = _Collector(tree)
    if tree.commit is None:
        metadata = [path for path in tree.paths() if path.endswith(".dist-info/METADATA") and path.count("/") == 1]
        needs = [need for path in metadata for need in collector.needs(path, read_metadata)]
    else:
        needs = next(filter(None, map(collector.project, project_folders(tree))), [])
    return Requirements(tuple(dict.fromkeys(needs)), tuple(collector.paths))


def project_folders(tree: Tree) -> list[str]:
    """Where the packaging files may be, the nearest to the package first."""
    prefixes = tree.layout.prefixes
    return list(dict.fromkeys([*prefixes, *(prefix.removesuffix("src/") for prefix in prefixes), ""]))


class _Collector:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.paths: dict[str, None] = {}

    def project(self, folder: str) -> list[Need]:
        needs = [need for name, reader in _READERS.items() for need in self.needs(folder + name, reader)]
        if all(need.extra or need.name == PYTHON for need in needs):
            # The list is computed in a way that cannot be followed, or this is an application with no packaging.
            needs += self.needs(f"{folder}requirements.txt", read_requirements_file)
        return needs

    def needs(self, path: str, reader: Reader, seen: set[str] | None = None) -> Iterator[Need]:
        source = self._tree.read(path) if len(self.paths) < _MAX_FILES or path in self.paths else None
        if source is None:
            return
        self.paths[path] = None
        for entry in _parsed(reader, source, path):
            if isinstance(entry, Need):
                yield entry
            else:
                yield from self._included(entry, path, set() if seen is None else seen)

    def _included(self, include: Include, parent: str, seen: set[str]) -> Iterator[Need]:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(parent), include.path))
        if "*" in path:
            for each in fnmatch.filter(self._tree.paths(), path):
                if "*" not in each:
                    yield from self._included(Include(each, include.extra, conditional=True), "", set(seen))
        if path in seen:
            return
        seen.add(path)
        platform = platform_in(posixpath.basename(path)) or (DEFAULT if include.conditional else None)
        for need in self.needs(path, read_requirements_file, seen):
            yield replace(need, extra=include.extra, platform=platform or need.platform)


@lru_cache(maxsize=1024)
def _parsed(reader: Reader, source: SourceFile, path: str) -> tuple[Entry, ...]:
    text = "\n".join(source.lines)
    return tuple(reader(text, path)) if len(text) <= MAX_CHARACTERS else ()
