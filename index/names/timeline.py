"""Finds the release and the commit at which a probe's answer changes, looking at few versions."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from packaging.version import Version

from index.code.trees import GitTree, Tree, Trees
from index.code.versions import release_order
from index.git.commits import Commit
from index.names.probe import NameSighting, Probe, UnreadableSource

MAX_WHEELS = 14
"""For one question. Each costs a request for its list of files."""
_MOST_GUESSES = 12
_MOST_GLANCES = 150
_SAMPLES_WITHOUT_RELEASES = 32

SightingTest = Callable[[NameSighting], bool]


@dataclass(frozen=True, slots=True)
class NameTurn:
    """Two neighbouring versions that differ in whether they have the name."""

    before: Tree
    after: Tree

    @property
    def release(self) -> str | None:
        return self.after.release.version if self.after.release else None


class NameTimeline:
    """Raises `UnreadableSource` where the answer rests on a version that cannot be read, or needs too many wheels."""

    def __init__(self, trees: Trees, probe: Probe) -> None:
        self.trees = trees
        self.probe = probe
        self.main = trees.default_branch()
        self.versions = _versions(trees)
        """Oldest first, without the default branch."""
        self._seen: dict[str, NameSighting] = {}
        self._wheels: set[str] = set()

    @property
    def newest(self) -> Tree | None:
        return self.main or next(reversed(self.versions), None)

    def look(self, tree: Tree) -> NameSighting:
        key = tree.commit or (tree.release.version if tree.release else "")
        if key not in self._seen:
            if tree.commit is None:
                if len(self._wheels) >= MAX_WHEELS:
                    raise UnreadableSource(key)
                self._wheels.add(key)
            self._seen[key] = self.probe.look(tree)
        return self._seen[key]

    def around(self, start: Tree) -> tuple[list[Tree], list[Tree]]:
        """The versions before one and those after it, each nearest first. The default branch comes last."""
        if start is self.main:
            return self.versions[::-1], []
        if start.release:
            key = release_order(start.release.version)
            earlier = self.versions[: bisect_left(self.versions, key, key=_version_order)]
            later = self.versions[bisect_right(self.versions, key, key=_version_order) :]
        else:
            earlier = [tree for tree in self.versions if self._order(tree, start) < 0]
            later = [tree for tree in self.versions if self._order(tree, start) > 0]
        return earlier[::-1], [*later, *([self.main] if self.main else [])]

    def next_with(self, start: Tree) -> NameTurn | None:
        """The first later version that has the name."""
        later = self.around(start)[1]
        # Most names stay, so the newest release and the default branch are asked first.
        ends = [at for at in (len(later) - 2, len(later) - 1) if at >= 0 and (self.main or at == len(later) - 1)]
        far = next((at for at in ends if self.look(later[at]).has), None)
        if far is None and start.commit:
            far = self._guess(later)
        pair = None if far is None else self._boundary([start, *later[: far + 1]], _has)
        return pair and NameTurn(*pair)

    def last_with(self, start: Tree) -> NameTurn | None:
        """The last earlier version that had the name. That may be a commit from before the first release."""
        earlier = self.around(start)[0]
        return self._backwards(start, earlier, _has) or self._backwards(start, earlier + self._before_releases(), _has)

    def last_without(self, start: Tree) -> NameTurn | None:
        """The last earlier version whose owner did not have the name yet."""
        turn = self._backwards(start, self.around(start)[0], lambda sighting: not sighting.has)
        return turn if turn and self.look(turn.before).lacks else None

    def commit_of(self, turn: NameTurn) -> Commit | None:
        """The default branch's commit that made the change. A patch release may have only a copy of it."""
        history, main = self.trees.history, self.main
        if history is None or main is None or not turn.before.commit or not turn.after.commit:
            return None
        had = self.look(turn.before).has

        def has_turned(position: int) -> bool:
            return self.look(GitTree(history, self.trees.layout, history.trunk[position].sha)).has != had

        low, tip = history.reach(turn.before.commit), history.reach(main.commit)
        ends = [history.reach(tree.commit) for tree in (turn.after, *self.around(turn.after)[1]) if tree.commit]
        high = next((end for end in ends if low < end <= tip and has_turned(end)), None)
        if high is None or low < 0 or has_turned(low):
            return None
        position = bisect_left(range(high), True, lo=low + 1, key=has_turned)
        pair = history.trunk[position - 1 : position + 1]
        return None if any(self._seen[commit.sha].state == "unknown" for commit in pair) else pair[1]

    def _before_releases(self) -> list[Tree]:
        """A sample of the commits before the first release, newest first."""
        first, history = next(iter(self.versions), None), self.trees.history
        if first is None or first.release is None or first.commit is None or history is None:
            return []
        return _sample(self.trees, history.trunk[: max(history.reach(first.commit), 0)])[::-1]

    def _backwards(self, start: Tree, earlier: list[Tree], test: SightingTest) -> NameTurn | None:
        far = self._gallop(earlier, test)
        if far is None and test is _has and start.commit:
            far = self._guess(earlier)
        if far is None:
            return None
        after, before = self._boundary([start, *earlier[: far + 1]], test)
        return NameTurn(before, after)

    def _gallop(self, line: Sequence[Tree], test: SightingTest) -> int | None:
        """Looks in ever longer strides, since most changes are recent, until the owner itself is gone."""
        at = 0
        while at < len(line):
            sighting = self.look(line[at])
            if test(sighting):
                return at
            if sighting.state == "no-owner" or at == len(line) - 1:
                break
            at = min(3 * at + 2, len(line) - 1)
        return None

    def _guess(self, line: Sequence[Tree]) -> int | None:
        """Finds a name that lived only for a while. Wheels are too costly to try one by one."""
        tried = range(0, len(line), len(line) // _MOST_GLANCES + 1)
        likely = [at for at in tried if line[at].commit and self.probe.may_be_in(line[at])]
        # Evenly spread, and closer together near the start.
        stride = -(-len(likely) // _MOST_GUESSES) or 1
        near = [likely[2**power - 1] for power in range(stride.bit_length())] if likely else []
        return next((at for at in sorted({*near, *likely[::stride]}) if self.look(line[at]).has), None)

    def _boundary(self, line: Sequence[Tree], test: SightingTest) -> tuple[Tree, Tree]:
        """Neighbours of which only the second passes. The line's first version fails the test, and its last passes."""
        at = bisect_left(line, True, lo=1, hi=len(line) - 1, key=lambda tree: test(self.look(tree)))
        if any(self.look(tree).state == "unknown" for tree in line[at - 1 : at + 1]):
            raise UnreadableSource(self.probe.word)
        for path in filter(None, (self.look(tree).file for tree in line[at - 1 : at + 1])):
            if any(tree.key(path) and tree.commit and not tree.read(path) for tree in line[at - 1 : at + 1]):
                raise UnreadableSource(path)  # The other version may have the name in that same file.
        return line[at - 1], line[at]

    def _order(self, tree: Tree, other: Tree) -> int:
        """Negative if the first is older, by their places in the history."""
        history = self.trees.history
        if history is None or tree.commit is None or other.commit is None or tree.commit == other.commit:
            return 0
        return 1 if history.reach(tree.commit) >= history.reach(other.commit) else -1


def _version_order(tree: Tree) -> Version:
    return release_order(tree.release.version if tree.release else "")


def _has(sighting: NameSighting) -> bool:
    return sighting.has


def _versions(trees: Trees) -> list[Tree]:
    """The final releases and any pre-releases after the last of them. Without releases, a sample of the commits."""
    versions = [release_order(release.version) for release in trees.releases]
    last_final = max((at for at, version in enumerate(versions) if not version.is_prerelease), default=-1)
    chosen = [release for at, release in enumerate(trees.releases) if at > last_final or not versions[at].is_prerelease]
    if chosen or trees.history is None:
        return [tree for release in chosen if (tree := trees.release(release.version))]
    return _sample(trees, trees.history.commits(trees.moment)[:-1])


def _sample(trees: Trees, commits: Sequence[Commit]) -> list[Tree]:
    chosen = commits[:: len(commits) // _SAMPLES_WITHOUT_RELEASES + 1]
    return [tree for commit in chosen if (tree := trees.commit(commit.sha))]
