"""Where a clone came from, and when it last heard from there. Only local files are read."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import urlsplit

from index.git.command import Git

_OWNER_AND_NAME = re.compile(r"(?:\w+://[^/]+/|[^/:]+:)(?:.*/)?([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_REMOTE = re.compile(r"[a-z][a-z0-9+]+://|[\w.-]+@[\w.-]+:")


def remote_repositories(git: Git) -> list[str]:
    """Return each hosted remote as `owner/name`, in lower case."""
    matches = (_OWNER_AND_NAME.fullmatch(url.lower()) for url in _settings(git, "url"))
    return [found[1] for found in matches if found]


def last_fetched(git: Git) -> datetime | None:
    """Return when a clone last fetched tags, or None for a history that was made here, which cannot be behind."""
    remotes = _settings(git, "url")
    if not remotes or not _has_met_a_remote(git):
        return None
    seconds = 0.0
    if _settings(git, "tagopt").count("--no-tags") < len(remotes):
        # A fetch that fails leaves FETCH_HEAD empty. A clone writes none, but does write packed-refs.
        fetch_head = git.path_of("FETCH_HEAD")
        with suppress(OSError):
            stamp = (fetch_head if fetch_head.exists() else git.path_of("packed-refs")).stat()
            seconds = stamp.st_mtime if stamp.st_size else 0.0
    return datetime.fromtimestamp(seconds, UTC)


def _has_met_a_remote(git: Git) -> bool:
    has_trace = git.is_bare or git.path_of("FETCH_HEAD").exists()
    return has_trace or bool(git.run("for-each-ref", "--count=1", "refs/remotes"))


def _settings(git: Git, key: str) -> list[str]:
    listing = git.run("config", "--local", "-z", "--get-regexp", rf"^remote\..*\.{key}$", may_find_none=True)
    return [entry.partition("\n")[2] for entry in listing.decode(errors="replace").split("\0") if entry]


def is_remote(git: str) -> bool:
    return _REMOTE.match(git) is not None


def is_git_url(location: str) -> bool:
    """Whether a dependency's address is that of a git repository, and not of a package index."""
    if not location.lower().startswith(("http://", "https://")):
        return is_remote(location)
    return location.rstrip("/").endswith(".git") or urlsplit(location).hostname == "github.com"
