"""HTTP requests to a package index, bounded in size and time."""

import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
import urllib3
from pypi_simple import PYPI_SIMPLE_ENDPOINT
from remotezip import RemoteFetcher, RemoteZip, RemoteZipError

from index.wheels.archive import HostRule, UnreachableError, WheelError

TIMEOUT_SECONDS = 20
MAX_TRANSFER_SECONDS = 600
MAX_RANGE_BYTES = 16 * 1024**2

_LONGEST_GAP_BYTES = 64 * 1024
_CHUNK_BYTES = 256 * 1024
_NETWORK_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError, RemoteZipError)


class _BoundedFetcher(RemoteFetcher):  # type: ignore[misc]
    """The archive says how much to ask for and the server says how much it sends; neither is trusted."""

    @staticmethod
    def parse_range_header(header: str) -> Any:
        first, last = RemoteFetcher.parse_range_header(header)
        if last is not None and last - first > MAX_RANGE_BYTES:
            raise ValueError("range too large")
        return first, last


class _GuardedAdapter(requests.adapters.HTTPAdapter):
    """Sees every request, whether a page linked to it or a server redirected there."""

    def __init__(self, may_reach: HostRule) -> None:
        super().__init__()
        self._may_reach = may_reach

    def send(self, request: requests.PreparedRequest, *arguments: Any, **options: Any) -> requests.Response:
        host = urlsplit(request.url or "").hostname or ""
        if not self._may_reach(host):
            raise WheelError(f"the index points to {host}; add that to FIXTRAIL_ALLOWED_HOSTS to have it read")
        return super().send(request, *arguments, **options)


def session_for(index: str, may_reach: HostRule | None) -> requests.Session:
    """PyPI keeps its files on another host, and is trusted to name it."""
    session = requests.Session()
    if may_reach and not index.startswith(PYPI_SIMPLE_ENDPOINT):
        adapter = _GuardedAdapter(lambda host: host == urlsplit(index).hostname or may_reach(host))
        session.mount("http://", adapter)
        session.mount("https://", adapter)
    if urlsplit(index).username:
        session.auth = partial(_log_in, index)
    return session


def _log_in(index: str, request: requests.PreparedRequest) -> requests.PreparedRequest:
    """A private index links to its files without the password that its own address has. No other server gets that."""
    own, asked = urlsplit(index), urlsplit(request.url or "")
    if (own.scheme, own.hostname, own.port) == (asked.scheme, asked.hostname, asked.port):
        request.prepare_auth((unquote(own.username or ""), unquote(own.password or "")))
    return request


def open_by_ranges(url: str, session: requests.Session) -> Any:
    """A `ZipFile` that fetches only what is read. Raises `RemoteZipError` where the server will not."""
    options = {"fetcher": _BoundedFetcher, "timeout": TIMEOUT_SECONDS, "allow_redirects": True}
    # A range counts bytes as they are stored, so they must not be compressed on the way.
    options["headers"] = {"Accept-Encoding": "identity"}
    try:
        return RemoteZip(url, session=session, **options)
    except RemoteZipError as error:
        if _is_unreachable(error):
            raise
        # Some CDNs serve ranges, but not "the last 64 KB".
        return RemoteZip(url, session=session, support_suffix_range=False, **options)


def fetch_in_runs(archive: zipfile.ZipFile, members: Sequence[zipfile.ZipInfo]) -> None:
    """Make one request serve each run of neighbouring members, as long as they are read in the order given."""
    if not isinstance(archive, RemoteZip):
        return
    starts = sorted(member.header_offset for member in archive.infolist())
    ends = dict(pairwise([*starts, archive.start_dir]))
    sizes: dict[int, int] = {}
    run_end = following = 0
    for start in reversed([member.header_offset for member in members]):
        if not sizes or following - ends[start] > _LONGEST_GAP_BYTES or run_end - start > MAX_RANGE_BYTES:
            run_end = ends[start]
        sizes[start], following = run_end - start, start
    archive.fp.set_position_to_size(sizes)


def chunks(response: requests.Response, max_bytes: int) -> Iterator[bytes]:
    too_large = WheelError(f"{printable(response.url)} is larger than {max_bytes // 2**20} MiB")
    declared = response.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > max_bytes:
        raise too_large
    deadline = time.monotonic() + MAX_TRANSFER_SECONDS
    for chunk in response.iter_content(_CHUNK_BYTES):
        max_bytes -= len(chunk)
        if max_bytes < 0:
            raise too_large
        if time.monotonic() > deadline:
            raise UnreachableError(f"{printable(response.url)} took over {MAX_TRANSFER_SECONDS} seconds")
        yield chunk


@contextmanager
def fetching(url: str) -> Iterator[None]:
    """Name the cause in our own words: the libraries' messages repeat the URL, with any password or token in it."""
    try:
        yield
    except _NETWORK_ERRORS as error:
        if _is_unreachable(error):
            raise UnreachableError(f"cannot reach {printable(url)}") from None
        response = getattr(error, "response", None)
        cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
        raise WheelError(f"cannot fetch {printable(url)}: {cause}") from None


def printable(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _is_unreachable(error: BaseException) -> bool:
    causes = (error, error.__context__)
    return any(isinstance(cause, requests.ConnectionError | requests.Timeout) for cause in causes)
