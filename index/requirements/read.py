"""Collects what one version of a package requires, from its wheel's metadata or its packaging files."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from index.code.trees import Tree
from index.requirements.formats import (
    Include,
    RequirementsEntry,
    read_metadata,
    read_pyproject,
    read_requirements_file,
    read_setup_cfg,
    read_toml,
    table_at,
)
from index.requirements.needs import PYTHON, Need, Requirements
from index.requirements.platforms import DEFAULT, platform_in
from index.requirements.rewrites import Rewrites
from index.requirements.setup_py import read_setup_py
from index.syntax import SourceFile

RequirementsReader = Callable[[str, str], Iterable[RequirementsEntry | Rewrites]]

MAX_CHARACTERS = 256 * 1024
"""A longer packaging file is not read."""
_MAX_FILES = 100
_READERS: dict[str, RequirementsReader] = {
    "pyproject.toml": read_pyproject,
    "setup.cfg": read_setup_cfg,
    "setup.py": read_setup_py,
}
_NATIVE_BUILD_FILES = ("CMakeLists.txt", "Cargo.toml", "meson.build")
_NATIVE_BUILD = re.compile(
    r"\b(?:ext[_-]modules|rust_extensions|cffi_modules|cythonize|scikit[_-]build|skbuild|maturin|mesonpy|cmake)\b"
)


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
        self._rewrites: list[Rewrites] = []
        self.paths: dict[str, None] = {}

    def project(self, folder: str) -> list[Need]:
        texts = {name: _text(self._tree.read(folder + name)) for name in _READERS}
        settings = read_toml(texts["pyproject.toml"])
        table = table_at(settings, "project")
        # A `[project]` table is the whole truth about what it does not call dynamic.
        is_settled = bool(table) and "dependencies" not in str(table.get("dynamic"))
        is_settled &= not table_at(settings, "tool", "poetry", "dependencies")
        needs: list[Need] = []
        for name, reader in _READERS.items():
            is_overruled = is_settled and reader is not read_pyproject
            needs += (_in_doubt(need) if is_overruled else need for need in self.needs(folder + name, reader))
        if all(need.extra or need.name == PYTHON for need in needs):
            # The list is computed in a way that cannot be followed, or this is an application with no packaging.
            mentions = any("requirements.txt" in text for text in texts.values())
            is_used = not is_settled and (mentions or not (table or texts["setup.py"]))
            listed = self.needs(f"{folder}requirements.txt", read_requirements_file)
            needs += listed if is_used else map(_in_doubt, listed)
        return [_in_doubt(need) if any(each.affects(need) for each in self._rewrites) else need for need in needs]

    def needs(self, path: str, reader: RequirementsReader, seen: set[str] | None = None) -> Iterator[Need]:
        source = self._tree.read(path) if len(self.paths) < _MAX_FILES or path in self.paths else None
        if source is None:
            return
        self.paths[path] = None
        entries = _parsed(reader, source, path)
        includes = [entry for entry in entries if isinstance(entry, Include) and not entry.extra]
        is_by_platform = any(platform_in(posixpath.basename(include.path)) for include in includes)
        for entry in entries:
            if isinstance(entry, Need):
                yield entry
            elif isinstance(entry, Rewrites):
                self._rewrites.append(entry)
            else:
                needs = self._included(entry, path, set() if seen is None else seen)
                yield from map(_in_doubt, needs) if entry.conditional and not is_by_platform else needs

    def _included(self, include: Include, parent: str, seen: set[str]) -> Iterator[Need]:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(parent), include.path))
        if "*" in path:
            matches = [each for each in fnmatch.filter(self._tree.paths(), path) if "*" not in each]
            is_by_platform = any(platform_in(posixpath.basename(each)) for each in matches)
            for each in matches:
                needs = self._included(Include(each, include.extra, conditional=True), "", set(seen))
                yield from needs if is_by_platform else map(_in_doubt, needs)
        if path in seen:
            return
        seen.add(path)
        platform = platform_in(posixpath.basename(path)) or (DEFAULT if include.conditional else None)
        for need in self.needs(path, read_requirements_file, seen):
            yield replace(need, extra=include.extra, platform=platform or need.platform)


def _in_doubt(need: Need) -> Need:
    return replace(need, conditional=True)


def _text(source: SourceFile | None) -> str:
    """Empty for a file that is missing or too long."""
    text = "\n".join(source.lines) if source else ""
    return text if len(text) <= MAX_CHARACTERS else ""


@lru_cache(maxsize=1024)
def _parsed(reader: RequirementsReader, source: SourceFile, path: str) -> tuple[RequirementsEntry | Rewrites, ...]:
    return tuple(reader(_text(source), path))


def is_compiled(tree: Tree) -> bool:
    """Whether the package has code to compile, by the files beside its `pyproject.toml` or `setup.py`."""
    for folder in project_folders(tree):
        if sources := [source for name in _READERS if (source := tree.read(folder + name))]:
            lines = (line.partition("#")[0] for source in sources for line in source.lines)
            return any(tree.key(folder + name) for name in _NATIVE_BUILD_FILES) or any(map(_NATIVE_BUILD.search, lines))
    return False
