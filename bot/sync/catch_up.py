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


Erase = Callable[[int, int | None], None]
"""Is given a deleted comment's thread and id, or a deleted thread and None."""


def fetch_thread(
    workspace: Workspace, repository: Repository, client: GitHubClient, number: int, *, erase: Erase | None = None
) -> Thread | None:
    """Store one thread with all its comments and events, and return it. None if GitHub no longer has it here."""
    thread = HistoryReader(client, repository).thread(number)
    if thread is None:
        return None
    threads = ThreadStore(workspace.database, repository)
    _save(threads, [thread], erase)
    return threads.get(number)


def catch_up(
    workspace: Workspace,
    repository: Repository,
    client: GitHubClient,
    *,
    erase: Erase | None = None,
    finds_deleted_issues: bool = True,
) -> list[int]:
    """Store the threads updated since the last round, newest first, and return the numbers of those that changed.

    With no earlier round that is every thread, so a client with a budget gets the most recent ones.
    What was deleted or transferred goes to `erase`. Finding deleted issues can take listing all of them.
    """
    progress = progress_of(workspace.database, repository)
    caught_up_to = progress.caught_up_to if progress else None
    reader, threads = HistoryReader(client, repository), ThreadStore(workspace.database, repository)
    # Taken first: whatever changes while the pages are read is then the next round's.
    overview = reader.overview()
    since = caught_up_to - OVERLAP if caught_up_to else None
    changed: set[int] = set()
    for updated in _in_turns([_updated_since(reader, kind, since) for kind in _KINDS]):
        changed.update(_save(threads, updated, erase))
    save_caught_up(workspace.database, repository, overview.last_update or caught_up_to)
    for number in _gone(reader, threads, overview) if finds_deleted_issues else ():
        erase(number, None) if erase else threads.delete(number)
    return sorted(changed)


def _save(threads: ThreadStore, whole: list[Thread], erase: Erase | None) -> list[int]:
    if erase is None:
        return threads.save(whole, complete=True)
    before = threads.get_many(each.number for each in whole)
    changed = threads.save(whole, complete=True)
    for thread in whole:
        # A comment of the thread's last second may have come after the fetch.
        seen_until, listed = thread.updated_at or thread.created_at, {comment.id for comment in thread.comments}
        for comment in before[thread.number].comments if thread.number in before else ():
            if comment.id > 0 and comment.id not in listed and comment.created_at < seen_until:
                erase(thread.number, comment.id)
    return changed


def _in_turns(lists: list[Iterator[list[Thread]]]) -> Iterator[list[Thread]]:
    while lists:
        if (page := next(lists[0], None)) is not None:
            yield page
            lists.append(lists[0])
        lists.pop(0)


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
