"""The way in: one package's code, from git, from wheels, from both or from neither."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from packaging.utils import canonicalize_name

from index.code.carried import Carried
from index.code.dating.identify import build_of, identify
from index.code.facts import Build, Containment, Fix, FixStatus, PackagePlace, Release
from index.code.fixes.checker import FixChecker
from index.code.package_code import PackageCode
from index.code.trees import Trees
from index.code.versions import version_of
from index.git.commits import Commit
from index.git.history import History
from index.wheels.archive import HostRule, WheelSource
from index.wheels.published import PublishedWheels
from signatures.facts import Frame, Report


class Codebase:
    """One package's code, releases and fixes.

    Reads nothing until it is asked, and may be asked from several threads.

    With a `moment`, only the commits, tags and wheels that existed then are seen.
    """

    def __init__(
        self,
        *,
        git: Path | History | None,
        wheels: str | WheelSource | None,
        package: str | None,
        cache: Path,
        likely_package: str | None = None,
        places: Mapping[str, PackagePlace] | None = None,
        is_dependency: bool = False,
        may_reach: HostRule | None = None,
    ) -> None:
        self._may_reach = may_reach
        self.is_dependency = is_dependency
        self.carrying: Callable[[Fix], Carried | None] = lambda _: None
        """Finds the project inside this one that a fix belongs to. `Packages` sets it."""
        self._places = places or {}
        self.revision = 0
        """Rises whenever new commits, tags or wheels are noticed."""
        self._siblings: dict[str, Codebase] = {}
        self._likely_package = likely_package
        self._git, self._wheels, self._cache = git, wheels, cache
        self._package = canonicalize_name(package) if package else None
        self._lock = threading.RLock()
        self._opened: tuple[PackageCode, FixChecker] | None = None

    @property
    def package(self) -> str | None:
        """The package's name: as given, or else as the repository or the wheels name it, or else a guess."""
        if self._package:
            return self._package
        with self._open() as (catalog, _):
            return catalog.package or self._likely_package

    @property
    def title(self) -> str | None:
        """The name to print, such as `engine.cpp` for the package `engine-cpp`."""
        with self._open() as (catalog, _):
            return catalog.title or self._likely_package

    @property
    def is_python_package(self) -> bool:
        """False for a native program, which pip does not install."""
        with self._open() as (catalog, _):
            return catalog.is_python_package

    @property
    def folder(self) -> str:
        """Where the package's `pyproject.toml` or `setup.py` is, as `python/`. Empty for the repository's top."""
        with self._open() as (catalog, _):
            return catalog.folder

    @property
    def siblings(self) -> list["Codebase"]:
        """The repository's other packages. They share this one's history and its lock."""
        with self._open() as (catalog, _):
            names = [name for name, folder in catalog.distributions.items() if folder != catalog.folder]
            for name in set(names) - set(self._siblings):
                wheels = self._places.get(name, PackagePlace()).wheels or self._wheels
                self._siblings[name] = Codebase(
                    git=catalog.history, wheels=wheels, package=name, cache=self._cache, places=self._places
                )
                self._siblings[name]._lock = self._lock
            return [self._siblings[name] for name in names]

    def owns(self, path: str) -> bool:
        """Whether a file of the repository belongs to this package."""
        with self._open() as (catalog, _):
            return catalog.owns(path)

    @property
    def history(self) -> History | None:
        with self._open() as (catalog, _):
            return catalog.history

    @property
    def published(self) -> PublishedWheels | None:
        with self._open() as (catalog, _):
            return catalog.wheels

    @property
    def problem(self) -> str | None:
        """Why the list of wheels is missing or out of date. For a log or a terminal, not for a comment."""
        with self._open() as (catalog, _):
            return catalog.wheels.problem if catalog.wheels else None

    @property
    def gaps(self) -> list[str]:
        """What keeps some of the code from being seen. For a terminal, like `problem`."""
        is_shallow = self.history is not None and self.history.refs.shallow
        shallow = "this clone is shallow; `git fetch --unshallow` gets the rest" if is_shallow else None
        return list(filter(None, [self.problem, shallow]))

    @property
    def is_unreachable(self) -> bool:
        """Whether its index failed, so that nothing is known of its wheels."""
        with self._open() as (catalog, _):
            return catalog.wheels is not None and catalog.wheels.has_failed and not catalog.wheels.by_version

    def refresh(self) -> None:
        """Notice new commits, tags and wheels."""
        with self._lock:
            if self._opened is None:
                return
            catalog, checker = self._opened
            if catalog.refresh():
                checker.refresh()
                self.revision += 1
            for sibling in self._siblings.values():
                sibling.refresh()

    def close(self) -> None:
        with self._lock:
            if self._opened:
                self._opened[0].close()
            while self._siblings:
                self._siblings.popitem()[1].close()
            self._opened = None

    def releases(self, moment: datetime | None = None) -> list[Release]:
        """Lowest version first."""
        with self._open() as (catalog, _):
            return catalog.releases(moment)

    def trees(self, moment: datetime | None = None) -> Trees:
        """The files of each release and commit."""
        with self._open() as (catalog, _):
            return Trees(catalog, moment, self._lock)

    def identify(self, report: Report, moment: datetime | None = None) -> Build:
        """The code that a reporter runs, from the stated version and the traceback."""
        with self._open() as (catalog, _):
            return identify(report, self.package, catalog, moment)

    def build_of(self, version: str, moment: datetime | None = None) -> Build:
        """The code that a version or a commit stands for."""
        with self._open() as (catalog, _):
            return build_of(version, catalog, moment)

    def status(self, fix: Fix, moment: datetime | None = None, *, example_version: str | None = None) -> FixStatus:
        """Whether a fix is merged and released.

        `example_version` shows how to spell a nightly that a thread names by its date alone.
        """
        with self._open() as (_, checker):
            return checker.status(fix, moment, example_version)

    def contains(
        self, fix: Fix, build: Build, moment: datetime | None = None, *, check_latest: bool = False
    ) -> Containment:
        """Whether a build has a fix. `check_latest` also asks the latest release, at the cost of all later history."""
        with self._open() as (_, checker):
            return checker.contains(fix, build, moment, check_latest)

    def changes_lacking(self, build: Build, moment: datetime | None = None) -> list[Commit]:
        """The default branch's commits that are not ancestors of all that a build can be, oldest first.

        For unknown code that is every commit. Backports are not looked for: `contains` does that.
        """
        with self._open() as (catalog, _):
            history = catalog.history
            if history is None:
                return []
            releases = [catalog.release(version_of(version), moment) for version in build.releases]
            commits = [*catalog.commits_of(build), *(release.commit for release in releases if release)]
            shared = min((history.reach(sha) for sha in commits if sha and sha in history), default=-1)
            return history.commits(moment)[shared + 1 :]

    def repository_path(self, frame: Frame) -> str | None:
        """A frame's file in the repository. Of a package that has moved, the path that was changed last."""
        with self._open() as (catalog, _):
            history = catalog.history
            if history is None:
                return None
            module = catalog.layout.find_module(frame)
            if module is None:
                return catalog.layout.find_path(frame)
            return max(catalog.layout.paths_of(module), key=lambda path: _last_written(history, path))

    @contextmanager
    def _open(self) -> Iterator[tuple[PackageCode, FixChecker]]:
        with self._lock:
            if self._opened is None:
                catalog = PackageCode(
                    self._git,
                    self._wheels,
                    self._package,
                    self._cache,
                    self._places,
                    self._may_reach,
                    self._likely_package,
                )
                self._opened = catalog, FixChecker(catalog, lambda fix: self.carrying(fix))
            yield self._opened


def _last_written(history: History, path: str) -> int:
    return max((position for position in history.touching(path) if history.trunk[position].changes[path]), default=-1)
