"""All the code that is known of one package: its history, its wheels and the releases that they make."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

from packaging.utils import canonicalize_name
from packaging.version import Version

from index.code.facts import Build, PackagePlace, Release, Stretch
from index.code.layout import Layout
from index.code.product import native_product
from index.code.project import DeclaredVersions, distributions
from index.code.tags import UNNAMED, tagged_releases
from index.code.versions import release_order
from index.git.command import Git
from index.git.history import History
from index.wheels.archive import HostRule, Wheel, WheelError, WheelSource
from index.wheels.published import PublishedWheels

_WHEELS_FOR_LAYOUT = 2


class PackageCode:
    def __init__(
        self,
        git: Path | History | None,
        wheels: str | WheelSource | None,
        package: str | None,
        cache: Path,
        places: Mapping[str, PackagePlace] | None = None,
        may_reach: HostRule | None = None,
        likely_package: str | None = None,
    ) -> None:
        """A `History` is shared with the repository's other packages, and stays open when this one is closed."""
        self._places = places or {}
        self._has_index = isinstance(wheels, str) and wheels.lower().startswith(("http://", "https://"))
        self._given, self._likely = package, likely_package
        self._own_git = Git(git) if isinstance(git, Path) else None
        self.history = git if isinstance(git, History) else History(self._own_git, cache) if self._own_git else None
        self._refs = self.history.refs if self.history else None
        self.package = package or next(iter(self.distributions), None)
        try:
            self.wheels = PublishedWheels(wheels, self.package, cache, may_reach) if wheels else None
        except WheelError:
            if self._own_git:
                self._own_git.close()
            raise
        self.package = self.package or self._guess_package()
        self._declared = DeclaredVersions(self.history) if self.history else None
        self._path_count = len(self.history.paths) if self.history else 0
        self._is_layout_partial = False

    def refresh(self) -> bool:
        """Notice new commits, tags and wheels, and say whether there were any."""
        if self.history and self._own_git:
            self.history.refresh()
        seen, self._refs = self._refs, self.history.refs if self.history else None
        new_commits = self._refs is not seen
        new_wheels = self.wheels is not None and self.wheels.refresh()
        if new_commits or new_wheels:
            self._forget("_releases", "_declaring", "distributions", "_product", "_python_distributions")
        path_count = len(self.history.paths) if self.history else 0
        if new_wheels or path_count != self._path_count or self._is_layout_partial:
            self._forget("layout")
            self._is_layout_partial = False
        self._path_count = path_count
        if self.package is None:
            self.package = next(iter(self.distributions), None) or self._guess_package()
            self._forget("layout", "_releases")
        return new_commits or new_wheels

    def close(self) -> None:
        if self._own_git:
            self._own_git.close()
        if self.wheels:
            self.wheels.close()

    @cached_property
    def distributions(self) -> dict[str, str]:
        """The repository's packages and their folders, the main one first."""
        if self.history is None:
            return {}
        placed = {name: place.folder for name, place in self._places.items() if place.folder is not None}
        found = self._python_distributions
        if self._product:
            found = {canonicalize_name(self._product): ""} | {name: folder for name, folder in found.items() if folder}
        return {
            name: folder for name, folder in found.items() if name in placed or folder not in placed.values()
        } | placed

    @property
    def is_python_package(self) -> bool:
        """Whether people install it with pip."""
        if self.wheels or self.history is None or not self.is_main or self.package in self._python_distributions:
            return True
        return not self._product and bool(self._python_distributions or self.layout.roots)

    @property
    def title(self) -> str | None:
        """The name to print: a native product's as its build file spells it."""
        is_product = self._product and canonicalize_name(self._product) == self.package
        return self._product if is_product else self.package

    @cached_property
    def _python_distributions(self) -> dict[str, str]:
        return distributions(self.history) if self.history else {}

    @cached_property
    def _product(self) -> str | None:
        """The name of the native program that the repository builds, if that is not shipped as a Python package."""
        name = native_product(self.history, self._python_distributions) if self.history else None
        if name is None or name:
            return name
        # A workspace has no name of its own.
        name = self._likely or (None if self._given in self._python_distributions else self._given)
        return None if name in self._python_distributions else name

    @property
    def folder(self) -> str:
        """Where this package's packaging files are."""
        return self.distributions.get(self.package or "", next(iter(self.distributions.values()), ""))

    @property
    def is_main(self) -> bool:
        return self.package not in list(self.distributions)[1:]

    def owns(self, path: str) -> bool:
        """Whether a file is this package's. It belongs to the nearest package around it, or else to the main one."""
        around = [folder for folder in self.distributions.values() if path.startswith(folder)]
        return max(around, key=len) == self.folder if around else self.is_main

    @cached_property
    def layout(self) -> Layout:
        paths = self.history.paths if self.history else []
        if len(self.distributions) > 1:
            paths = list(filter(self.owns, paths))
        if self.wheels and not (paths := paths or self.wheels.installed_paths()):
            wheels = list(self.wheels.by_version.values())
            # The oldest too, for modules that were removed since.
            for wheel in {*wheels[:1], *wheels[-_WHEELS_FOR_LAYOUT:]}:
                paths += self._files_in(self.wheels, wheel)
        return Layout(paths, self.package, "" if self.is_main else self.folder)

    def releases(self, moment: datetime | None = None) -> list[Release]:
        """In the order of their versions."""
        return [release for release in self._releases.values() if _existed(release, moment)]

    def release(self, version: Version | None, moment: datetime | None = None) -> Release | None:
        release = self._releases.get(version) if version else None
        return release if release and _existed(release, moment) else None

    def may_miss_releases(self, moment: datetime | None = None) -> bool:
        """Whether newer releases may exist: the clone was not fetched lately, and no index lists them."""
        is_listed = self._has_index and self.wheels is not None and not self.wheels.problem
        return self.history is not None and self.history.may_be_behind(moment) and not is_listed

    def wheel(self, release: Release) -> Wheel | None:
        return self.wheels.by_version.get(release_order(release.version)) if self.wheels else None

    def commits_declaring(self, version: Version, moment: datetime | None = None) -> set[str]:
        """The commits that would print this version, if the project keeps its version in a file."""
        commits = self._declaring.get(version, set())
        history = self.history
        if history is None or moment is None:
            return set(commits)
        return {sha for sha in commits if history[sha].date <= moment}

    def commits_of(self, build: Build) -> list[str]:
        """Every commit that a build can be, apart from its releases."""
        stretches = build.stretches or ([build.commits] if build.commits else [])
        return [sha for stretch in stretches for sha in self._commits_in(stretch)]

    def _commits_in(self, stretch: Stretch) -> list[str]:
        if self.history is None:
            return list(stretch)
        first, last = map(self.history.position, stretch)
        if first is None or last is None:
            return list(dict.fromkeys(stretch))
        return [commit.sha for commit in self.history.trunk[first : last + 1]]

    @cached_property
    def _releases(self) -> dict[Version, Release]:
        releases = self._tagged(self.history) if self.history else {}
        for version, wheel in self.wheels.by_version.items() if self.wheels else ():
            known = releases.get(version) or Release(str(version), wheel.date)
            releases[version] = replace(known, yanked=wheel.yanked)
        return dict(sorted(releases.items()))

    def _tagged(self, history: History) -> dict[Version, Release]:
        """This package's tagged releases.

        A tag that names no package is the main one's, unless the packages are released together.
        """
        names = {self.package or UNNAMED, canonicalize_name(PurePosixPath(self.folder).name)} - {UNNAMED}
        tags = {name: canonicalize_name(place.tag) for name, place in self._places.items() if place.tag}
        names |= {tags[self.package]} if self.package in tags else set()
        others = {*list(self.distributions)[1 if self.is_main else 0 :], *tags.values()} - names
        if not self.is_main and (own := tagged_releases(history.refs.tags, names, others, history.reach)):
            return own
        shared = tagged_releases(history.refs.tags, {*names, UNNAMED}, others, history.reach)
        return shared if self.is_main else {one: tag for one, tag in shared.items() if self._is_part_of(tag, one)}

    def _is_part_of(self, release: Release, version: Version) -> bool:
        """Whether this package existed at the main one's tag, and declared no other version."""
        if not (self.history and self._declared and release.commit):
            return False
        exists = any(self.history.blob_at(release.commit, f"{top}/__init__.py") for top in self.layout.packages)
        return exists and version in (self._declared.at(release.commit, self.layout) or {version})

    @cached_property
    def _declaring(self) -> dict[Version, set[str]]:
        tagged = [release.commit for release in self._releases.values() if release.commit]
        return self._declared.commits(self.layout, tagged) if self._declared else {}

    def _guess_package(self) -> str | None:
        if self.wheels and self.wheels.package:
            return self.wheels.package
        roots = Layout(self.history.paths, None).roots if self.history else []
        return canonicalize_name(roots[0]) if len(roots) == 1 else None

    def _forget(self, *cached_properties: str) -> None:
        for name in cached_properties:
            vars(self).pop(name, None)

    def _files_in(self, wheels: PublishedWheels, wheel: Wheel) -> list[str]:
        try:
            return list(wheels.listing(wheel))
        except WheelError as error:
            wheels.warn(error)
            self._is_layout_partial = True
            return []


def _existed(release: Release, moment: datetime | None) -> bool:
    return moment is None or release.date is None or release.date <= moment
