"""Another project that a repository carries inside it: as a submodule, as a copy, or fetched by its build."""

import re
from collections import defaultdict
from datetime import datetime
from functools import cached_property, lru_cache
from posixpath import basename, commonprefix
from typing import TYPE_CHECKING, NamedTuple

from index.code.facts import Build, Fix
from index.code.layout import is_auxiliary, letters_of
from index.code.trees import GitTree, Tree
from index.git.commits import SUBMODULE, Commit
from index.git.history import History
from index.syntax import SourceFile, language_of

if TYPE_CHECKING:
    from index.code.codebase import Codebase

_COMMITS_SAMPLED = 16
_SHARED_LINES = 0.6
_BUILD_FILE = re.compile(r"(?:^|/)(?:[^./]+|[Mm]akefile[^/]*|[^/]+\.(?:cmake|mk|txt|bzl|sh|version|commit))$")
_REVISION = re.compile(r"\b([0-9a-f]{40})\b|\bGIT_TAG\s+\"?([\w.-]+)|\A\s*([\w.-]+)\s*\Z")


class Pin(NamedTuple):
    commit: str
    """The inner repository's commit."""
    path: str
    """The submodule, or the build file that names the commit."""
    is_submodule: bool


class Carried:
    """What each commit of the outer repository has of the inner one."""

    def __init__(self, outer: History, inner: "Codebase", history: History) -> None:
        self.inner = inner
        self.history = history
        """The inner repository's."""
        self._outer = outer
        self._name = letters_of(inner.package or "")
        # A build file that pins a Python package only says what to install beside the project.
        self._is_native = not inner.is_python_package
        self.pin = lru_cache(maxsize=4096)(self._pin)
        self._named_in = lru_cache(maxsize=4096)(self._revisions_in)

    @cached_property
    def is_carried(self) -> bool:
        """Whether any of a spread of the outer commits pins the inner project or has one of its files."""
        trunk = self._outer.trunk
        sample = trunk[:: -max(len(trunk) // _COMMITS_SAMPLED, 1)]
        if any(self.pin(commit.sha) for commit in sample):
            return True
        return self._is_native and not _source_blobs(self.history).isdisjoint(_source_blobs(self._outer))

    def tree(self, outer: Tree, moment: datetime | None = None) -> GitTree | None:
        """Return the inner project's files at the commit that an outer release or commit pins."""
        pin = self.pin(outer.commit) if outer.commit else None
        return self.inner.trees(moment).commit(pin.commit) if pin else None

    def build(self, outer: list[Tree]) -> Build:
        """Return the inner build of the trees that an outer build can be. It is unknown if one has no pin."""
        pins = [self.pin(tree.commit) if tree.commit else None for tree in outer]
        commits = sorted({pin.commit for pin in pins if pin}, key=self.history.reach)
        if not commits or None in pins:
            return Build()
        stretches = tuple((sha, sha) for sha in commits)
        return Build(commits=(commits[0], commits[-1]), agreement="stated-only", stretches=stretches)

    def fix(self, commit: Commit) -> Fix:
        """Name an inner commit so that the outer `Codebase` answers for it, with its own releases."""
        return Fix(commits=(commit.sha,), package=self.inner.package)

    def copy_of(self, path: str, original: SourceFile, sha: str) -> SourceFile | None:
        """Return the copy that an outer commit has of an inner file: a namesake that shares most of its lines."""
        namesakes = [other for other in self._by_name[basename(path)] if self._outer.blob_at(sha, other)]
        namesakes.sort(key=lambda other: -len(commonprefix([other[::-1], path[::-1]])))
        lines = set(original.lines)
        for other in namesakes:
            copy = self._outer.find_source(self._outer.blob_at(sha, other))
            if copy and len(lines.intersection(copy.lines)) >= _SHARED_LINES * min(len(lines), len(set(copy.lines))):
                return copy
        return None

    def turning_points(self, paths: list[str]) -> list[int]:
        """Return the outer positions that may move the pin, or change the copy of one of these inner files."""
        copies = [other for path in paths for other in self._by_name[basename(path)]]
        return sorted(
            {at for path in (*self._submodules, *self._build_files, *copies) for at in self._outer.touching(path)}
        )

    def _pin(self, sha: str) -> Pin | None:
        """The inner version that a commit pins: a submodule's commit, or else the one that all build files name."""
        for path in self._submodules:
            link = self._outer.blob_at(sha, path) or ""
            if link.startswith(SUBMODULE) and (commit := self.history.find(link.removeprefix(SUBMODULE))):
                return Pin(commit.sha, path, is_submodule=True)
        blobs = {path: blob for path in self._build_files if (blob := self._outer.blob_at(sha, path))}
        named = {commit: path for path, blob in blobs.items() for commit in self._named_in(path, blob)}
        return Pin(*named.popitem(), is_submodule=False) if len(named) == 1 else None

    def _revisions_in(self, path: str, blob: str) -> list[str]:
        """Return the inner commits that a build file names, if it names the inner project too."""
        source = self._outer.find_source(blob)
        text = "\n".join(source.lines) if source else ""
        commits = []
        for found in _REVISION.finditer(text) if self._name in letters_of(path + text) else ():
            # A hash can only be the inner project's, but another project may have a tag of the same name.
            is_its_tag = self._name in letters_of(path + text[: found.start()].rpartition("(")[2])
            name = found[found.lastindex or 0]
            if commit := self.history.find(self._tags.get(name, name) if is_its_tag else name):
                commits.append(commit.sha)
        return commits

    @cached_property
    def _tags(self) -> dict[str, str]:
        return {tag.name: tag.commit for tag in self.history.refs.tags}

    @cached_property
    def _submodules(self) -> list[str]:
        changes = (change for commit in self._outer.trunk for change in commit.changes.items())
        return sorted({path for path, blob in changes if blob and blob.startswith(SUBMODULE)})

    @cached_property
    def _build_files(self) -> list[str]:
        paths = self._outer.paths if self._is_native else []
        return sorted(path for path in paths if _BUILD_FILE.search(path) and not is_auxiliary(path))

    @cached_property
    def _by_name(self) -> defaultdict[str, list[str]]:
        paths: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(self._outer.paths):
            paths[basename(path)].append(path)
        return paths


def _source_blobs(history: History) -> set[tuple[str, str | None]]:
    changes = (change for commit in history.trunk for change in commit.changes.items())
    return {(basename(path), blob) for path, blob in changes if blob and language_of(path) and path[-3:] != ".py"}
