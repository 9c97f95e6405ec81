"""The figures behind the page's two charts: reports per failure over time, and the versions that reporters run."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from packaging.version import Version

from bot.behaviours.digest.survey import HISTORY_WEEKS, Survey
from bot.behaviours.digest.week import Week
from bot.checks.question import read_question
from bot.diagnosis.reports import question_about
from index.code.facts import Build
from index.code.versions import read_label, release_order

VERSION_WEEKS = 4
_MOST_FAILURES = 6
_MOST_VERSIONS = 8
_MOST_REPORTS = 200
_LABEL_WIDTH = 0.02
"""The share of the chart's width that one character of a release's name takes, on a narrow page."""
_BETWEEN_RELEASES = "Development builds"


@dataclass(frozen=True, slots=True)
class Series:
    number: int
    error: str
    counts: tuple[int, ...]
    """People who reported it for the first time, week by week."""


@dataclass(frozen=True, slots=True)
class Mark:
    version: str
    place: float
    """From 0 at the left edge to 1 at the right."""
    is_named: bool
    """False where its name would run into a later one."""


@dataclass(frozen=True, slots=True)
class Timeline:
    weeks: tuple[Week, ...]
    series: tuple[Series, ...]
    marks: tuple[Mark, ...]

    @property
    def peak(self) -> int:
        return max(max(series.counts) for series in self.series)


@dataclass(frozen=True, slots=True)
class Versions:
    bars: tuple[tuple[str, int], ...]
    """Newest first."""
    unknown: int
    latest: str | None


def timeline(survey: Survey) -> Timeline | None:
    """The repeated failures that were reported most of late."""
    weeks = tuple(survey.week.earlier(ago) for ago in reversed(range(HISTORY_WEEKS)))
    starts = [week.start for week in weeks]
    repeated = [group for group in survey.failures if len(group.reports) > 1]
    repeated.sort(key=lambda group: -len(group.since(starts[-VERSION_WEEKS])))
    series = []
    for group in repeated[:_MOST_FAILURES]:
        counts = Counter(bisect_right(starts, report.created_at) - 1 for report in group.reports)
        series.append(Series(group.numbers[0], group.error, tuple(counts[week] for week in range(len(weeks)))))
    return Timeline(weeks, tuple(series), _marks(survey, starts[0])) if series else None


def _marks(survey: Survey, start: datetime) -> tuple[Mark, ...]:
    """Newest first. Post-releases and candidates would crowd out the release that they belong to."""
    marks, free_until = [], 1.0
    for release in reversed(survey.releases):
        version = release_order(release.version)
        if release.date and release.date >= start and not (version.is_postrelease or version.is_prerelease):
            place = (release.date - start) / (survey.week.end - start)
            left = place - _LABEL_WIDTH * (len(release.version) + 1)
            is_named = place <= free_until and left >= 0
            marks.append(Mark(release.version, place, is_named))
            free_until = left if is_named else free_until
    return tuple(marks)


def versions(survey: Survey) -> Versions | None:
    """By the traceback where that can be dated, and else as stated."""
    knowledge = survey.knowledge
    numbers = survey.activity.opened(survey.week.earlier(VERSION_WEEKS - 1).start, survey.moment, _MOST_REPORTS)
    latest = max((release.version for release in survey.releases), key=release_order, default=None)
    counts: Counter[str | None] = Counter()
    for thread in survey.threads(numbers):
        report = read_question(question_about(knowledge, thread), knowledge.package, knowledge.packages.at_hand)
        version = _version_of(knowledge.codebase.identify(report, survey.moment))
        # A build from the default branch already bears the number of the next release.
        is_unreleased = (
            latest and version not in (None, _BETWEEN_RELEASES) and release_order(version or "") > release_order(latest)
        )
        counts[_BETWEEN_RELEASES if is_unreleased else version] += 1
    known = Counter({name: count for name, count in counts.items() if name and name != _BETWEEN_RELEASES})
    common = sorted(known.most_common(_MOST_VERSIONS), key=lambda bar: release_order(bar[0]), reverse=True)
    others = known.total() - sum(count for _, count in common)
    bars = [(_BETWEEN_RELEASES, counts[_BETWEEN_RELEASES]), *common, ("Other releases", others)]
    shown = tuple(bar for bar in bars if bar[1])
    return Versions(shown, counts[None], latest) if shown else None


def _version_of(build: Build) -> str | None:
    stated = read_label(build.stated or "") if build.agreement != "contradicts" else None
    if len(build.releases) == 1:
        return build.releases[0]
    if stated and stated.version and not stated.is_development:
        return _padded(stated.version)
    return _BETWEEN_RELEASES if not build.releases and (stated or build.commits) else None


def _padded(version: Version) -> str:
    """People write 1.12 for 1.12.0."""
    return f"{version}.0" if len(version.release) == 2 and str(version) == version.base_version else str(version)
