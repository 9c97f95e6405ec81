"""Places a report's good and bad versions in the history, and lists the changes between them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from packaging.version import Version

from index.code.codebase import Codebase
from index.code.versions import read_label, release_order
from index.git.commits import Commit
from index.git.history import History
from signatures.errors import FixtrailError
from signatures.facts import Package
from signatures.regression import Trial

MAX_CHANGES = 20_000
_PULL = re.compile(r"#(\d{1,9})\b")
_PICKED = re.compile(r"cherry picked from commit ([0-9a-f]{40,64})")


class BadRange(FixtrailError):
    """Two builds with no changes to search between them."""

    def __init__(self, kind: str, good: str, bad: str) -> None:
        """`kind` is `unknown` (then `good` names the build that is), `reversed`, `unrelated`, `empty` or `too-wide`."""
        super().__init__(f"the range from {good} to {bad} is {kind}")
        self.kind, self.good, self.bad = kind, good, bad


@dataclass(frozen=True, slots=True)
class Regression:
    """The last version, build or commit that is said to work, and the first that fails."""

    good: str | None
    bad: str | None

    @property
    def ends(self) -> list[str]:
        return [name for name in (self.good, self.bad) if name]

    def to_json(self) -> dict[str, str | None]:
        return {"good": self.good, "bad": self.bad}


@dataclass(frozen=True, slots=True)
class Contents:
    """Which changes a build has: the trunk's up to `reach`, and those that its own branch made or picked."""

    reach: int
    extra: frozenset[str] = frozenset()

    def has(self, sha: str, position: int | None) -> bool:
        return sha in self.extra or (position is not None and position <= self.reach)


class Builds:
    """Finds the project's builds by name, among those that existed at one moment."""

    def __init__(self, codebase: Codebase, moment: datetime | None = None) -> None:
        self.history, self._moment = codebase.history, moment
        self.releases = {release_order(each.version): each for each in codebase.releases(moment)}

    def commit(self, name: str) -> str | None:
        label = read_label(name)
        if label is None or self.history is None:
            return None
        if label.commit:
            found = self.history.find(label.commit, self._moment)
            return found.sha if found else None
        release = self.releases.get(label.version) if label.version else None
        return release.commit if release else None

    def order(self, name: str) -> tuple[int, Version] | None:
        """Return a sort key, or None for a name that is no build of this project."""
        label, history = read_label(name), self.history
        if label is None or (label.version is None and history is None):
            return None
        if history is None or not self.releases:
            found = self.commit(name)
            return (
                (history.reach(found), Version("0"))
                if history and found
                else (0, label.version)
                if label.version
                else None
            )
        if found := self.commit(name) or self._release_before(name):
            return history.reach(found), label.version or Version("0")
        return None

    def at_least(self, name: str) -> str | None:
        """Return the build's commit, or that of the last release that an untagged build surely has."""
        return self.commit(name) or self._release_before(name)

    def at_most(self, name: str) -> str | None:
        """Return the build's commit, or the next release's or the newest one, which has all that it has."""
        if (found := self.commit(name)) or self.history is None or self._release_before(name) is None:
            return found
        later = (
            each.commit for version, each in self.releases.items() if version > release_order(name) and each.commit
        )
        return next(later, None) or self.tip

    @property
    def tip(self) -> str | None:
        return (
            self.history.trunk[length - 1].sha
            if self.history and (length := self.history.length(self._moment))
            else None
        )

    def last_before(self, sha: str) -> str | None:
        """Return the release before a release, and else a commit's parent."""
        assert self.history is not None
        tagged = [each.commit for each in self.releases.values() if each.commit]
        if sha in tagged:
            return next(reversed(tagged[: tagged.index(sha)]), None)
        return self.history[sha].parent

    def _release_before(self, name: str) -> str | None:
        """For a development build, a patch release with no tag, or a build number with none."""
        label = read_label(name)
        if label is None or label.version is None or not self.releases:
            return None
        version = label.version
        if label.is_build_number:
            is_plausible = any(each.version.startswith("b") for each in self.releases.values())
        else:
            is_plausible = version.is_prerelease or any(
                each.release[:2] == version.release[:2] for each in self.releases
            )
        earlier = [each.commit for known, each in self.releases.items() if known < version and each.commit]
        return earlier[-1] if is_plausible and earlier else None


def regression_in(trials: Sequence[Trial], stated: Package | None, builds: Builds) -> Regression | None:
    """Choose the narrowest range that the trials support. None where nothing is said to have got worse."""
    order = {name: key for name in {each.label for each in trials} if (key := builds.order(name))}
    trials = [each for each in trials if each.label in order]
    votes = Counter[tuple[int, Version]]()
    ends = sorted({order[each.label] for each in trials if each.outcome == "one of two"})
    for each in trials:
        if each.outcome in ("works", "fails"):
            votes[order[each.label]] += (2 if each.is_explicit else 1) * (1 if each.outcome == "works" else -1)
    if len(ends) > 1:
        votes[ends[0]] += 2
        votes[ends[-1]] -= 2
    elif ends and any(count < 0 and key > ends[0] for key, count in votes.items()):
        votes[ends[0]] += 1  # The other end has a sentence of its own.
    names = {order[each.label]: _spelled(each.label) for each in reversed(trials)}
    goods, bads = (sorted(key for key, count in votes.items() if count * sign > 0) for sign in (1, -1))
    turning = {order[each.label] for each in trials if each.is_turning_point and each.outcome != "one of two"}
    installed = (
        next((name for name in (stated.version, stated.commit) if name and builds.order(name)), None)
        if stated
        else None
    )
    running = builds.order(installed) if installed else None
    if running and installed and running not in goods:
        names.setdefault(running, _spelled(installed))
        bads = sorted({*bads, running})
    worked_before = any(each.outcome == "works" and order[each.label] < bad for each in trials for bad in bads)
    if goods and bads and goods[-1] > bads[-1] and not worked_before:
        return None  # The newer one is the better one.
    # Under "slower in 1.3", an older version that is named at all is the one that it is compared with.
    compared = sorted(
        {order[each.label] for each in trials if each.outcome == "unsaid" and "." in each.label} - set(bads)
    )
    for good in reversed(goods or [each for each in compared if bads and each < bads[0]]):
        if later := [bad for bad in bads if bad > good and bad[0] > good[0] - (good[1] < bad[1])]:
            return Regression(names[good], names[later[0]])
    # Where the only version named is the one that they run, something else has changed, such as the model or the GPU.
    if goods and not bads and running != goods[-1] and (goods[-1] in turning or running is None):
        return Regression(names[goods[-1]], None)
    first = next((bad for bad in bads if bad in turning), None)
    return Regression(None, names[first]) if first and first == bads[0] and not goods else None


def is_same_build(name: str, stated: Package) -> bool:
    label, other = read_label(name), read_label(stated.version or "")
    if label and label.commit and stated.commit:
        return label.commit.startswith(stated.commit) or stated.commit.startswith(label.commit)
    return bool(label and other and label.version and label.version == other.version and not other.commit)


def changes_in(regression: Regression, builds: Builds) -> tuple[str, str, list[Commit]]:
    """Return the commits at both ends, and the changes that only the bad one has, oldest first.

    With no bad end the newest commit stands in, and with no good end the build before the bad one.
    A backport stands for its original.
    """
    history, names = builds.history, (regression.good or "", regression.bad or "the default branch")
    bad = builds.at_most(regression.bad) if regression.bad else builds.tip
    good = builds.at_least(regression.good) if regression.good else bad and builds.last_before(bad)
    if history is None or not good or not bad:
        raise BadRange("unknown", names[0] if bad else names[1], "")
    labels = [read_label(name) for name in regression.ends]
    versions = [label.version for label in labels if label and label.version and not label.commit]
    if len(versions) == 2 and versions[0] > versions[1]:
        raise BadRange("reversed", *names)
    if good == bad and (untagged := [name for name in regression.ends if not builds.commit(name)]):
        raise BadRange("unknown", untagged[0], "")
    return good, bad, _changes_between(history, good, bad, names)


def _changes_between(history: History, good: str, bad: str, names: tuple[str, str]) -> list[Commit]:
    before, after = contents_of(history, good), contents_of(history, bad)
    if min(before.reach, after.reach) < 0:
        raise BadRange("unrelated", *names)
    if good != bad and (after.reach < before.reach or history.is_ancestor(bad, good)):
        raise BadRange("reversed", *names)
    if after.reach - before.reach > MAX_CHANGES:
        raise BadRange("too-wide", *names)
    beyond = (history[sha] for sha in after.extra if not Contents(after.reach).has(sha, history.position(sha)))
    gained = [*history.trunk[before.reach + 1 : after.reach + 1], *sorted(beyond, key=lambda each: _age(history, each))]
    if not (changes := [commit for commit in gained if commit.sha not in before.extra]):
        raise BadRange("empty", *names)
    return changes


def contents_of(history: History, sha: str) -> Contents:
    """A commit on a branch stands for the later changes of the trunk that it picked, and else for itself."""
    reach, extra = history.reach(sha), set[str]()
    for commit in history.branch(sha)[1]:
        named = [each.sha for pull in _picked_pulls(commit) for each in history.with_pull(pull)]
        named += _PICKED.findall(commit.body)
        extra |= {each for each in named if (history.position(each) or -1) > reach} or {commit.sha}
    return Contents(reach, frozenset(extra))


def _picked_pulls(commit: Commit) -> list[int]:
    """One commit may pick many and list them. A revert's quoted title names what it takes away."""
    subject = commit.subject.rpartition('"')[2] if commit.subject.lower().startswith("revert") else commit.subject
    return [int(pull) for pull in _PULL.findall(f"{subject}\n{commit.body}" if _is_pick(commit) else subject)]


def _is_pick(commit: Commit) -> bool:
    return re.search(r"pick|backport|release", commit.subject, re.IGNORECASE) is not None


def _age(history: History, commit: Commit) -> tuple[bool, int, datetime]:
    position = history.position(commit.sha)
    return position is None, position or 0, commit.date


def _spelled(name: str) -> str:
    label = read_label(name)
    return label.text if label else name
