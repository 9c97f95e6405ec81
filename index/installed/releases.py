"""The releases of installed packages: the installed one from the disk, and the others from an index."""

import base64
import hashlib
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache

from index.installed.distributions import Distribution, ListedFile
from index.installed.pip_settings import Indexes
from index.installed.python import read_text
from index.syntax.source import MAX_FILE_BYTES
from index.wheels.archive import Listing, NotPublished, UnreachableError, Wheel, WheelError, WheelSource
from signatures.environment.names import WELL_KNOWN_NAMES

if TYPE_CHECKING:
    from index.wheels.simple_index import SimpleIndex

_RELEASES_IN_MEMORY = 4
_NOT_FROM_INDEX = "it was not installed from a package index"
_NOT_LISTED = "the package index does not have what is installed"
_TAG = re.compile(r"^Tag: (\w+-\w+-\w+)$", re.MULTILINE | re.ASCII)


class InstalledReleases(WheelSource):
    """The installed files stand for their release only while they are as the installer left them."""

    def __init__(self, installed: Distribution, index: "SimpleIndex | None" = None) -> None:
        self.location = f"{installed.folder} {index.location if index else ''}"
        self.is_complete = index is not None
        self.changed: set[str] = set()
        """The files that were read, and found to be edited or deleted."""
        self._installed, self._index = installed, index
        self.may_fetch_modules = False
        """Whether another release's whole Python source may be downloaded, to be searched."""
        self.was_search_refused = False
        self._modules: LRUCache[str, dict[str, bytes] | None] = LRUCache(_RELEASES_IN_MEMORY)
        self._original: Wheel | None = None

    def wheels(self, package: str | None) -> list[Wheel]:
        installed, here = self._installed, str(self._installed.folder)
        published = self._index.wheels(installed.name) if self._index else []
        alike = [each for each in published if each.version.public == installed.version.public and not each.is_source]
        tag = _tag_of(installed)
        if not alike:
            filename = f"{installed.name.replace('-', '_')}-{installed.version}-{tag}.whl"
            return [*published, Wheel(filename, installed.name, installed.version, here)]
        # A vendor's `1.0+device` need not have the code of 1.0, so that is read from the index.
        same = [each for each in alike if each.version == installed.version]
        self._original = min(same, key=lambda each: tag not in each.filename, default=None)
        return [replace(each, location=here) if each in same else each for each in published]

    def installed_paths(self) -> list[str]:
        return list(self._installed.files)

    def listing(self, wheel: Wheel) -> Listing:
        if self._index and wheel.location != str(self._installed.folder):
            return self._index.listing(wheel)
        return {path: self._key(path, listed) for path, listed in self._installed.files.items()}

    def read(self, wheel: Wheel, name: str) -> bytes:
        if self._index and wheel.location != str(self._installed.folder):
            fetched = self._modules.get(wheel.location) or {}
            return fetched[name] if name in fetched else self._index.read(wheel, name)
        if (content := self._read_intact(name)) is not None:
            return content
        self.changed.add(name)
        if self._index and self._original:
            return self._index.read(self._original, name)
        raise WheelError(f"{name} is not as it was installed")

    def python_files(self, wheel: Wheel) -> Mapping[str, bytes] | None:
        if wheel.location in self._modules:
            return self._modules[wheel.location]
        if wheel.location == str(self._installed.folder):
            contents = ((path, self._read_intact(path)) for path in self._installed.files if path.endswith(".py"))
            self._modules[wheel.location] = {path: content for path, content in contents if content is not None}
        elif self._index and self.may_fetch_modules:
            self._modules[wheel.location] = self._index.read_modules(wheel)
        else:
            self.was_search_refused = True
        return self._modules.get(wheel.location)

    def look_for_deleted_modules(self) -> None:
        site, paths = self._installed.folder.parent, self._installed.files
        self.changed.update(path for path in paths if path.endswith(".py") and not (site / path).exists())

    def close(self) -> None:
        if self._index:
            self._index.close()

    def _read_intact(self, name: str) -> bytes | None:
        file = self._installed.folder.parent / name
        with suppress(OSError):
            content = file.read_bytes() if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES else None
            return content if content is not None and _is_intact(content, self._installed.files[name]) else None
        return None

    def _key(self, path: str, listed: ListedFile) -> str:
        if listed.digest and listed.size.isdecimal():
            return f"{listed.digest}-{listed.size}"
        with suppress(OSError):
            status = (self._installed.folder.parent / path).stat()
            return f"{status.st_mtime_ns}-{status.st_size}"
        return "missing-0"


class ReleaseFinder:
    """Finds each package's releases once, and remembers what it could not find."""

    def __init__(self, indexes: Indexes, cache: Path) -> None:
        self._indexes, self.cache = indexes, cache
        self._found: dict[str, InstalledReleases] = {}
        self._unlisted: dict[str, str] = {}
        self._outage: str | None = None

    def of(self, installed: Distribution) -> InstalledReleases:
        if installed.name not in self._found:
            self._found[installed.name] = InstalledReleases(installed, self._index_of(installed))
        return self._found[installed.name]

    def is_on_index(self, installed: Distribution) -> bool:
        """False where pip would find nothing under this name, or somebody else's package."""
        return installed.is_from_index and self._unlisted.get(installed.name) != _NOT_LISTED

    def allow_searches(self) -> bool:
        """Let other releases be searched from now on, and return whether a check has wanted that."""
        for releases in self._found.values():
            releases.may_fetch_modules = True
        return any(releases.was_search_refused for releases in self._found.values())

    def gaps(self) -> list[str]:
        """What could not be checked so far, in sentences."""
        reasons = dict.fromkeys(self._unlisted.values())
        names = {why: ", ".join(name for name, each in self._unlisted.items() if each == why) for why in reasons}
        return [
            *(f"No other release of {names[why]} was compared: {why}." for why in reasons),
            *(
                f"Files of {name} were edited or deleted, such as {min(releases.changed)}; reinstalling restores them."
                for name, releases in self._found.items()
                if releases.changed
            ),
        ]

    def _index_of(self, installed: Distribution) -> "SimpleIndex | None":
        why = self._outage or self._indexes.why_none if installed.is_from_index else _NOT_FROM_INDEX
        for url in () if why else self._indexes.urls:
            index = self._open(f"{url.rstrip('/')}/{installed.name}/")
            try:
                if _is_the_same_project(installed, index):
                    return index
            except UnreachableError as error:
                why = self._outage = str(error).removesuffix(f"{installed.name}/")
            except WheelError as error:
                why = "" if isinstance(error, NotPublished) else str(error)
            index.close()
            if why:  # A further index may have only a few of its releases.
                break
        self._unlisted[installed.name] = why or _NOT_LISTED
        return None

    def _open(self, url: str) -> "SimpleIndex":
        from index.wheels.simple_index import SimpleIndex  # Its libraries are slow to import.

        indexes = self._indexes
        index = SimpleIndex(url, self.cache / "wheels", indexes.may_reach)
        index.session.verify, index.session.cert = indexes.certificates or True, indexes.client_certificate
        index.session.proxies = {"all": indexes.proxy} if indexes.proxy else {}
        return index


def _is_the_same_project(installed: Distribution, index: WheelSource) -> bool:
    """A private package may have a public namesake. Its own index has its version, with most of its modules."""
    published, version = index.wheels(installed.name), installed.version
    if not published or installed.name in WELL_KNOWN_NAMES:
        return bool(published)
    if not (version.is_devrelease or any(each.version.public == version.public for each in published)):
        return False
    wheels = sorted((each for each in published if not each.is_source), key=lambda each: each.version)
    earlier = [each for each in wheels if each.version <= version]
    if not wheels:
        return True
    nearest = earlier[-1] if earlier else wheels[0]
    theirs = {path: key.rpartition("-")[2] for path, key in index.listing(nearest).items()}
    ours = {path: listed.size for path, listed in installed.files.items() if path.endswith(".py")}
    # Only a pure wheel has the very same files wherever it is installed.
    is_exact = nearest.version == version and nearest.filename.endswith("-any.whl")
    shared = [path for path, size in ours.items() if path in theirs and (not is_exact or size in ("", theirs[path]))]
    return 2 * len(shared) >= len(ours)


def _is_intact(content: bytes, listed: ListedFile) -> bool:
    algorithm, _, expected = listed.digest.partition("=")
    if algorithm not in ("sha256", "sha384", "sha512"):
        return True
    digest = hashlib.new(algorithm, content).digest()
    return expected.rstrip("=") in (base64.urlsafe_b64encode(digest).decode().rstrip("="), digest.hex())


def _tag_of(installed: Distribution) -> str:
    found = _TAG.search(read_text(installed.folder / "WHEEL"))
    return found[1] if found else "py3-none-any"
