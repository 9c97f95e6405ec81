"""Reads what changed on GitHub, for when deliveries were missed or say too little."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from bot.github.client import GitHubClient
from bot.github.history.reader import HistoryReader, Overview
from bot.sync.progress import progress_of, save_caught_up
from bot.workspace import Workspace
from index.store.repositories import Repository
from index.store.threads import ThreadStore
from index.threads.model import Thread, ThreadKind

OVERLAP = timedelta(minutes=5)
"""GitHub's lists can lag behind its writes, so each round looks back a little before the last."""
FIRST_PAGE_SIZE = 10
"""Most rounds find next to nothing."""
_KINDS: tuple[ThreadKind, ...] = ("issue", "pull")


def fetch_thread(workspace: Workspace, repository: Repository, client: GitHubClient, number: int) -> Thread | None:
    """Store one thread with all its comments and events, and return it. None if GitHub no longer has it here."""
    thread = HistoryReader(client, repository).thread(number)
    if thread is None:
        return None
    threads = ThreadStore(workspace.database, repository)
    threads.save([thread], complete=True)
    return threads.get(number)


def catch_up(
    workspace: Workspace,
    repository: Repository,
    client: GitHubClient,
    *,
    remove: Callable[[int], None] | None = None,
) -> list[int]:
    """Store the threads updated since the last round, and return the numbers of those that were not stored so.

    Issues that were deleted or transferred go to `remove`, by default `ThreadStore.delete`.
    Before the backfill's first step there is no last round, and nothing is done.
    """
    progress = progress_of(workspace.database, repository)
    if progress is None:
        return []
    reader, threads = HistoryReader(client, repository), ThreadStore(workspace.database, repository)
    # Taken first: whatever changes while the pages are read is then the next round's.
    overview = reader.overview()
    since = progress.caught_up_to - OVERLAP if progress.caught_up_to else None
    changed: set[int] = set()
    for kind in _KINDS:
        for updated in _updated_since(reader, kind, since):
            changed.update(threads.save(updated, complete=True))
    save_caught_up(workspace.database, repository, overview.last_update or progress.caught_up_to)
    for number in _gone(reader, threads, overview):
        (remove or threads.delete)(number)
    return sorted(changed)


def _updated_since(reader: HistoryReader, kind: ThreadKind, since: datetime | None) -> Iterator[list[Thread]]:
    page = reader.page(kind, "UPDATED_AT", None, FIRST_PAGE_SIZE)
    while True:
        recent = [each for each in page.threads if since is None or (each.updated_at or each.created_at) >= since]
        yield recent
        if page.cursor is None or len(recent) < len(page.threads):
            return
        page = reader.page(kind, "UPDATED_AT", page.cursor)


def _gone(reader: HistoryReader, threads: ThreadStore, overview: Overview) -> list[int]:
    """Return the stored issues that GitHub no longer has. Look for them only if its count is lower than ours."""
    stored = threads.numbers("issue")
    if not overview.has_issues or len(stored) <= overview.issues:
        return []
    unlisted = set(stored) - reader.issue_numbers()
    return [number for number in sorted(unlisted) if reader.thread(number) is None]
