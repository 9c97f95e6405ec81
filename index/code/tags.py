"""Which tags are this package's releases."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from packaging.utils import canonicalize_name
from packaging.version import Version

from index.code.facts import Release
from index.code.versions import read_label
from index.git.refs import Tag

_TAG = re.compile(r"(?P<prefix>(?:[a-z][\w./-]*?(?:[-_/@]|==))??v?\.?)(?P<version>\d+\.\d[\w.-]*|b\d+|(?<=v)\d+)")
_YEAR = re.compile(r"20\d\d\.")
_PLAIN_PREFIXES = {"", "release", "releases", "rel", "version", "ver"}
UNNAMED = ""
"""The owner of a tag that names no package, such as `v1.0` or `release-1.0`."""


class _Candidate(NamedTuple):
    prefix: str
    version: Version
    release: Release
    tag: Tag

    @property
    def is_build_number(self) -> bool:
        return self.release.version.startswith("b")

    @property
    def is_named_after_a_year(self) -> bool:
        return _YEAR.match(self.release.version) is not None


def tagged_releases(
    tags: Iterable[Tag], names: Collection[str], others: Collection[str], reach: Callable[[str], int]
) -> dict[Version, Release]:
    """One release for each version. `names` are what a tag may call this package, and `others` the other packages.

    `v0.1.dev0` marks where work began and `v0.6.2+rocm` is a vendor's variant, so neither is a release.
    """
    candidates = [one for tag in tags if (one := _read_tag(tag)) and _owner(one.prefix) not in others]
    usage = Counter(candidate.prefix for candidate in candidates)
    own_prefixes = {prefix for prefix in usage if _owner(prefix) in names}
    if UNNAMED in names:
        own_prefixes = own_prefixes or {prefix for prefix, _ in usage.most_common(1)}
    own = _without_snapshots([candidate for candidate in candidates if candidate.prefix in own_prefixes], reach)
    # Build numbers and versions cannot be ordered together, so the commoner scheme counts.
    builds = [one for one in own if one.is_build_number]
    own = builds if 2 * len(builds) > len(own) else [one for one in own if not one.is_build_number]
    # Of two tags for one version the usual prefix wins, and then the usual length: 0.7.2 over 0.7.2.0.
    lengths = Counter(len(candidate.version.release) for candidate in own)
    own.sort(key=lambda one: (usage[one.prefix], lengths[len(one.version.release)], len(one.release.version)))
    return {candidate.version: candidate.release for candidate in own}


def _without_snapshots(candidates: list[_Candidate], reach: Callable[[str], int]) -> list[_Candidate]:
    """Drop dated snapshots.

    A tag such as `2024.07.10` would outrank every release. It is one only if no numbered release builds on it.
    """

    def age(candidate: _Candidate) -> tuple[int, datetime]:
        return reach(candidate.tag.commit), candidate.tag.date

    numbered = [one for one in candidates if not one.is_named_after_a_year]
    if len(numbered) in (0, len(candidates)):
        return candidates
    last = max(map(age, numbered))
    return [one for one in candidates if not one.is_named_after_a_year or age(one) > last]


def _read_tag(tag: Tag) -> _Candidate | None:
    found = _TAG.fullmatch(tag.name.lower())
    label = read_label(found["version"]) if found else None
    if found is None or label is None or label.version is None:
        return None
    if label.is_development and not label.day:
        return None
    return _Candidate(found["prefix"], label.version, Release(label.text, tag.date, tag.commit), tag)


def _owner(prefix: str) -> str:
    name = canonicalize_name(re.sub(r"(?:[-_/@]|==|^)v?\.?$", "", prefix))
    return UNNAMED if name in _PLAIN_PREFIXES else name.rpartition("/")[2]
