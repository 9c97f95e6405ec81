"""One wheel's files, read under size limits."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from packaging.utils import InvalidSdistFilename, InvalidWheelFilename, parse_sdist_filename, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from index.syntax.source import MAX_FILE_BYTES
from signatures.errors import FixtrailError

MAX_MEMBERS = 100_000

HostRule = Callable[[str], bool]
"""Whether a host may be reached."""
Listing = dict[str, str]
"""For each file in a wheel, a key that is equal wherever its content is."""


class WheelError(FixtrailError):
    """A wheel or an index cannot be read."""


class UnreachableError(WheelError):
    """The server did not answer at all, so asking it for something else is no use."""


class NotPublished(WheelError):
    """The index answered, and has no such package."""


@dataclass(frozen=True, slots=True)
class Wheel:
    """One published file. An index also lists source archives, which can be installed but are not read."""

    filename: str
    package: str
    version: Version
    location: str
    """A path or a URL."""
    date: datetime | None = None
    yanked: bool = False
    requires_python: str | None = None

    @property
    def is_source(self) -> bool:
        return not self.filename.endswith(".whl")


class WheelSource(Protocol):
    location: str
    is_complete: bool
    """Whether a version that it does not list is not published."""

    def installed_paths(self) -> list[str]:
        """The files of the copy that is installed on this machine, where it stands for one."""
        return []

    def python_files(self, wheel: Wheel) -> Mapping[str, bytes] | None:
        """A wheel's Python files, for a search of them all. None where the source does not read them at once."""
        return None

    def wheels(self, package: str | None) -> list[Wheel]: ...

    def listing(self, wheel: Wheel) -> Listing: ...

    def read(self, wheel: Wheel, name: str) -> bytes: ...

    def close(self) -> None: ...


def read_filename(filename: str) -> tuple[str, Version] | None:
    """The package and version, or None for what is neither a wheel nor a source archive."""
    try:
        return parse_wheel_filename(filename)[:2] if filename.endswith(".whl") else parse_sdist_filename(filename)
    except (InvalidWheelFilename, InvalidSdistFilename, InvalidVersion):
        return None


@contextmanager
def reading(wheel: Wheel) -> Iterator[None]:
    """Turn the many ways in which an archive can be broken into one error."""
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, KeyError, ValueError, RuntimeError) as error:
        raise WheelError(f"{wheel.filename} is corrupt or unreadable: {error}") from error


def list_members(archive: zipfile.ZipFile) -> Listing:
    members = archive.infolist()
    if len(members) > MAX_MEMBERS:
        raise ValueError(f"it holds more than {MAX_MEMBERS} files")
    return {member.filename: f"{member.CRC:08x}-{member.file_size}" for member in members if not member.is_dir()}


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if max(member.file_size, member.compress_size) > MAX_FILE_BYTES:
        raise ValueError(f"a file in it is larger than {MAX_FILE_BYTES // 2**20} MiB")
    # zipfile bounds the memory that unpacking takes for these two methods only.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed in a way that wheels are not")
    with archive.open(member) as file:
        return file.read(member.file_size + 1)
