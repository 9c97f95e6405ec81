"""Tells whether a requirement is installed from the usual package index, or from a place of the project's own."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from packaging.utils import canonicalize_name

from index.code.trees import Tree, Trees
from index.requirements.formats import read_toml, table_at
from index.requirements.platforms import platform_in
from index.requirements.read import MAX_CHARACTERS, project_folders, requirements_of
from index.syntax import SourceFile
from signatures.environment.names import WELL_KNOWN_NAMES

# Installers read these beside the packaging files.
_INSTALLER_FILES = ("requirements.txt", "uv.toml", "pip.conf", "Pipfile")
_NAME = r"[A-Za-z0-9][\w.-]{0,99}"
_DIRECT = re.compile(
    rf"\b({_NAME}) ?(?:\[[\w ,.-]{{0,200}}\])? ?@ ?(?:[\w+]{{2,20}}:|[./{{$])"  # name @ address
    rf"|[#&]egg=({_NAME})"
    rf"|^(?:-e ?|--editable[ =])?(?:git\+|\.\.?/)\S{{0,300}}?\b({_NAME}?)(?:\.git)?/?(?:@[\w./-]{{1,100}})?\s*$",
    re.MULTILINE,
)
_INDEX_OPTION = re.compile(
    r"^[ \t]*(?:-[if]\b|(?:--)?(?:(?:extra-)?index-url|find-links)\b)[ =\[\"']*([^\s\"']*)"
    r"|\bdependency_links\s*=\s*(?!\s|\[\s*\])",
    re.MULTILINE,
)
_PLACES = {"git", "url", "path", "file", "source", "index", "workspace"}
_PUBLIC_INDEX = re.compile(r"https://pypi\.(?:python\.)?org/")


@dataclass(frozen=True, slots=True)
class _Origins:
    """What one file says about where packages come from."""

    direct: frozenset[str] = frozenset()
    """The packages that it gives an address, a folder or an index of their own."""
    indexes: frozenset[str] = frozenset()
    """The indexes in which any package may be found."""


def may_ask_index(name: str, projects: Iterable[Trees], index: str, *, is_secret: bool) -> bool:
    """Whether `index` may be told this name, and what it has under that name is the dependency.

    With `is_secret`, the index must not learn what the projects require, beyond packages that everybody knows.
    """
    if is_secret and name not in WELL_KNOWN_NAMES:
        return False
    ends = (tree for trees in projects for tree in _ends(trees) if tree)
    return all(comes_from_index(name, tree, index) for tree in ends)


def comes_from_index(name: str, tree: Tree, index: str | None = None) -> bool:
    """False where this version of the project may install the package from elsewhere than PyPI or `index`."""
    requirements = requirements_of(tree)
    beside = [folder + file for folder in project_folders(tree) for file in _INSTALLER_FILES]
    diverting = {path for path in (*requirements.paths, *beside) if _diverts(_origins(tree, path), name, index)}
    # A file for one accelerator says nothing about the installs for the others.
    scoped = {path: platform_in(posixpath.basename(path)) for path in diverting}
    if not all(scoped.values()):
        return False
    needs = requirements.of(name)
    return not needs or any(need.platform not in scoped.values() for need in needs)


def _ends(trees: Trees) -> list[Tree | None]:
    return [trees.default_branch(), *(trees.release(release.version) for release in trees.releases[-1:])]


def _diverts(origins: _Origins, name: str, index: str | None) -> bool:
    others = (url for url in origins.indexes if not _PUBLIC_INDEX.match(url))
    has_other = any(url.rstrip("/") != (index or "").rstrip("/") or not url for url in others)
    return name in origins.direct or (has_other and name not in WELL_KNOWN_NAMES)


def _origins(tree: Tree, path: str) -> _Origins:
    source = tree.read(path)
    return _read_origins(source, posixpath.basename(path)) if source else _Origins()


@lru_cache(maxsize=256)
def _read_origins(source: SourceFile, file: str) -> _Origins:
    text = "\n".join(line for line in source.lines if not line.lstrip().startswith("#"))[:MAX_CHARACTERS]
    if "\0" in text:  # pip also reads UTF-16, as PowerShell writes it. Such a file may name any index.
        return _Origins(indexes=frozenset([""]))
    if file == "METADATA":
        text = text.partition("\n\n")[0]  # The README follows.
    direct = [name for found in _DIRECT.findall(text) for name in found if name]
    indexes = _INDEX_OPTION.findall(text)
    if file.endswith(".toml") or file == "Pipfile":
        settings = read_toml(text)
        tools = [settings, *(table_at(settings, "tool", tool) for tool in ("uv", "poetry", "pdm"))]
        direct += [name for tool in tools for name in _placed(tool)]
        indexes += [url for tool in tools for url in _shared_indexes(tool)]
    return _Origins(frozenset(map(canonicalize_name, direct)), frozenset(indexes))


def _placed(tool: dict[str, object]) -> Iterator[str]:
    for section in ("sources", "dependencies", "packages"):
        for name, value in table_at(tool, section).items():
            if any(not _PLACES.isdisjoint(each) for each in _tables(value)):
                yield name


def _shared_indexes(tool: dict[str, object]) -> Iterator[str]:
    """The indexes that may serve any package. An explicit one serves only those that name it."""
    for index in (*_tables(tool.get("index")), *_tables(tool.get("source"))):
        if "url" in index and not (index.get("explicit") or index.get("priority") == "explicit"):
            yield str(index["url"])


def _tables(value: object) -> list[dict[str, object]]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]
