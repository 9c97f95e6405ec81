"""An environment as the checks see it: one installed package, with all the others as its dependencies."""

import platform
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime

from index.code.codebase import Codebase
from index.code.evidence import evidence
from index.code.facts import Build
from index.installed.distributions import Distribution, Distributions
from index.installed.involved import ran_elsewhere
from index.installed.python import Python
from index.installed.releases import InstalledReleases, ReleaseFinder
from index.packages import Packages
from index.requirements.needs import PYTHON
from signatures.environment.install import read_install_method
from signatures.facts import Package, Report


class InstalledCodebase(Codebase):
    def __init__(self, installed: Distribution, finder: ReleaseFinder, *, is_dependency: bool) -> None:
        releases = finder.of(installed)
        super().__init__(
            git=None, wheels=releases, package=installed.name, cache=finder.cache, is_dependency=is_dependency
        )
        self._installed = installed

    def identify(self, report: Report, moment: datetime | None = None) -> Build:
        """Other releases are compared only if the frames do not fit the installed files: that takes many requests."""
        alone = Codebase(git=None, wheels=InstalledReleases(self._installed), package=self.package, cache=self._cache)
        with closing(alone):
            build = alone.identify(report, moment)
        fits = (
            build.releases
            and build.agreement in ("agrees", "stated-only")
            and not (build.incomplete or build.is_disputed)
        )
        return self._as_installed(build if fits else super().identify(report, moment))

    def build_of(self, version: str, moment: datetime | None = None) -> Build:
        return self._as_installed(super().build_of(version, moment))

    def _as_installed(self, build: Build) -> Build:
        if build.stated != str(self._installed.version):
            return build
        # What is said of a dependency gets its name in front anyway.
        installed = evidence("installed", package=None if self.is_dependency else self.package, version=build.stated)
        told = (installed if each.kind == "stated-release" else each for each in build.evidence)
        return replace(build, evidence=tuple(told))


class InstalledPackages(Packages):
    def __init__(
        self,
        python: Python,
        installed: Distributions,
        finder: ReleaseFinder,
        main: Distribution | None,
        callers: Sequence[Distribution],
    ) -> None:
        """With no `main`, only what needs no code can be checked. `callers` are the packages in the traceback."""
        no_code = Codebase(git=None, wheels=None, package=None, cache=finder.cache)
        super().__init__(InstalledCodebase(main, finder, is_dependency=False) if main else no_code, finder.cache)
        self._python, self._installed, self._finder, self._callers = python, installed, finder, callers
        self._others: dict[str, Codebase] = {}

    def dependency(self, name: str, moment: datetime | None = None) -> Codebase | None:
        found = self._installed.get(self.real_name(name))
        if found is None or not found.has_files or found.name == self.main.package:
            return None
        if found.name not in self._others:
            self._others[found.name] = InstalledCodebase(found, self._finder, is_dependency=True)
        return self._others[found.name]

    def callers(self) -> list[Codebase]:
        return list(filter(None, (self.dependency(each.name) for each in self._callers)))

    def real_name(self, guess: str) -> str:
        is_right = guess in self._installed or guess in ("", PYTHON)
        found = None if is_right else self._installed.providing(guess.replace("-", "_"))
        return found.name if found else guess

    def is_on_index(self, name: str) -> bool:
        found = self._installed.get(self.real_name(name))
        return found is None or self._finder.is_on_index(found)

    def observed(self, report: Report) -> Report:
        """What is installed outranks what the text says, unless the traceback comes from another environment."""
        stated = report.environment
        installed = {name: Package(str(each.version), "listing") for name, each in self._installed.items()}
        if ran_elsewhere(report, self._python):
            packages, python = {**installed, **stated.packages}, stated.python or self._python.version
        else:
            packages, python = installed, self._python.version or stated.python
        frames = report.failure.frames if report.failure else ()
        method = read_install_method(self.main.package, packages, None, frames, "") or "pip"
        system = stated.os or f"{platform.system()} {platform.machine()}"
        return replace(report, environment=replace(stated, packages=packages, python=python, os=system, install=method))

    def close(self) -> None:
        super().close()
        for codebase in self._others.values():
            codebase.close()
