"""The candidates for a traceback's code, and how many frames each of them fails to fit."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby, pairwise

from packaging.version import Version

from index.code.dating.frames import Clue
from index.code.facts import Release, Stretch
from index.code.package_code import PackageCode
from index.code.versions import release_order
from index.syntax import SourceFile
from index.wheels.archive import Wheel, WheelError
from index.wheels.published import MAX_WHEELS_PER_QUESTION

CandidateMask = int
"""A set of candidates, one bit each. Thousands of commits share a version of a file, and are judged at once."""
FileTest = Callable[[Clue, SourceFile], bool]
_Reader = Callable[[], SourceFile | None]


def _fits(clue: Clue, source: SourceFile) -> bool:
    return clue.fits(source)


class Candidates:
    """The versions that a build may be, one bit each.

    The trunk's commits take the low bits, by position. Releases follow, then commits of other branches.
    """

    def __init__(
        self, catalog: PackageCode, moment: datetime | None, commits: Iterable[str] = (), near: Version | None = None
    ) -> None:
        self._catalog = catalog
        history = catalog.history
        self._trunk = history.commits(moment) if history else []
        self._releases, left_out = _within_reach(catalog.releases(moment), near)
        first_bit = len(self._trunk)
        self._release_bits = {release: 1 << bit for bit, release in enumerate(self._releases, start=first_bit)}
        others = sorted({sha for sha in commits if self._position(sha) is None})
        self._other_bits = {sha: 1 << bit for bit, sha in enumerate(others, start=first_bit + len(self._releases))}
        self._versions: dict[tuple[str, ...], list[tuple[CandidateMask, _Reader]]] = {}
        self.everything: CandidateMask = (1 << (first_bit + len(self._releases) + len(others))) - 1
        self.all_releases: CandidateMask = sum(self._release_bits.values())
        self.edge: CandidateMask = self.mask(releases=left_out)
        """The wheels beyond which others were left out."""
        self.unreadable: CandidateMask = 0
        self.is_shallow = bool(history and history.refs.shallow)

    def mask(self, releases: Iterable[Release] = (), commits: Iterable[str] = ()) -> CandidateMask:
        mask = 0
        for release in releases:
            mask |= self._release_bits.get(release, 0)
        for sha in commits:
            position = self._position(sha)
            mask |= self._other_bits.get(sha, 0) if position is None else 1 << position
        return mask

    def releases(self, mask: CandidateMask) -> tuple[str, ...]:
        return tuple(release.version for release, bit in self._release_bits.items() if mask & bit)

    def span(self, mask: CandidateMask) -> Stretch | None:
        """The first and last trunk commit in a set."""
        stretches = self._trunk_stretches(mask)
        return (stretches[0][0], stretches[-1][1]) if stretches else None

    def stretches(self, mask: CandidateMask) -> tuple[Stretch, ...]:
        others = [(sha, sha) for sha, bit in self._other_bits.items() if mask & bit]
        return (*self._trunk_stretches(mask), *others)

    def has_file(self, clue: Clue) -> bool:
        return bool(self._versions_of(clue))

    def fitting(self, clues: Sequence[Clue], among: CandidateMask, test: FileTest = _fits) -> CandidateMask:
        """The candidates that fit every clue. Rarely changed files go first, and spare reading most of the rest."""
        for clue in sorted(clues, key=lambda clue: len(self._versions_of(clue))):
            among = self._fitting_one(clue, among, test)
        return among

    def closest(self, clues: Sequence[Clue], among: CandidateMask) -> tuple[CandidateMask, list[Clue]]:
        """The candidates that fail the fewest clues, and the clues that the first of them fails."""
        fits = [self._fitting_one(clue, among, _fits) for clue in clues]
        by_misses = [among & ~self.unreadable]
        for fit in fits:
            by_misses = [(same & fit) | (one_fewer & ~fit) for one_fewer, same in pairwise([0, *by_misses, 0])]
        best = next(filter(None, by_misses), 0)
        first = best & -best
        return best, [clue for clue, fit in zip(clues, fits, strict=True) if not fit & first]

    def _fitting_one(self, clue: Clue, among: CandidateMask, test: FileTest) -> CandidateMask:
        fitting = 0
        for holders, read in self._versions_of(clue):
            if not holders & among & ~self.unreadable:
                continue
            try:
                source = read()
            except WheelError as error:
                self._give_up(holders, error)
                continue
            if source and test(clue, source):
                fitting |= holders
        return fitting & among

    def _versions_of(self, clue: Clue) -> list[tuple[CandidateMask, _Reader]]:
        """Each distinct content of a clue's file, with the candidates that have it."""
        if clue.paths not in self._versions:
            in_wheels = self._versions_in_wheels(clue.module) if clue.module.endswith(".py") else ()
            self._versions[clue.paths] = [*self._versions_in_git(clue.paths), *in_wheels]
        return self._versions[clue.paths]

    def _versions_in_git(self, paths: Iterable[str]) -> Iterator[tuple[CandidateMask, _Reader]]:
        history = self._catalog.history
        if history is None:
            return
        tagged = [(release.commit, bit) for release, bit in self._release_bits.items() if release.commit]
        holders: defaultdict[str | None, CandidateMask] = defaultdict(int)
        for path in paths:
            touches = [position for position in history.touching(path) if position < len(self._trunk)]
            for start, end in pairwise([*touches, len(self._trunk)]):
                holders[self._trunk[start].changes[path]] |= (1 << end) - (1 << start)
            for sha, bit in [*tagged, *self._other_bits.items()]:
                holders[history.blob_at(sha, path)] |= bit
        yield from ((mask, partial(history.source, blob)) for blob, mask in holders.items() if blob)

    def _versions_in_wheels(self, module: str) -> Iterator[tuple[CandidateMask, _Reader]]:
        wheels = self._catalog.wheels
        if wheels is None:
            return
        holders: defaultdict[str, CandidateMask] = defaultdict(int)
        examples: dict[str, Wheel] = {}
        for release, bit in self._release_bits.items():
            wheel = None if release.commit or bit & self.unreadable else self._catalog.wheel(release)
            try:
                if wheel and (key := wheels.key(wheel, module)):
                    holders[key] |= bit
                    examples[key] = wheel
            except WheelError as error:
                self._give_up(bit, error)
        yield from ((mask, partial(wheels.read, examples[key], module)) for key, mask in holders.items())

    def _give_up(self, candidates: CandidateMask, error: WheelError) -> None:
        self.unreadable |= candidates
        if self._catalog.wheels:
            self._catalog.wheels.warn(error)

    def _position(self, sha: str) -> int | None:
        position = self._catalog.history.position(sha) if self._catalog.history else None
        return position if position is not None and position < len(self._trunk) else None

    def _trunk_stretches(self, mask: CandidateMask) -> list[Stretch]:
        bits = f"{mask & ((1 << len(self._trunk)) - 1):b}"[::-1]
        stretches, start = [], 0
        for bit, run in groupby(bits):
            end = start + len(list(run))
            if bit == "1":
                stretches.append((self._trunk[start].sha, self._trunk[end - 1].sha))
            start = end
        return stretches


def _within_reach(releases: list[Release], near: Version | None) -> tuple[list[Release], list[Release]]:
    """Every tag, and the untagged wheels nearest to the stated version; then the outermost of those, if any are cut."""
    wheels = [release for release in releases if not release.commit]
    middle = sum(release_order(wheel.version) < near for wheel in wheels) if near else len(wheels)
    start = max(0, min(middle - MAX_WHEELS_PER_QUESTION // 2, len(wheels) - MAX_WHEELS_PER_QUESTION))
    kept = wheels[start : start + MAX_WHEELS_PER_QUESTION]
    edge = [kept[end] for end in (0, -1) if kept and kept[end] != wheels[end]]
    return [release for release in releases if release.commit or release in kept], edge
