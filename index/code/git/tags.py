"""Which tags are this package's releases."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from packaging.utils import canonicalize_name
from packaging.version import Version

from index.code.facts import Release
from index.code.git.refs import Tag
from index.code.versions import read_label

_TAG = re.compile(r"(?P<prefix>(?:[a-z][\w./-]*?(?:[-_/@]|==))??v?\.?)(?P<version>\d+\.\d[\w.-]*|b\d+|(?<=v)\d+)")
_YEAR = re.compile(r"20\d\d\.")
_PLAIN_PREFIXES = {"", "release", "releases", "rel", "version", "ver"}


class _Candidate(NamedTuple):
    prefix: str
    version: Version
    release: Release
    date: datetime

    @property
    def is_named_after_a_year(self) -> bool:
        return _YEAR.match(self.release.version) is not None


def tagged_releases(tags: Iterable[Tag], package: str | None) -> dict[Version, Release]:
    """One release for each version.

    `v0.1.dev0` marks where work began and `v0.6.2+rocm` is a vendor's variant, so neither is a release.
    In a repository of several packages, `router-v0.2` belongs to another.
    """
    candidates = [candidate for tag in tags if (candidate := _read_tag(tag))]
    if not candidates:
        return {}
    usage = Counter(candidate.prefix for candidate in candidates)
    own_prefixes = {prefix for prefix in usage if _owner(prefix) in {package, *_PLAIN_PREFIXES}}
    own_prefixes = own_prefixes or {usage.most_common(1)[0][0]}
    own = _without_snapshots([candidate for candidate in candidates if candidate.prefix in own_prefixes])
    # Of two tags for one version the usual prefix wins, and then the usual length: 0.7.2 over 0.7.2.0.
    lengths = Counter(len(candidate.version.release) for candidate in own)
    own.sort(key=lambda one: (usage[one.prefix], lengths[len(one.version.release)], len(one.release.version)))
    return {candidate.version: candidate.release for candidate in own}


def _without_snapshots(candidates: list[_Candidate]) -> list[_Candidate]:
    """A tag such as `2024.07.10` would outrank every release. It is one only if numbered releases ended before it."""
    numbered = [one.date for one in candidates if not one.is_named_after_a_year]
    if not numbered:
        return candidates
    last = max(numbered)
    return [one for one in candidates if not one.is_named_after_a_year or one.date > last]


def _read_tag(tag: Tag) -> _Candidate | None:
    found = _TAG.fullmatch(tag.name.lower())
    label = read_label(found["version"]) if found else None
    if found is None or label is None or label.version is None:
        return None
    if label.is_development and not label.day:
        return None
    return _Candidate(found["prefix"], label.version, Release(label.text, tag.date, tag.commit), tag.date)


def _owner(prefix: str) -> str:
    return canonicalize_name(re.sub(r"(?:[-_/@]|==|^)v?\.?$", "", prefix))
