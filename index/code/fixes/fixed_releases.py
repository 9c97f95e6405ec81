"""Which releases have a fix. Each is checked at most once, and only when an answer depends on it."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from packaging.version import Version

from index.code.facts import Release
from index.code.versions import release_order


class FixedReleases:
    """The releases that have a fix. A pre-release counts only where no final release has the fix."""

    def __init__(self, releases: Sequence[Release], has_fix: Callable[[Release], bool]) -> None:
        self._has_fix = has_fix
        self._releases = releases
        offered = [release for release in releases if not release.yanked]
        self._finals = _Line([release for release in offered if not _is_prerelease(release)], has_fix)
        self._prereleases = _Line(list(filter(_is_prerelease, offered)), has_fix)

    @cached_property
    def first(self) -> Release | None:
        """The lowest release that has the fix, even if it is yanked."""
        return next(filter(self._has_fix, sorted(self._releases, key=_is_prerelease)), None)

    def nearest(self, running: Version) -> Release | None:
        """The nearest above a version that is not yanked, or failing that the nearest below."""
        later = self._finals.above(running) or self._prereleases.above(running)
        return later or self._finals.highest or self._prereleases.highest

    def ends_fixed(self, lowest: Release) -> bool:
        """Whether the highest release that satisfies `>=lowest` has the fix."""
        lines = [self._finals, *([self._prereleases] if _is_prerelease(lowest) else [])]
        tops: Iterable[Release] = (line.releases[-1] for line in lines if line.releases)
        return self._has_fix(max(tops, key=lambda release: release_order(release.version)))


class _Line:
    """Releases in the order of their versions."""

    def __init__(self, releases: list[Release], has_fix: Callable[[Release], bool]) -> None:
        self.releases, self._has_fix = releases, has_fix
        self._next_fixed: dict[int, Release | None] = {len(releases): None}

    @cached_property
    def highest(self) -> Release | None:
        return next(filter(self._has_fix, reversed(self.releases)), None)

    def above(self, running: Version) -> Release | None:
        start = end = bisect_right(self.releases, running, key=lambda release: release_order(release.version))
        while end not in self._next_fixed:
            if self._has_fix(self.releases[end]):
                self._next_fixed[end] = self.releases[end]
            else:
                end += 1
        self._next_fixed |= dict.fromkeys(range(start, end), self._next_fixed[end])
        return self._next_fixed[start]


def _is_prerelease(release: Release) -> bool:
    return release_order(release.version).is_prerelease
