"""The code that a stated version stands for."""

from dataclasses import dataclass
from datetime import datetime

from index.code.evidence import Evidence, evidence, short_commit
from index.code.facts import Release
from index.code.package_code import PackageCode
from index.code.versions import VersionLabel, release_order

_COMMITS_BEFORE_A_TAG = 10


@dataclass(frozen=True, slots=True)
class StatedCode:
    label: VersionLabel
    evidence: Evidence
    releases: tuple[Release, ...] = ()
    commits: frozenset[str] = frozenset()


def resolve(label: VersionLabel, catalog: PackageCode, moment: datetime | None) -> StatedCode:
    """The releases or commits that a stated version stands for. It has neither where its code is unknown."""
    if label.commit and catalog.history:
        commit = catalog.history.find(label.commit, moment)
        if commit is None:
            return StatedCode(label, evidence("unknown-commit", sha=short_commit(label.commit)))
        return _claim_of_commit(label, commit.sha, catalog, moment)
    if variant := _variant_tag(label, catalog, moment):
        return _claim_of_commit(label, variant, catalog, moment)
    release = catalog.release(label.version, moment)
    if release and (not label.commit or _has_wheel_named(label, release, catalog)):
        return StatedCode(label, evidence("stated-release", version=label.text), releases=(release,))
    if label.version and label.version.is_devrelease and (commits := catalog.commits_declaring(label.version, moment)):
        return StatedCode(
            label, evidence("stated-span", version=label.text, count=len(commits)), commits=frozenset(commits)
        )
    if catalog.history is None and catalog.wheels is None:
        return StatedCode(label, evidence("stated-release", version=label.text))
    return StatedCode(label, evidence("unknown-version", version=label.text))


def _claim_of_commit(label: VersionLabel, sha: str, catalog: PackageCode, moment: datetime | None) -> StatedCode:
    releases = tuple(release for release in catalog.releases(moment) if release.commit == sha)
    if not releases and (release := _misnamed_release(label, sha, catalog, moment)):
        return StatedCode(
            label, evidence("misnamed", version=label.text, release=release.version), (release,), frozenset({sha})
        )
    sentence = (
        evidence("stated-commit", version=label.text, sha=short_commit(sha))
        if label.version
        else evidence("stated-release", version=label.text)
    )
    return StatedCode(label, sentence, releases, frozenset({sha}))


def _misnamed_release(label: VersionLabel, sha: str, catalog: PackageCode, moment: datetime | None) -> Release | None:
    """The release that may print this name, because it was built without its tag.

    setuptools-scm then counts from an older tag, which shows: the name is lower than a release that the commit
    already has, and the commit comes just before the next one.
    """
    history, version = catalog.history, label.version
    position = history.position(sha) if history else None
    if history is None or position is None or version is None or not version.dev:
        return None
    tagged = [(history.reach(release.commit), release) for release in catalog.releases(moment) if release.commit]
    if not any(reach < position and release_order(release.version) > version for reach, release in tagged):
        return None
    return next((release for reach, release in tagged if 0 <= reach - position <= _COMMITS_BEFORE_A_TAG), None)


def _variant_tag(label: VersionLabel, catalog: PackageCode, moment: datetime | None) -> str | None:
    """The commit of a tag such as `v0.6.2+rocm`, whose code need not be that of 0.6.2."""
    if catalog.history is None or "+" not in label.text:
        return None
    for tag in catalog.history.refs.tags:
        if tag.name.lower().removeprefix("v") == label.text and (moment is None or tag.date <= moment):
            return tag.commit
    return None


def _has_wheel_named(label: VersionLabel, release: Release, catalog: PackageCode) -> bool:
    wheel = catalog.wheel(release)
    return wheel is not None and str(wheel.version) == label.text
