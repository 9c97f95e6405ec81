"""How far the fix that an issue's thread names has come, and whether the issue can be closed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from bot.behaviours.backlog.snapshot import Snapshot
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.moves import read_sentences
from index.threads.model import Thread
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


@dataclass(frozen=True, slots=True)
class Settled:
    """Why an open issue can be closed."""

    since: datetime
    facts: str
    fix: MergedFix | None = None
    comment_id: int | None = None


def settled_by_thread(tracker: Snapshot, thread: Thread) -> Settled | None:
    """Its fix is released, or its reporter says that it works. Where no release is known, a merge is enough."""
    # Plans and announcements name many changes, and none of those ends them.
    if thread.author in tracker.maintainers:
        return None
    fixes = merged_fixes(tracker, thread.number)
    if fixes and not (tracker.releases and not all(fix.first_release for fix in fixes)):
        fix = fixes[0]
        fixed_at = max(fix.named_at, fix.merged_at or fix.named_at)
        if not _has_doubt(tracker, thread, fixed_at):
            by = f" by {fix_name(fix.pulls, fix.commit)}" if fix.pulls or fix.commit else ""
            if not fix.first_release:
                return Settled(fixed_at, f"Fixed{by}, merged on {fix.merged_at or fixed_at:%Y-%m-%d}.", fix)
            since = max(fixed_at, release_date(tracker, fix.first_release) or fixed_at)
            return Settled(since, f"Fixed{by} in {fix.first_release}.", fix)
    turn = tracker.spoken_turn(thread)
    said = next((comment for comment in thread.visible_comments if comment.id == turn.comment_id), None)
    if turn.ground == "solved" and said and said.author.login == thread.author.login:
        # A workaround ends their wait, but not the bug.
        sentences = read_sentences(said.body)
        is_over = any(each.claim("is_over") for each in sentences) and not any(
            each.says("for_now") for each in sentences
        )
        if is_over and not tracker.is_contested(thread, said.created_at):
            return Settled(said.created_at, "The reporter says that it works now.", None, said.id)
    return None


def release_date(tracker: Snapshot, version: str | None) -> datetime | None:
    return next((release.date for release in tracker.releases if release.version == version), None)


def _has_doubt(tracker: Snapshot, thread: Thread, fixed_at: datetime) -> bool:
    """Whether it is a wish, was reopened after the fix, or somebody has since asked for more."""
    return kind_of(thread) == "feature" or tracker.is_contested(thread, fixed_at)


def merged_fixes(tracker: Snapshot, number: int) -> list[MergedFix]:
    """Most credible first. Empty while any of the issue's fixes is still proposed, or was reverted."""
    resolution = tracker.resolution(number)
    fixes = [merged_fix(tracker, named) for named in (resolution.fixes if resolution else ())]
    return [fix for fix in fixes if fix] if all(fixes) else []


def merged_fix(tracker: Snapshot, named: NamedFix) -> MergedFix | None:
    fix = named.fix
    status = tracker.knowledge.packages.status(fix, tracker.as_of)
    merges = [pull.merged_at for pull in tracker.threads(list(fix.pulls)) if pull.merged_at]
    is_merged = len(merges) == len(fix.pulls) and bool(merges or status.first_release)
    if not (is_merged if status.merged is None else status.merged):
        return None
    is_unreleased = bool(status.merged and tracker.releases and not status.first_release)
    merged_at = max(merges, default=None) or _commit_date(tracker, status.commit)
    return MergedFix(fix.pulls, status.commit, status.first_release, is_unreleased, merged_at, named.source.created_at)


def fix_name(pulls: Iterable[int], commit: str | None) -> str:
    return ", ".join(f"#{number}" for number in pulls) or (f"`{commit[:9]}`" if commit else "the fix")


def _commit_date(tracker: Snapshot, commit: str | None) -> datetime | None:
    history = tracker.knowledge.codebase.history
    return history[commit].date if history and commit and commit in history else None
