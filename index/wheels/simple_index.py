"""Wheels on a simple index (PEP 503 and 691), read by range requests."""

import json
import marshal
import time
import zipfile
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC
from operator import attrgetter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import requests
from packaging.utils import canonicalize_name
from pypi_simple import ACCEPT_JSON_PREFERRED, ProjectPage, UnsupportedRepoVersionError
from remotezip import RemoteZipError

from index.caches import MAX_WHEEL_BYTES, FileCache
from index.syntax.source import MAX_FILE_BYTES
from index.wheels import http
from index.wheels.archive import (
    HostRule,
    Listing,
    NotPublished,
    UnreachableError,
    Wheel,
    WheelError,
    WheelSource,
    list_members,
    read_filename,
    read_member,
    reading,
)

MAX_PAGE_BYTES = 64 * 1024**2
MAX_MODULES_BYTES = 64 * 1024**2
"""Unpacked. They are about a fifth of that in a wheel."""
MAX_DOWNLOAD_BYTES = 512 * 1024**2
MAX_DEPENDENCY_DOWNLOAD_BYTES = 16 * 1024**2
MAX_DOWNLOAD_BYTES_PER_HOUR = 1024**3
"""For a server that refuses ranges, where whole wheels must be fetched."""

PAGE_SECONDS = 60
"""How long the list of wheels is trusted, and how long a server that did not answer is left alone."""

_OPEN_ARCHIVES = 16


class SimpleIndex(WheelSource):
    is_complete = True

    def __init__(self, url: str, cache: Path, may_reach: HostRule | None = None) -> None:
        """`may_reach` is for a dependency: links lead only to such hosts, and no large wheel is fetched whole."""
        try:
            self._last_segment = canonicalize_name(urlsplit(url).path.rstrip("/").rpartition("/")[2])
        except ValueError as error:
            raise WheelError(f"the address of the index is not valid: {error}") from None
        self.location = url
        self._cache = FileCache(cache, MAX_WHEEL_BYTES)
        self.session = http.session_for(url, may_reach)
        self._most_bytes = MAX_DEPENDENCY_DOWNLOAD_BYTES if may_reach else MAX_DOWNLOAD_BYTES
        self._archives: OrderedDict[str, zipfile.ZipFile] = OrderedDict()
        self._wheels: list[Wheel] | None = None
        self._fresh_until = 0.0
        self._down_until = 0.0
        self._downloads: list[tuple[float, int]] = []

    def wheels(self, package: str | None) -> list[Wheel]:
        if time.monotonic() >= self._fresh_until:
            with self._asking(self.location):
                page = self._project_page(package)
            self._wheels = None if page is None else list(_wheels_on(page, package))
            self._fresh_until = time.monotonic() + PAGE_SECONDS
        if self._wheels is None:
            raise NotPublished(f"{http.printable(self.location)} has no page for {package or 'a package'} (HTTP 404)")
        return self._wheels

    def listing(self, wheel: Wheel) -> Listing:
        key = f"listing {wheel.location}"
        if cached := self._cache.get(key):
            return dict(json.loads(cached))
        with self._archive(wheel) as archive:
            listing = list_members(archive)
        self._cache.put(key, json.dumps(listing).encode())
        return listing

    def read(self, wheel: Wheel, name: str) -> bytes:
        key = f"file {wheel.location} {name}"
        content = self._cache.get(key)
        if content is None:
            with self._archive(wheel) as archive:
                content = read_member(archive, name)
            self._cache.put(key, content)
        return content

    def read_modules(self, wheel: Wheel) -> dict[str, bytes] | None:
        """Fetch all of a wheel's Python files, without the binaries between them. None where they are too large."""
        key = f"modules {marshal.version} {wheel.location}"
        if cached := self._cache.get(key):
            return dict(marshal.loads(zlib.decompress(cached)))
        with self._archive(wheel) as archive:
            members = [each for each in archive.infolist() if each.filename.endswith(".py")]
            members = sorted(
                (each for each in members if each.file_size <= MAX_FILE_BYTES), key=attrgetter("header_offset")
            )
            if sum(max(each.file_size, each.compress_size) for each in members) > MAX_MODULES_BYTES:
                return None
            http.fetch_in_runs(archive, members)
            modules = {each.filename: read_member(archive, each.filename) for each in members}
        self._archives.pop(wheel.location).close()  # It can no longer fetch single files.
        self._cache.put(key, zlib.compress(marshal.dumps(modules), level=1))
        return modules

    def close(self) -> None:
        while self._archives:
            self._archives.popitem()[1].close()
        self.session.close()

    def _project_page(self, package: str | None) -> ProjectPage | None:
        """The address may be that of the index, of the project on it, or of one flat page of links."""
        is_index = package not in (None, self._last_segment) and not self._last_segment.endswith("-html")
        if is_index and (page := self._page(f"{self.location.rstrip('/')}/{package}/")):
            return page
        # The root of an index lists all of its projects, which can be tens of megabytes.
        return None if is_index and self._last_segment.endswith("simple") else self._page(self.location)

    def _page(self, url: str) -> ProjectPage | None:
        headers = {"Accept": ACCEPT_JSON_PREFERRED}
        with self.session.get(url, headers=headers, stream=True, timeout=http.TIMEOUT_SECONDS) as response:
            if response.status_code == requests.codes.not_found:
                return None
            response.raise_for_status()
            content = b"".join(http.chunks(response, MAX_PAGE_BYTES))
        try:
            if "json" in response.headers.get("Content-Type", ""):
                fields = json.loads(content)
                is_root = isinstance(fields, dict) and "projects" in fields
                return None if is_root else ProjectPage.from_json_data(fields, response.url)
            return ProjectPage.from_html("", content, response.url)
        except (ValueError, RecursionError, UnsupportedRepoVersionError):
            raise WheelError(f"{http.printable(url)} is not a project's page on a simple index") from None

    @contextmanager
    def _asking(self, url: str) -> Iterator[None]:
        """One dead server must not cost a timeout for each of fifty wheels."""
        if time.monotonic() < self._down_until:
            raise UnreachableError(f"cannot reach {http.printable(url)}")
        try:
            with http.fetching(url):
                yield
        except UnreachableError:
            self._down_until = time.monotonic() + PAGE_SECONDS
            raise

    @contextmanager
    def _archive(self, wheel: Wheel) -> Iterator[zipfile.ZipFile]:
        """Kept open for the next file, unless reading fails."""
        with reading(wheel), self._asking(wheel.location):
            archive = self._archives.pop(wheel.location, None) or self._open(wheel)
            try:
                yield archive
            except BaseException:
                archive.close()
                self._cache.path(f"wheel {wheel.location}").unlink(missing_ok=True)  # Our copy may be the fault.
                raise
        self._archives[wheel.location] = archive
        if len(self._archives) > _OPEN_ARCHIVES:
            self._archives.popitem(last=False)[1].close()

    def _open(self, wheel: Wheel) -> zipfile.ZipFile:
        key = f"wheel {wheel.location}"
        if not zipfile.is_zipfile(self._cache.path(key)):
            try:
                archive: zipfile.ZipFile = http.open_by_ranges(wheel.location, self.session)
            except RemoteZipError:
                self._download(wheel, key)
            else:
                return archive
        return zipfile.ZipFile(self._cache.path(key))

    def _download(self, wheel: Wheel, key: str) -> None:
        now = time.monotonic()
        self._downloads = [(when, size) for when, size in self._downloads if now - when < 3600]
        if sum(size for _, size in self._downloads) >= MAX_DOWNLOAD_BYTES_PER_HOUR:
            raise WheelError(f"{wheel.filename} was not fetched: the index refuses ranges, and too much was downloaded")
        with self.session.get(wheel.location, stream=True, timeout=http.TIMEOUT_SECONDS) as response:
            response.raise_for_status()
            self._cache.put_stream(key, http.chunks(response, self._most_bytes))
        self._downloads.append((now, self._cache.path(key).stat().st_size))


def _wheels_on(page: ProjectPage, package: str | None) -> Iterator[Wheel]:
    for file in page.packages:
        # Only PEP 503 promises that a link's text is the file's name.
        in_url = unquote(urlsplit(file.url).path.rpartition("/")[2])
        filename = in_url if read_filename(in_url) else file.filename
        named = read_filename(filename)
        if named and package in (None, named[0]) and file.url.startswith(("http://", "https://")):
            date = file.upload_time and file.upload_time.replace(tzinfo=file.upload_time.tzinfo or UTC)
            # The hash is part of the cache's keys, so a wheel that was uploaded again is read again.
            location = f"{file.url}#{file.digests.get('sha256', '')}"
            yield Wheel(filename, *named, location, date, file.is_yanked, file.requires_python)
