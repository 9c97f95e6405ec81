"""One declared requirement, and all those of one version of a package."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from packaging.markers import Marker
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from index.requirements.markers import holds
from index.requirements.platforms import platform_in

PYTHON = "python"
"""The name under which `requires-python` is listed."""
_LONGEST_REQUIREMENT = 500


@dataclass(frozen=True, slots=True)
class Need:
    """One line of a requirements list."""

    name: str
    """Normalised as in PEP 503."""
    specifier: SpecifierSet
    marker: Marker | None
    path: str
    line: int | None = None
    comment: str = ""
    extra: str | None = None
    platform: str | None = None
    """The accelerator whose builds install it, where each has a requirements file of its own."""
    conditional: bool = False
    """It may not be required as written: only running `setup.py` would tell, or nothing shows that its file is used."""
    with_extras: frozenset[str] = frozenset()
    """The extras that it asks of that package."""

    def admits(self, version: str) -> bool | None:
        """Whether a version is within the specifier. None if it is not a valid version.

        Local parts are ignored, and a nightly or a vendor's `2.1.0a0` counts as the release that it leads to.
        """
        try:
            installed = Version(version)
        except InvalidVersion:
            return None
        public = SpecifierSet(spelled(self.specifier))
        spellings = (installed.public, installed.base_version)
        return any(public.contains(spelling, prereleases=True) for spelling in spellings)


def spelled(specifier: SpecifierSet) -> str:
    """Lower bounds first, and without local parts such as `+cpu`, which only the project's own index has."""
    return ",".join(sorted({str(clause).partition("+")[0] for clause in specifier}, reverse=True))


def read_need(text: str, path: str, line: int | None = None, comment: str = "") -> Need | None:
    """Parse a PEP 508 requirement. None for any other text."""
    if len(text) > _LONGEST_REQUIREMENT:
        return None
    try:
        parsed = Requirement(text.strip())
    except (InvalidRequirement, RecursionError):
        return None
    name, extras = canonicalize_name(parsed.name), frozenset(map(canonicalize_name, parsed.extras))
    return Need(name, parsed.specifier, parsed.marker, path, line, comment, with_extras=extras)


@dataclass(frozen=True, slots=True)
class Requirements:
    """What one version of a package declares, for every platform and extra."""

    needs: tuple[Need, ...] = ()
    paths: tuple[str, ...] = ()
    """The files that were read."""

    @property
    def names(self) -> frozenset[str]:
        """Every distribution that is named, extras included."""
        return frozenset(need.name for need in self.needs) - {PYTHON}

    def of(self, name: str) -> list[Need]:
        """Every declaration of one distribution, whatever its platform, extra or marker."""
        name = canonicalize_name(name)
        return [need for need in self.needs if need.name == name]

    def extras_reached(self, package: str, extras: Iterable[str]) -> set[str]:
        """These extras of the package itself, and those that they include, as `all = ["acme[serve]"]` does."""
        reached, size = set(extras), -1
        while size < len(reached):
            size = len(reached)
            included = (need for need in self.of(package) if canonicalize_name(need.extra or "") in reached)
            reached |= {extra for need in included for extra in need.with_extras}
        return reached

    def applying(self, name: str, platform: str | None = None, markers: Mapping[str, str] | None = None) -> list[Need]:
        """The declarations of one distribution that surely hold on a machine, those of extras last.

        `markers` are the PEP 508 variables that are known. Where the `platform` is unknown or has no file of its own,
        only the files that are for no accelerator in particular count.
        """
        needs = [need for need in self.of(name) if not need.conditional and holds(need.marker, markers or {})]
        if platform and any(need.platform == platform and not need.extra for need in self.needs):
            needs = [need for need in needs if need.platform in (platform, None)]
        else:
            needs = [need for need in needs if platform_in(need.path.rpartition("/")[2]) is None]
        return sorted(needs, key=lambda need: need.extra is not None)
