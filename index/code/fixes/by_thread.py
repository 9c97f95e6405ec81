"""Whether a build has a fix, by the version that a thread names for it."""

import re
from datetime import datetime

from packaging.version import Version

from index.code.evidence import evidence, short_commit
from index.code.facts import Build, Release
from index.code.fixes.fixed_releases import FixedReleases
from index.code.fixes.in_code import Judgement, agreed
from index.code.package_code import PackageCode
from index.code.versions import VersionLabel, read_label
from index.git.history import History


class FixByThread:
    def __init__(
        self, named: VersionLabel, catalog: PackageCode, moment: datetime | None, example_version: str | None
    ) -> None:
        self._named = named
        self._catalog = catalog
        self._moment = moment
        self._known = catalog.releases(moment)
        self.releases = FixedReleases(self._known, self.is_in)
        self.first_release = self._spell(read_label(example_version or ""))

    def in_build(self, build: Build) -> Judgement:
        commits = self._catalog.commits_of(build)
        stated = build.stated if build.agreement not in ("contradicts", "patched") else None
        if stated and self._is_dated(stated):
            judgements = [self._in_version(stated)]
        elif build.releases:
            judgements = [self._in_version(version) for version in build.releases]
        elif commits and self._catalog.history:
            judgements = [self._in_commit(sha, self._catalog.history) for sha in commits]
        else:
            judgements = [self._in_version(stated)] if stated else []
        judgement = agreed(judgements)
        return Judgement(judgement.answer, (evidence("thread-says", version=self.first_release), *judgement.evidence))

    def in_release(self, release: Release) -> Judgement:
        return self._in_version(release.version)

    def is_in(self, release: Release) -> bool:
        return self.in_release(release).answer == "contains"

    def _in_version(self, version: str) -> Judgement:
        label = read_label(version)
        return self._judge(label.text, self._is_earlier(label)) if label else agreed([])

    def _is_earlier(self, build: VersionLabel) -> bool | None:
        named = self._named
        if build.day and named.day and (named.is_bare_day or _same_series(build, named)):
            return build.day < named.day
        if named.is_bare_day or build.is_bare_day or build.version is None or named.version is None:
            return None
        if build.is_development or build.text.startswith("b") != named.text.startswith("b"):
            return None  # A development build's number says where the project is heading, not what it has.
        if build.version.is_prerelease and not named.version.is_prerelease and _same_series(build, named):
            return None  # A candidate for the release may well have the fix.
        return build.version < named.version

    def _in_commit(self, sha: str, history: History) -> Judgement:
        """Whether a commit has a fix that is known only by its release, judged by their order in the history."""
        fixed = self._catalog.release(self._named.version, self._moment)
        is_earlier = None
        if fixed and fixed.commit and sha in history:
            older = [release for release in self._known if self.in_release(release).answer == "lacks"]
            if history.is_ancestor(fixed.commit, sha):
                is_earlier = False
            elif any(release.commit and history.is_ancestor(sha, release.commit) for release in older[-3:]):
                is_earlier = True
        return self._judge(short_commit(sha), is_earlier)

    def _judge(self, name: str, is_earlier: bool | None) -> Judgement:
        if is_earlier is None:
            return Judgement("unknown", (evidence("not-comparable", build=name, version=self.first_release),))
        sentence = evidence("came-before" if is_earlier else "not-before", build=name, version=self.first_release)
        return Judgement("lacks" if is_earlier else "contains", (sentence,))

    def _is_dated(self, version: str) -> bool:
        label = read_label(version)
        return bool(label and label.day and self._named.day)

    def _spell(self, example: VersionLabel | None) -> str:
        """The named version as pip knows it."""
        text = self._named.text
        if self._named.is_bare_day:
            published = [release.version for release in self._known if text in release.version]
            start = example.text.partition(example.day)[0] if example and example.day else ""
            return published[0] if published else start + text
        if release := self._catalog.release(self._named.version, self._moment):
            return release.version
        return f"{text}.0" if re.fullmatch(r"\d+\.\d+", text) else text


def _same_series(one: VersionLabel, other: VersionLabel) -> bool:
    """Whether two names lead up to one release, as 1.8.0rc1 and 1.8 do."""
    if one.version is None or other.version is None:
        return False
    return Version(one.version.base_version) == Version(other.version.base_version)
