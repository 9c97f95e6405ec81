"""Reads a repository's whole history in short steps, and resumes after a crash."""

import time
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from bot.github.client import GitHubClient
from bot.github.errors import RateLimited
from bot.github.history.reader import HistoryReader, Page, Quota, StaleCursor
from bot.sync.progress import Progress, progress_of, save_progress
from bot.workspace import Workspace
from index.store.repositories import Repository
from index.store.threads import ThreadStore

STEP_PAGES = 10
STEP_SECONDS = 15
RESERVED_SHARE = 0.1
"""Of the hourly quota, left for the new issues of this and the installation's other repositories."""


@dataclass(frozen=True, slots=True)
class Step:
    more: bool
    wait_seconds: float = 0
    """Before the next step, for the rate limit."""
    is_limited: bool = False


def backfill_step(
    workspace: Workspace, repository: Repository, client: GitHubClient, *, pages: int = STEP_PAGES
) -> Step:
    """Store the next few pages of threads. It never sleeps, and leaves indexing to `Knowledge.update_index`.

    Once nothing more remains, `catch_up` reads what changed meanwhile.
    """
    database, reader = workspace.database, HistoryReader(client, repository)
    progress = progress_of(database, repository)
    deadline = time.monotonic() + STEP_SECONDS
    try:
        progress = progress or _start(reader)
        for _ in range(pages):
            if progress.is_finished or _wait_for(progress) or time.monotonic() > deadline:
                break
            progress = _read_page(reader, ThreadStore(database, repository), progress)
            save_progress(database, repository, progress)
    except RateLimited as limited:
        if progress:
            resume = datetime.now(UTC) + timedelta(seconds=limited.wait_seconds)
            save_progress(database, repository, replace(progress, paused_until=resume))
        return Step(more=True, wait_seconds=limited.wait_seconds, is_limited=True)
    return Step(more=not progress.is_finished, wait_seconds=_wait_for(progress), is_limited=_wait_for(progress) > 0)


def _start(reader: HistoryReader) -> Progress:
    overview = reader.overview()
    return Progress(issues_total=overview.issues, pulls_total=overview.pulls, caught_up_to=overview.last_update)


def _read_page(reader: HistoryReader, threads: ThreadStore, progress: Progress) -> Progress:
    assert progress.reading is not None
    try:
        # By creation, because that order holds still however long the backfill takes.
        page = reader.page(progress.reading, "CREATED_AT", progress.cursor)
    except StaleCursor:
        if progress.reading == "issue":
            return replace(progress, cursor=None, issues_read=0)
        return replace(progress, cursor=None, pulls_read=0)
    threads.save(page.threads, complete=True)
    progress = _after(progress, page)
    return replace(progress, paused_until=None if progress.is_finished else _pause_for(reader.quota))


def _after(progress: Progress, page: Page) -> Progress:
    progress, count = replace(progress, cursor=page.cursor), len(page.threads)
    if progress.reading == "issue":
        return replace(progress, issues_read=progress.issues_read + count, reading="issue" if page.cursor else "pull")
    return replace(progress, pulls_read=progress.pulls_read + count, reading="pull" if page.cursor else None)


def _pause_for(quota: Quota | None) -> datetime | None:
    return quota.resets_at if quota and quota.remaining <= quota.limit * RESERVED_SHARE else None


def _wait_for(progress: Progress) -> float:
    if progress.paused_until is None:
        return 0
    return max((progress.paused_until - datetime.now(UTC)).total_seconds(), 0)
