"""The digest's sections, most urgent first."""

from collections.abc import Callable

from bot.behaviours.digest.model import Digest, Section
from bot.behaviours.digest.sections import (
    duplicates,
    fixed,
    holds,
    regressions,
    replies,
    score,
    trends,
    unreleased,
    waiting,
)
from bot.behaviours.digest.survey import Survey

# Each is also given the issues that are snoozed or have a line already, so that a maintainer is not sent to one twice.
SECTIONS: list[Callable[[Survey, set[int]], Section]] = [
    regressions.possible_regressions,
    trends.rising_failures,
    unreleased.awaited_fixes,
    waiting.waiting_on_maintainers,
    waiting.unfit_closures,
    holds.closures_stopped,
    holds.lapsing_holds,
    fixed.already_fixed,
    duplicates.likely_duplicates,
    replies.stock_replies,
    score.own_score,
    holds.standing_holds,
]


def build_digest(survey: Survey) -> Digest:
    sections = []
    listed = set(survey.snoozed)
    for make in SECTIONS:
        section = make(survey, listed)
        listed.update(line.number for line in section.lines if not line.is_error)
        if section.total or section.note:
            sections.append(section)
    week = survey.week
    return Digest(
        repository=survey.knowledge.repository,
        week=week,
        is_final=survey.is_final,
        opened=survey.activity.count_opened(week.start, survey.moment),
        releases=tuple(release.version for release in survey.releases if release.date and release.date >= week.start),
        sections=tuple(sections),
        limits=tuple(survey.limits),
    )
