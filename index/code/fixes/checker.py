"""Answers about a fix, from the best source that has one: the code, or else the thread."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache

from packaging.version import Version

from index.code.carried import Carried
from index.code.evidence import evidence
from index.code.facts import Build, Containment, Fix, FixStatus
from index.code.fixes.by_thread import FixByThread
from index.code.fixes.change import FixChange
from index.code.fixes.in_carried import FixInCarried
from index.code.fixes.in_code import FixInCode, Judgement
from index.code.fixes.locate import Located, locate
from index.code.fixes.trail import FixHistory
from index.code.package_code import PackageCode
from index.code.versions import read_label, release_order, version_of
from index.git.history import History

_CACHED_TRAILS = 128
_Run = tuple[tuple[str, ...], int | None]
"""Consecutive commits, and their pull request."""


class FixChecker:
    """Remembers the trails that it has followed, and what it read along them."""

    def __init__(self, catalog: PackageCode, carrying: Callable[[Fix], Carried | None]) -> None:
        self._catalog, self._carrying = catalog, carrying
        self._trail = lru_cache(maxsize=_CACHED_TRAILS)(self._new_trail)
        self._change = lru_cache(maxsize=_CACHED_TRAILS)(FixChange)
        self._judge = lru_cache(maxsize=_CACHED_TRAILS)(self._new_judge)

    def refresh(self) -> None:
        """After new commits, trails are walked again, but no file is read again."""
        self._trail.cache_clear()
        self._judge.cache_clear()

    def status(self, fix: Fix, moment: datetime | None, example_version: str | None) -> FixStatus:
        history = self._catalog.history
        located = self._locate(fix, moment)
        in_code = self._in_code(fix, located, moment)
        if isinstance(in_code, FixInCarried):
            return in_code.status()
        by_thread = self._by_thread(fix, moment, example_version)
        if history is None or in_code is None:
            if by_thread:
                return FixStatus(None, first_release=by_thread.first_release, source="thread")
            can_tell = history is not None and not history.refs.shallow and bool(fix.pulls or fix.commits)
            return FixStatus(False if can_tell else None, source="git" if history else "thread")

        last = max(located.commits, key=lambda commit: history.landing(commit.sha) or 0).sha
        length = history.length(moment)
        tip = history.trunk[length - 1].sha if length else None
        if first := in_code.releases.first:
            reverted = tip is not None and in_code.was_reverted(tip)
            return FixStatus(not reverted, last, first.version, "git" if first.commit else "wheels", reverted)
        # A fix whose lines were removed before any release had them is not waiting for the next one.
        merged = tip is not None and in_code.in_commit(tip).answer == "contains"
        reverted = not merged and all(_has_landed(history, commit.sha, moment) for commit in located.commits)
        if merged and by_thread and not self._catalog.release(version_of(by_thread.first_release), moment):
            return FixStatus(True, last, by_thread.first_release, "thread")
        return FixStatus(merged, last, reverted=reverted, is_unreleased=merged and in_code.is_unreleased())

    def contains(self, fix: Fix, build: Build, moment: datetime | None, check_latest: bool) -> Containment:
        located = self._locate(fix, moment)
        in_code = self._in_code(fix, located, moment)
        by_thread = self._by_thread(fix, moment, build.stated)
        is_known_code = bool(build.releases or build.stretches or build.commits)
        judge = in_code if in_code and (is_known_code or not by_thread) else by_thread
        if judge is None:
            return Containment("unknown", evidence=located.missing)
        judgement = self._doubt(build) or judge.in_build(build)
        first = self.status(fix, moment, build.stated).first_release if by_thread else None
        if first is None and (release := judge.releases.first):
            first = release.version
        if judgement.answer == "contains":
            return Containment(judgement.answer, first, None, judgement.evidence)
        releases = (in_code or judge).releases
        if nearest := releases.nearest(self._version_of(build, moment)):
            is_in_latest = check_latest and releases.ends_fixed(nearest)
            return Containment(judgement.answer, first, nearest.version, judgement.evidence, is_in_latest)
        is_yanked = self._catalog.release(version_of(first or ""), moment) is not None
        return Containment(judgement.answer, first, None if is_yanked else first, judgement.evidence)

    def _doubt(self, build: Build) -> Judgement | None:
        wheels = self._catalog.wheels
        if wheels and wheels.problem and not wheels.by_version and not (build.releases or build.stretches):
            return Judgement("unknown", (evidence("wheels-unlisted"),))
        return Judgement("unknown", (evidence("build-unknown"),)) if build.incomplete else None

    def _version_of(self, build: Build, moment: datetime | None) -> Version:
        """The highest version that a build may count as."""
        names = list(build.releases)
        if build.stated and build.agreement != "contradicts":
            names.append(build.stated)
        history = self._catalog.history
        if history and build.commits and build.commits[1] in history and not build.releases:
            position = history.reach(build.commits[1])
            tagged = [(release.version, release.commit) for release in self._catalog.releases(moment)]
            names += [version for version, sha in tagged if sha and history.reach(sha) < position]
        return max(map(release_order, names), default=Version("0"))

    def _locate(self, fix: Fix, moment: datetime | None) -> Located:
        if not fix.pulls and not fix.commits:
            return Located(missing=(evidence("no-fix-named"),))
        if self._catalog.history is None:
            return Located(missing=(evidence("no-history"),))
        carried = self._carrying(fix)
        return locate(fix, carried.history if carried else self._catalog.history, moment)

    def _in_code(self, fix: Fix, located: Located, moment: datetime | None) -> FixInCode | None:
        history = self._catalog.history
        if history is None or located.missing:
            return None
        carried = self._carrying(fix)
        runs = tuple((tuple(one.sha for one in run), run[0].pull) for run in located.runs)
        if self._judge(history, carried, runs, moment).missed_a_wheel:  # Its index may be back.
            self._judge.cache_clear()
        return self._judge(history, carried, runs, moment)

    def _new_judge(
        self, history: History, carried: Carried | None, runs: tuple[_Run, ...], moment: datetime | None
    ) -> FixInCode:
        trails = [self._trail(history, carried, run) for run in runs]
        if carried:
            return FixInCarried(trails, history, self._catalog, moment, carried)
        return FixInCode(trails, history, self._catalog, moment)

    def _by_thread(self, fix: Fix, moment: datetime | None, example_version: str | None) -> FixByThread | None:
        is_ours = fix.package == self._catalog.package or (fix.package is None and self._catalog.is_main)
        named = read_label(fix.version or "") if is_ours else None
        return FixByThread(named, self._catalog, moment, example_version) if named and named.version else None

    def _new_trail(self, history: History, carried: Carried | None, run: _Run) -> FixHistory:
        shas, pull = run
        history, owns = (carried.history, bool) if carried else (history, self._catalog.owns)
        commits = tuple(history[sha] for sha in shas)  # Deepening a clone makes new commit objects, hence new keys.
        return FixHistory(history, self._change(history, commits, owns), pull)


def _has_landed(history: History, sha: str, moment: datetime | None) -> bool:
    landing = history.landing(sha)
    return landing is not None and landing < history.length(moment)
