"""The settings that say which package a repository publishes, and where."""

from typing import Annotated
from urllib.parse import urlsplit

from packaging.utils import InvalidName, canonicalize_name
from pydantic import AfterValidator


def _package_name(name: str) -> str:
    try:
        return canonicalize_name(name, validate=True)
    except InvalidName:
        raise ValueError("should be the name that pip installs, such as my-package") from None


def _wheels_url(url: str) -> str:
    """Never a folder: whoever can push to a repository must not get to read the server's disk."""
    parts = urlsplit(url)
    is_plain = url.isascii() and url.isprintable() and "\\" not in url and " " not in url
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or not is_plain:
        raise ValueError("should be the URL of a package index, with no user or password")
    return url


PackageName = Annotated[str, AfterValidator(_package_name)]
WheelsUrl = Annotated[str, AfterValidator(_wheels_url)]
