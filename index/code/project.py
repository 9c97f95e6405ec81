"""What a repository's packaging files say: its packages' names, and the version that each commit calls itself."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from packaging.utils import canonicalize_name
from packaging.version import Version

from index.code.layout import Layout, is_auxiliary
from index.code.versions import version_of
from index.git.history import History

_PACKAGING_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_VERSION_FILES = ("VERSION", "VERSION_NUMBER", "version.txt")
_VERSION_MODULES = ("version.py", "_version.py", "__version__.py", "__about__.py", "__init__.py")

_NAME = r"[A-Za-z0-9][\w.-]*"
_NAME_IN_SETUP_PY = re.compile(rf"""\bsetup\(.*?\bname\s*=\s*(?:["']({_NAME})["']|(\w+))""", re.DOTALL)
_NAME_IN_SETUP_CFG = re.compile(rf"^\[metadata\]$.*?^name\s*=\s*({_NAME})", re.DOTALL | re.MULTILINE)
_ASSIGNED_VERSION = re.compile(r"""\s*(?:__version__|version|VERSION)(?:: *str)? *= *["']?v?(\d[\w.+!-]*)""")


def distributions(history: History) -> dict[str, str]:
    """Each package that the default branch builds, with its folder, as `kernel/` or `""`. The main one is first."""
    if not history.trunk:
        return {}
    files = [PurePosixPath(path) for path in history.paths if path.rpartition("/")[2] in _PACKAGING_FILES]
    # Beside its main package, a repository often keeps smaller ones; the main one's folder is the busiest.
    files.sort(key=lambda file: (len(file.parts), -len(history.touching(str(file))), file))
    names: dict[str, str] = {}
    for file in files:
        source = None if is_auxiliary(str(file)) else history.read(history.trunk[-1].sha, str(file))
        folder = str(file).removesuffix(file.name)
        if source and folder not in names.values() and (name := _name_in(file.name, "\n".join(source.lines))):
            names.setdefault(canonicalize_name(name), folder)
    return names


def _name_in(file_name: str, text: str) -> str | None:
    if file_name == "pyproject.toml":
        return _name_in_pyproject(text)
    if file_name == "setup.cfg":
        found = _NAME_IN_SETUP_CFG.search(text)
        return found[1] if found else None
    found = _NAME_IN_SETUP_PY.search(text)
    if found and found[2]:
        found = re.search(rf"""^\s*{found[2]}\s*=\s*["']({_NAME})["']""", text, re.MULTILINE)
    return found[1] if found else None


def _name_in_pyproject(text: str) -> str | None:
    try:
        settings = tomllib.loads(text)
        name = settings.get("project", {}).get("name") or settings["tool"]["poetry"]["name"]
    except (tomllib.TOMLDecodeError, KeyError, TypeError, AttributeError):
        return None
    return name if isinstance(name, str) and re.fullmatch(_NAME, name) else None


class DeclaredVersions:
    """Many projects write their version into a file, so every commit up to the next bump prints the same one."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._by_blob: dict[str, Version | None] = {}

    def commits(self, layout: Layout, releases: list[str]) -> dict[Version, set[str]]:
        """For each version, the commits that declare it, on the trunk and on the branches of these commits."""
        history = self._history
        off_trunk = {commit.sha for release in releases for commit in history.branch(release)[1]}
        declaring: defaultdict[Version, set[str]] = defaultdict(set)
        for path in self._version_files(layout):
            for start, end in pairwise([*history.touching(path), len(history.trunk)]):
                if version := self._declared_in(history.trunk[start].changes[path], path):
                    declaring[version].update(commit.sha for commit in history.trunk[start:end])
            for sha in off_trunk:
                if version := self._declared_in(history.blob_at(sha, path), path):
                    declaring[version].add(sha)
        return dict(declaring)

    def at(self, sha: str, layout: Layout) -> set[Version]:
        """The versions that one commit declares."""
        found = (self._declared_in(self._history.blob_at(sha, path), path) for path in self._version_files(layout))
        return set(filter(None, found))

    def _version_files(self, layout: Layout) -> Iterator[str]:
        for package in layout.packages:
            yield from (f"{package}/{name}" for name in (*_VERSION_MODULES, *_VERSION_FILES))
        projects = {layout.folder, *layout.prefixes, *(prefix.removesuffix("src/") for prefix in layout.prefixes)}
        for project in projects:
            yield from (project + name for name in (*_PACKAGING_FILES, *_VERSION_FILES))

    def _declared_in(self, blob: str | None, path: str) -> Version | None:
        if blob is None:
            return None
        if blob not in self._by_blob:
            source = self._history.source(blob)
            if path.endswith(_VERSION_FILES):
                text = source.line(1)
            else:
                text = next((found[1] for line in source.lines if (found := _ASSIGNED_VERSION.match(line))), "")
            self._by_blob[blob] = version_of(text)
        return self._by_blob[blob]
