"""Wheels in a folder."""

import zipfile
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from index.wheels.archive import (
    Listing,
    Wheel,
    WheelError,
    WheelSource,
    list_members,
    read_filename,
    read_member,
    reading,
)

# What build back ends write into every wheel, so that builds are reproducible.
_PLACEHOLDER_DAYS = {"1980-01-01", "2016-01-01", "2020-02-02"}


class WheelFolder(WheelSource):
    is_complete = False

    def __init__(self, folder: Path) -> None:
        self._folder, self.location = folder, str(folder)

    def wheels(self, package: str | None) -> list[Wheel]:
        if not self._folder.is_dir():
            raise WheelError(f"{self._folder} is not a folder of wheels, nor an http(s) address")
        wheels = []
        for path in sorted(self._folder.rglob("*.whl")):
            named = read_filename(path.name)
            if named and package in (None, named[0]) and path.is_file():
                wheel = Wheel(path.name, *named, location=str(path))
                wheels.append(replace(wheel, date=_built_at(wheel, path.stat().st_mtime_ns)))
        return wheels

    def listing(self, wheel: Wheel) -> Listing:
        with reading(wheel), zipfile.ZipFile(wheel.location) as archive:
            return list_members(archive)

    def read(self, wheel: Wheel, name: str) -> bytes:
        with reading(wheel), zipfile.ZipFile(wheel.location) as archive:
            return read_member(archive, name)

    def close(self) -> None:
        """Nothing stays open."""


@lru_cache(maxsize=4096)
def _built_at(wheel: Wheel, _modified: int) -> datetime | None:
    """The date of the newest file inside. The wheel's own only says when it was downloaded, and keys the cache."""
    try:
        with reading(wheel), zipfile.ZipFile(wheel.location) as archive:
            built = datetime(*max(member.date_time for member in archive.infolist()), tzinfo=UTC)
    except WheelError:
        return None
    return None if built.date().isoformat() in _PLACEHOLDER_DAYS else built
