"""All the code that a repository's reports can be about: its own packages, and those that they require."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from packaging.utils import canonicalize_name

from index.code.codebase import Codebase
from index.code.facts import Fix
from index.code.fixes.locate import locate
from index.code.layout import is_auxiliary
from index.code.requirements.read import requirements_of
from signatures.errors import FixtrailError


@dataclass(frozen=True, slots=True)
class DependencySource:
    git: Path | None = None
    wheels: str | None = None
    repository: str | None = None
    """`OWNER/NAME`, where the address that it is cloned from tells."""


class Packages:
    """A dependency is code with releases and no threads. Each has its own lock, so a slow one delays no other."""

    def __init__(
        self,
        main: Codebase,
        cache: Path,
        sources: Mapping[str, DependencySource] | None = None,
        index: str | None = None,
    ) -> None:
        """Dependencies with no source of their own are read from the simple `index`, if there is one."""
        self.main = main
        self._cache, self._sources, self._index = cache, sources or {}, index
        self._dependencies: dict[str, Codebase] = {}
        self._lock = threading.Lock()

    @property
    def own(self) -> list[Codebase]:
        """The repository's packages, the main one first."""
        return [self.main, *self.main.siblings]

    def named(self, name: str | None, moment: datetime | None = None) -> Codebase | None:
        """One of the repository's packages, or a dependency. None names the main package."""
        if name is None:
            return self.main
        name = canonicalize_name(name)
        return next((each for each in self.own if each.package == name), None) or self.dependency(name, moment)

    def dependency(self, name: str, moment: datetime | None = None) -> Codebase | None:
        """The index is asked only for what the repository requires, so that no report chooses what is fetched."""
        source = self._sources.get(name)
        if source is None and self._index and name in self.required(moment):
            source = DependencySource(wheels=self._index)
        if source is None:
            return None
        with self._lock:
            if name not in self._dependencies:
                self._dependencies[name] = Codebase(
                    git=source.git, wheels=source.wheels, package=name, cache=self._cache, is_dependency=True
                )
            return self._dependencies[name]

    def required(self, moment: datetime | None = None) -> set[str]:
        """What the default branch or the latest release of any own package requires."""
        names: set[str] = set()
        for trees in (codebase.trees(moment) for codebase in self.own):
            latest = [trees.release(release.version) for release in trees.releases[-1:]]
            for tree in filter(None, [trees.default_branch(), *latest]):
                names |= requirements_of(tree).names
        return names - {codebase.package for codebase in self.own}

    def in_repository(self, repository: str) -> Codebase | None:
        """The dependency whose git history is that of `OWNER/NAME`. A local clone goes by its package's name."""
        owner_and_name, name = repository.lower(), canonicalize_name(repository.partition("/")[2])
        for package, source in self._sources.items():
            if source.git and (source.repository == owner_and_name if source.repository else package == name):
                return self.dependency(package)
        return None

    def fixed_by(self, fix: Fix, moment: datetime | None = None) -> list[Codebase]:
        """The packages that a fix is in. Empty for one in a project whose code is not at hand."""
        if fix.repository:
            return list(filter(None, [self.in_repository(fix.repository)]))
        if not (fix.pulls or fix.commits):
            return list(filter(None, [self.named(fix.package, moment)]))
        own, history = self.own, self.main.history
        if len(own) == 1 or history is None:
            return [self.main]
        changed = {path for commit in locate(fix, history, moment).commits for path in commit.paths}
        code = [path for path in changed if not is_auxiliary(path)]
        return [codebase for codebase in own if any(map(codebase.owns, code))] or [self.main]

    def refresh_dependencies(self) -> None:
        """Notice new releases of those that are open. One that cannot be read keeps what was known of it."""
        for codebase in list(self._dependencies.values()):
            with suppress(FixtrailError):
                codebase.refresh()

    def close(self) -> None:
        for codebase in (self.main, *self._dependencies.values()):
            codebase.close()
