"""All the code that a repository's reports can be about: its own packages, and those that they require."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name

from index.code.carried import Carried
from index.code.codebase import Codebase
from index.code.facts import Fix, FixStatus, PackagePlace
from index.code.fixes.locate import locate
from index.code.layout import is_auxiliary
from index.git.remotes import is_git_url, is_remote
from index.repository import Repository
from index.requirements.origins import may_ask_index
from index.requirements.read import requirements_of
from index.wheels.archive import HostRule, WheelError
from index.wheels.published import PublishedWheels
from signatures.errors import FixtrailError
from signatures.facts import Report


@dataclass(frozen=True, slots=True)
class DependencySource:
    git: Path | None = None
    wheels: str | None = None
    repository: str | None = None
    """`OWNER/NAME`, where the address that it is cloned from tells."""

    @classmethod
    def at(cls, location: str, mirror: Path) -> Self:
        """Tell what a folder or an address holds. A git URL is read from its `mirror`."""
        if is_git_url(location):
            owner_and_name = "/".join(re.split("[/:]", location.lower().rstrip("/").removesuffix(".git"))[-2:])
            return cls(git=mirror, repository=owner_and_name)
        if is_remote(location) or any(Path(location).glob("*.whl")):
            return cls(wheels=location)
        return cls(git=Path(location))


def mirror_of(dependency: str, folder: Path) -> Path:
    return folder / "dependencies" / f"{dependency}.git"


class Packages:
    """A dependency is code with releases and no threads. Each has its own lock, so a slow one delays no other."""

    def __init__(
        self,
        main: Codebase,
        cache: Path,
        sources: Mapping[str, DependencySource] | None = None,
        index: str | None = None,
        may_reach: HostRule = lambda _: False,
        is_secret: bool = False,
    ) -> None:
        """Dependencies with no source of their own are read from the simple `index`, if there is one.

        An index may link only to its own host, and to those that `may_reach` allows. With `is_secret`, it is not told
        the repository's own names, nor any but its well-known requirements.
        """
        self._may_reach, self._is_secret = may_reach, is_secret
        self.main = main
        self._cache, self._sources, self._index = cache, sources or {}, index
        self._dependencies: dict[tuple[str, DependencySource], Codebase] = {}
        self._carried: dict[str, tuple[object, Carried]] = {}
        self._required: dict[str | None, tuple[int, frozenset[str]]] = {}
        main.carrying = self._carrying

    @classmethod
    def of(
        cls,
        repository: Repository,
        git: Path | None,
        cache: Path,
        index: str | None,
        may_reach: HostRule,
        mirrors: Path | None = None,
    ) -> Self:
        """Open a repository's code, whose history is in `git`. Mirrors of dependencies are in the cache by default."""
        main = Codebase(
            git=git,
            wheels=repository.wheels,
            package=repository.package,
            cache=cache,
            # With no code to tell, the package is most often named after the repository.
            likely_package=canonicalize_name(repository.name.partition("/")[2]),
            places={name: PackagePlace(**place) for name, place in repository.packages.items()},
        )
        sources = {
            name: DependencySource.at(location, mirror_of(name, mirrors or cache))
            for name, location in repository.dependencies.items()
        }
        is_secret = index is not None and not repository.is_public and _is_pypi(index)
        return cls(main, cache, sources, index, may_reach, is_secret=is_secret)

    @property
    def own(self) -> list[Codebase]:
        """The repository's packages, the main one first."""
        return [self.main, *self.main.siblings]

    @property
    def other_names(self) -> frozenset[str]:
        """The packages beside the main one that a thread may give a version of."""
        return frozenset([*self.at_hand, *self.required()])

    @property
    def at_hand(self) -> list[str]:
        """The repository's further packages, and the dependencies that have a source of their own."""
        return [*(codebase.package or "" for codebase in self.main.siblings), *self._sources]

    def named(self, name: str | None, moment: datetime | None = None) -> Codebase:
        """None names the main package. A package with no code at hand still has versions that can be compared."""
        own = next((each for each in self.own if name in (None, each.package)), None)
        return own or self.dependency(name or "", moment) or self._opened(name or "", DependencySource())

    def dependency(self, name: str, moment: datetime | None = None) -> Codebase | None:
        """The index is asked only for what the repository requires, so that no report chooses what is fetched."""
        source = self._sources.get(name)
        if source is None and self._index and name in self.required(moment):
            source = self._on_index(name, moment)
        if source is None or (source.git and not source.git.exists()):  # A mirror is fetched by the next poll.
            return None
        return self._opened(name, source)

    def callers(self) -> list[Codebase]:
        """Other projects in the traceback whose requirements advice must keep to. Only an environment knows them."""
        return []

    def real_name(self, guess: str) -> str:
        """Correct a package's name that was guessed from a module's. Only an environment can."""
        return guess

    def is_on_index(self, name: str) -> bool:
        """False where the reporter's copy is known to come from elsewhere. Only an environment knows that."""
        return True

    def observed(self, report: Report) -> Report:
        """Return the report with all that is known of its machine. A repository knows nothing beyond the text."""
        return report

    def published(self, codebase: Codebase, moment: datetime | None = None) -> PublishedWheels | None:
        """What is published under a package's name: its own wheels, or else the index's, which may be a namesake's."""
        name = codebase.package or ""
        if codebase.published or not self._index or not (codebase in self.own or name in self.required(moment)):
            return codebase.published
        source = self._on_index(name, moment) if codebase.is_python_package else None
        listed = self._opened(name, source) if source else None
        if listed:
            listed.refresh()
        return listed.published if listed else None

    def required(self, moment: datetime | None = None) -> set[str]:
        """What the default branch or the latest release of any own package requires."""
        names = {name for codebase in self.own for name in self._required_by(codebase, moment)}
        return names - {codebase.package for codebase in self.own}

    def in_repository(self, repository: str) -> Codebase | None:
        """The dependency whose git history is that of `OWNER/NAME`. A local clone goes by its package's name."""
        owner_and_name, name = repository.lower(), canonicalize_name(repository.partition("/")[2])
        for package, source in self._sources.items():
            if source.git and (source.repository == owner_and_name if source.repository else package == name):
                return self.dependency(package)
        return None

    def repository_of(self, name: str) -> str | None:
        """`OWNER/NAME` of a dependency's git history, where its address tells."""
        return self._sources.get(name, DependencySource()).repository

    def carried(self) -> list[Carried]:
        """The dependencies with a git history that the main package has inside it, pinned or copied."""
        outer = self.main.history
        found = []
        for name in self._sources if outer else ():
            inner = self.dependency(name) if self._sources[name].git and name not in self.required() else None
            if outer and inner and (history := inner.history):
                state = outer.refs.tip, history.refs.tip, len(history.refs.tags)
                if name not in self._carried or self._carried[name][0] != state:
                    self._carried[name] = state, Carried(outer, inner, history)
                found.append(self._carried[name][1])
        return [each for each in found if each.is_carried]

    def _carrying(self, fix: Fix) -> Carried | None:
        if not (fix.pulls or fix.commits) or not (fix.repository or fix.package in self._sources):
            return None
        inner = self.in_repository(fix.repository) if fix.repository else self.dependency(fix.package or "")
        return next((each for each in self.carried() if each.inner is inner), None)

    def fixed_by(self, fix: Fix, moment: datetime | None = None) -> list[Codebase]:
        """The packages that a fix is in. Empty for one in a project whose code is not at hand."""
        if self._carrying(fix):
            return [self.main]
        if fix.repository:
            return list(filter(None, [self.in_repository(fix.repository)]))
        if not (fix.pulls or fix.commits):
            return [self.named(fix.package, moment)]
        own, history = self.own, self.main.history
        if len(own) == 1 or history is None:
            return [self.main]
        changed = {path for commit in locate(fix, history, moment).commits for path in commit.paths}
        code = [path for path in changed if not is_auxiliary(path)]
        return [codebase for codebase in own if any(map(codebase.owns, code))] or [self.main]

    def status(self, fix: Fix, moment: datetime | None = None) -> FixStatus:
        """How far a fix has come. One that is in several packages is only as far as the slowest of them."""
        found = [codebase.status(fix, moment) for codebase in self.fixed_by(fix, moment)]
        return min(found, key=lambda status: status.first_release is not None, default=FixStatus(None, source="thread"))

    def refresh_dependencies(self) -> None:
        """Notice new releases of those that are open. One that cannot be read keeps what was known of it."""
        for codebase in list(self._dependencies.values()):
            with suppress(FixtrailError):
                codebase.refresh()

    def close(self) -> None:
        for codebase in (self.main, *self._dependencies.values()):
            codebase.close()

    def _required_by(self, codebase: Codebase, moment: datetime | None) -> frozenset[str]:
        revision, known = codebase.revision, self._required.get(codebase.package)
        if moment is None and known and known[0] == revision:
            return known[1]
        trees = codebase.trees(moment)
        ends = [trees.default_branch(), *(trees.release(release.version) for release in trees.releases[-1:])]
        try:
            names = frozenset(name for tree in ends if tree for name in requirements_of(tree).names)
        except WheelError:
            return frozenset()
        if moment is None:
            self._required[codebase.package] = revision, names
        return names

    def _on_index(self, name: str, moment: datetime | None) -> DependencySource | None:
        projects = (codebase.trees(moment) for codebase in self.own)
        if self._index and may_ask_index(name, projects, self._index, is_secret=self._is_secret):
            return DependencySource(wheels=f"{self._index.rstrip('/')}/{name}/")
        return None

    def _opened(self, name: str, source: DependencySource) -> Codebase:
        made = Codebase(
            git=source.git,
            wheels=source.wheels,
            package=name,
            cache=self._cache,
            is_dependency=True,
            may_reach=self._may_reach,
        )
        return self._dependencies.setdefault((name, source), made)


def _is_pypi(index: str) -> bool:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT  # Slow to import, and most commands use no index.

    return urlsplit(index).hostname == urlsplit(PYPI_SIMPLE_ENDPOINT).hostname
