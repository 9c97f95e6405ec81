"""Whether releases and commits have a fix, by the code itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from index.code.evidence import Evidence, evidence, name_of_code, short_commit
from index.code.facts import Build, ContainsAnswer, Release
from index.code.fixes.fixed_releases import FixedReleases
from index.code.fixes.in_wheel import find_in_wheel
from index.code.fixes.trail import FixHistory, Presence
from index.code.package_code import PackageCode
from index.code.versions import version_of
from index.git.history import History
from index.wheels.archive import WheelError
from index.wheels.published import MAX_WHEELS_PER_QUESTION

WORST_FIRST: tuple[ContainsAnswer, ...] = ("lacks", "unknown", "contains")


@dataclass(frozen=True, slots=True)
class Judgement:
    answer: ContainsAnswer
    evidence: tuple[Evidence, ...]


def agreed(judgements: Sequence[Judgement]) -> Judgement:
    """The answer for a build that can be any of several things."""
    if not judgements:
        return Judgement("unknown", (evidence("build-unknown"),))
    examples: dict[ContainsAnswer, Judgement] = {}
    for judgement in judgements:
        examples.setdefault(judgement.answer, judgement)
    if "lacks" in examples and "contains" in examples:
        both = (*examples["lacks"].evidence, *examples["contains"].evidence)
        return Judgement("unknown", (evidence("candidates-disagree"), *both))
    if "unknown" in examples or len(judgements) == 1:
        return examples.get("unknown", judgements[0])
    return Judgement(judgements[0].answer, (*judgements[0].evidence, evidence("all-agree", count=len(judgements))))


class FixInCode:
    """A fix whose commits are all in the repository."""

    def __init__(
        self, trails: Sequence[FixHistory], history: History, catalog: PackageCode, moment: datetime | None
    ) -> None:
        self._trails = trails
        self._history = history
        self._catalog = catalog
        self._moment = moment
        self.missed_a_wheel = False
        self.releases = FixedReleases(self._worth_asking(), self.is_in)

    def in_build(self, build: Build) -> Judgement:
        releases = [self._catalog.release(version_of(version), self._moment) for version in build.releases]
        tagged = {release.commit for release in releases if release}
        commits = [sha for sha in self._catalog.commits_of(build) if sha not in tagged]
        if None in releases or not all(sha in self._history for sha in commits):
            return agreed([])
        return agreed([*map(self.in_release, filter(None, releases)), *map(self.in_commit, commits)])

    def in_commit(self, sha: str, name: str | None = None) -> Judgement:
        findings = [trail.at(sha) for trail in self._trails]
        judgement = self._judge(findings, name or short_commit(sha))
        if judgement.answer == "lacks" and self._history.refs.shallow:
            return Judgement("unknown", (evidence("shallow-clone"),))
        return judgement

    def in_release(self, release: Release) -> Judgement:
        if release.commit:
            return self.in_commit(release.commit, release.version)
        try:
            return self._judge([self._in_wheel(trail, release) for trail in self._trails], release.version)
        except WheelError as error:
            self.missed_a_wheel = True
            if self._catalog.wheels:
                self._catalog.wheels.warn(error)
            return Judgement("unknown", (evidence("wheels-unread", which=name_of_code([release.version])),))

    def is_in(self, release: Release) -> bool:
        """Whether a release has the fix. Cheaper than `in_release`, as it need not tell a lack from a doubt."""
        if release.commit:
            return all(trail.is_in(release.commit) for trail in self._trails)
        return self.in_release(release).answer == "contains"

    def is_before(self, release: Release) -> bool:
        """Whether a release is older than the fix, or is shown to lack it."""
        if release.commit:
            shas = [trail.change.sha for trail in self._trails]
            is_older = not all(self._history.is_ancestor(sha, release.commit) for sha in shas)
        else:
            is_older = release.date is not None and any(release.date < trail.commit.date for trail in self._trails)
        return is_older or self.in_release(release).answer == "lacks"

    def is_unreleased(self) -> bool:
        """Whether the newest release is known, and comes before the fix."""
        if self._catalog.may_miss_releases(self._moment):
            return False
        return any(map(self.is_before, self._catalog.releases(self._moment)[-1:]))

    def _worth_asking(self) -> list[Release]:
        """Every tag, and as many untagged wheels as may be read. A wheel older than the fix is not worth reading."""
        releases = self._catalog.releases(self._moment)
        written = max(trail.commit.authored for trail in self._trails) - timedelta(days=1)
        dated = [release for release in releases if not release.commit and release.date and release.date >= written]
        undated = [release for release in releases if not release.commit and not release.date]
        half = MAX_WHEELS_PER_QUESTION // 2
        wheels = {*dated[:half], *dated[-half:], *undated[-MAX_WHEELS_PER_QUESTION:]}
        return [release for release in releases if release.commit or release in wheels]

    def was_reverted(self, sha: str) -> bool:
        return any(trail.at(sha).is_revert for trail in self._trails)

    def _in_wheel(self, trail: FixHistory, release: Release) -> Presence:
        wheels, wheel = self._catalog.wheels, self._catalog.wheel(release)
        files = {}
        for path in trail.change.paths:
            if wheels and wheel and path.endswith(".py") and (module := self._catalog.layout.module_of(path)):
                files[path] = wheels.read(wheel, module)
        return find_in_wheel(files, trail, self._history, self._moment)

    def _judge(self, findings: list[Presence], name: str) -> Judgement:
        """One answer from the answers for each part. One missing part decides."""
        answer = min((finding.answer for finding in findings), key=WORST_FIRST.index)
        sentences = [
            evidence(finding.reason, build=name, fix=_name_of(trail), by=finding.by and short_commit(finding.by))
            for trail, finding in zip(self._trails, findings, strict=True)
            if finding.answer == answer
        ]
        return Judgement(answer, tuple(sentences))


def _name_of(fix: FixHistory) -> Evidence | str:
    sha = short_commit(fix.commit.sha)
    return evidence("pull-and-commit", pull=fix.commit.pull, sha=sha) if fix.commit.pull else sha
