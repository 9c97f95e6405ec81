"""How far the fix that an issue's thread names has come."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from bot.behaviours.digest.model import references
from bot.behaviours.digest.survey import Survey
from index.threads.resolution import NamedFix


@dataclass(frozen=True, slots=True)
class MergedFix:
    pulls: tuple[int, ...]
    commit: str | None
    first_release: str | None
    is_unreleased: bool
    """False also where releases cannot be told."""
    merged_at: datetime | None
    named_at: datetime


def merged_fixes(survey: Survey, number: int) -> list[MergedFix]:
    """Most credible first. Empty while any of the issue's fixes is still proposed, or was reverted."""
    resolution = survey.resolution(number)
    fixes = [merged_fix(survey, named) for named in (resolution.fixes if resolution else ())]
    return [fix for fix in fixes if fix] if all(fixes) else []


def merged_fix(survey: Survey, named: NamedFix) -> MergedFix | None:
    fix = named.fix
    status = survey.knowledge.packages.status(fix, survey.moment)
    merges = [pull.merged_at for pull in survey.threads(list(fix.pulls)) if pull.merged_at]
    is_merged = len(merges) == len(fix.pulls) and bool(merges or status.first_release)
    if not (is_merged if status.merged is None else status.merged):
        return None
    is_unreleased = bool(status.merged and survey.releases and not status.first_release)
    merged_at = max(merges, default=None) or _commit_date(survey, status.commit)
    return MergedFix(fix.pulls, status.commit, status.first_release, is_unreleased, merged_at, named.source.created_at)


def fix_name(pulls: Iterable[int], commit: str | None) -> str:
    return references(pulls) or (f"`{commit[:9]}`" if commit else "the fix")


def _commit_date(survey: Survey, commit: str | None) -> datetime | None:
    history = survey.knowledge.codebase.history
    return history[commit].date if history and commit and commit in history else None
