"""What a version string says: a release, a development build, a dated nightly or a commit."""

import re
from dataclasses import dataclass
from functools import lru_cache

from packaging.version import InvalidVersion, Version

from index.git.commits import COMMIT

MAX_LENGTH = 100

_BUILD_NUMBER = re.compile(r"b(\d{1,9})")
_DAY = re.compile(r"(?<!\d)20\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
# `git describe` prints v0.5.1-12-g1a2b3c4, and some projects print 0.5.1@1a2b3c4.
_WITH_COMMIT = re.compile(r"(?P<version>.+?)(?:-\d+-g|@)(?P<commit>[0-9a-f]{7,64})(?:-dirty)?")
_LOCAL_COMMIT = re.compile(r"(?:git|g)?([0-9a-f]{7,64})")
# setuptools-scm marks uncommitted changes with d20241001, which is valid hexadecimal too.
_LOCAL_DAY = re.compile(rf"d?{_DAY.pattern}(?:\d{{4}}|\d{{6}})?")


@dataclass(frozen=True, slots=True)
class VersionLabel:
    """A version or commit as somebody gave it. Every field is validated, and safe to print."""

    text: str
    version: Version | None = None
    """Without its local part. The build number `b1234` is ordered as the version 1234."""
    commit: str | None = None

    @property
    def day(self) -> str | None:
        """The date in a nightly's name, as `20240523`."""
        found = _DAY.search(self.text.partition("+")[0]) if self.version else None
        return found[0] if found else None

    @property
    def is_build_number(self) -> bool:
        return _BUILD_NUMBER.fullmatch(self.text) is not None

    @property
    def is_bare_day(self) -> bool:
        return self.text == self.day

    @property
    def is_development(self) -> bool:
        """Whether the name says too little to place the build among releases."""
        return self.version is None or self.version.is_devrelease or self.commit is not None


@lru_cache(maxsize=32768)
def read_label(text: str) -> VersionLabel | None:
    """None for anything that is neither a version nor a commit."""
    text = text.strip().lower().rstrip("+@")
    if len(text) > MAX_LENGTH or not text.isascii():
        return None
    if COMMIT.fullmatch(text) and not _DAY.fullmatch(text):
        return VersionLabel(text, commit=text)
    if number := _BUILD_NUMBER.fullmatch(text):
        return VersionLabel(text, Version(number[1]))
    if described := _WITH_COMMIT.fullmatch(text):
        text = f"{described['version'].partition('+')[0]}+g{described['commit']}"
    try:
        version = Version(text)
    except InvalidVersion:
        return None
    # Version drops the leading zeros of an all-digit hash, so the local part is taken as typed.
    local = re.split(r"[._-]", text.partition("+")[2]) if version.local else []
    spelling = f"{version.public}+{'.'.join(local)}" if local else version.public
    return VersionLabel(spelling, Version(version.public), _commit_among(local))


def version_of(text: str) -> Version | None:
    label = read_label(text)
    return label.version if label else None


def release_order(text: str) -> Version:
    """The sort key of a release's name."""
    return version_of(text) or Version("0")


def _commit_among(local_parts: list[str]) -> str | None:
    for part in local_parts:
        found = _LOCAL_COMMIT.fullmatch(part)
        if found and not _LOCAL_DAY.fullmatch(part):
            return found[1]
    return None
