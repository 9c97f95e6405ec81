"""A package's published wheels: one for each version, wherever they are kept."""

import logging
import sys
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from packaging.version import Version

from index.syntax.source import SOURCES, SourceFile
from index.wheels.archive import HostRule, Listing, NotPublished, Wheel, WheelError, WheelSource
from index.wheels.folder import WheelFolder
from index.wheels.offer import Offer

logger = logging.getLogger(__name__)

MAX_WHEELS_PER_QUESTION = 48


class PublishedWheels:
    def __init__(
        self, location: str | WheelSource, package: str | None, cache: Path, may_reach: HostRule | None = None
    ) -> None:
        self.package = package
        self.by_version: dict[Version, Wheel] = {}
        self.offers: dict[Version, Offer] = {}
        """Every published version, lowest first, also those that have no wheel."""
        self.problem: str | None = None
        """Why the list of wheels is missing or out of date."""
        self.has_failed = False
        self._origin = _open(location, cache, may_reach) if isinstance(location, str) else location
        self._warnings: set[str] = set()
        self.listing = lru_cache(maxsize=2 * MAX_WHEELS_PER_QUESTION)(self._read_listing)
        self.refresh()

    @property
    def is_complete(self) -> bool:
        """Whether a version that is not offered is not published. A folder may hold only some of them."""
        return self._origin.is_complete and not self.has_failed

    def installed_paths(self) -> list[str]:
        return self._origin.installed_paths()

    def has_unread_between(self, lower: Version, upper: Version | None = None) -> bool:
        """Whether a final release strictly between two versions was published as source only."""
        unread = (each for each in self.offers.keys() - self.by_version.keys() if not each.is_prerelease)
        return any(lower < each and (upper is None or each < upper) for each in unread)

    def refresh(self) -> bool:
        """Read the list again, and say whether it changed."""
        try:
            wheels = self._origin.wheels(self.package)
        except WheelError as error:
            if isinstance(self._origin, WheelFolder):
                raise  # An index may be back in a minute; a missing folder is a mistake.
            self.problem, self.has_failed = str(error), not isinstance(error, NotPublished)
            return False
        self.has_failed = False
        packages = sorted({wheel.package for wheel in wheels})
        if len(packages) > 1:
            raise WheelError(f"there are wheels of {', '.join(packages[:5])}: choose one with --package")
        self.package = self.package or next(iter(packages), None)
        before, self.offers = self.by_version, _offers(wheels)
        self.by_version = {version: wheel for version, offer in self.offers.items() if (wheel := offer.plainest)}
        self.problem = None if self.by_version else f"found no wheels of {self.package or 'any package'}"
        return self.by_version != before

    def key(self, wheel: Wheel, module: str) -> str | None:
        """Names a file's content, so that a file which many wheels share is read once.

        A checksum is easy to forge, so the name holds for this package at this location alone.
        """
        checksum = self.listing(wheel).get(module)
        return f"{self._origin.location} {wheel.package} {module} {checksum}" if checksum else None

    def read(self, wheel: Wheel, module: str) -> SourceFile | None:
        key = self.key(wheel, module)
        return SOURCES.get(key, lambda: self._origin.read(wheel, module)) if key else None

    def python_files(self, wheel: Wheel) -> Mapping[str, bytes] | None:
        return self._origin.python_files(wheel)

    def warn(self, error: WheelError) -> None:
        """Log why a wheel cannot be read, once for each cause rather than for each question."""
        if str(error) not in self._warnings:
            self._warnings.add(str(error))
            logger.warning("%s", error)

    def close(self) -> None:
        self._origin.close()

    def _read_listing(self, wheel: Wheel) -> Listing:
        """Wheels share most of their names and checksums, so each is kept once."""
        return {sys.intern(name): sys.intern(checksum) for name, checksum in self._origin.listing(wheel).items()}


def _open(location: str, cache: Path, may_reach: HostRule | None) -> WheelSource:
    if not location.lower().startswith(("http://", "https://")):
        return WheelFolder(Path(location).expanduser())
    from index.wheels.simple_index import SimpleIndex  # Its libraries take a third of a second to import.

    return SimpleIndex(location, cache / "wheels", may_reach)


def _offers(wheels: list[Wheel]) -> dict[Version, Offer]:
    variants: defaultdict[Version, list[Wheel]] = defaultdict(list)
    for wheel in wheels:
        variants[Version(wheel.version.public)].append(wheel)
    return {version: Offer(tuple(files)) for version, files in sorted(variants.items())}
