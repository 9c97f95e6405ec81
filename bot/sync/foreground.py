"""Runs a whole sync for the command line: code, then threads, then the index."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from bot.github.errors import RateLimited, Unavailable
from bot.sync.access import client_for, register
from bot.sync.backfill import backfill_step
from bot.sync.catch_up import catch_up
from bot.sync.mirror import update_mirror
from bot.sync.progress import forget_progress, progress_of
from bot.workspace import Workspace
from index.store.repositories import Repository

RETRY_SECONDS = (2, 10, 30)
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Synced:
    repository: Repository
    read: int
    """Threads that the backfill read in this run, or that had changed since the last."""
    requests: int


@dataclass(frozen=True, slots=True)
class ForegroundSync:
    workspace: Workspace
    say: Callable[[str], None]
    show_progress: Callable[[str, int, int], None]
    sleep: Callable[[float], None] = time.sleep

    def run(self, name: str, *, full: bool = False) -> Synced:
        workspace = self.workspace
        # Not retried: someone who mistyped the address of GitHub should hear it at once.
        client = client_for(workspace.settings, name)
        repository = self._patiently(lambda: register(workspace, client, name))
        if not workspace.mirror_path(repository).exists() and "://" in (repository.git or ""):
            self.say(f"Fetching {repository.git}")
        update_mirror(workspace, repository, client, any_host=True)
        if full:
            forget_progress(workspace.database, repository)
        before = progress_of(workspace.database, repository)
        while (step := self._patiently(lambda: backfill_step(workspace, repository, client, pages=1))).more:
            if progress := progress_of(workspace.database, repository):
                self.show_progress("Reading threads", progress.read, progress.total)
            self._wait_out_limit(step.wait_seconds)
        after = progress_of(workspace.database, repository)
        backfilled = (after.read if after else 0) - (before.read if before else 0)
        self.show_progress("Reading threads", backfilled, backfilled)
        changed = self._patiently(lambda: catch_up(workspace, repository, client))
        workspace.knowledge(repository).update_index(self.show_progress)
        return Synced(repository, backfilled + len(changed), client.requests_made)

    def _patiently(self, work: Callable[[], Result]) -> Result:
        pauses = list(RETRY_SECONDS)
        while True:
            try:
                return work()
            except RateLimited as limited:
                self._wait_out_limit(limited.wait_seconds)
            except Unavailable as error:
                if not pauses:
                    raise Unavailable(f"{error}; run this again later, and it goes on from here") from None
                self.say(f"{error}; trying again in {pauses[0]} s")
                self.sleep(pauses.pop(0))

    def _wait_out_limit(self, seconds: float) -> None:
        if seconds:
            until = (datetime.now(UTC) + timedelta(seconds=seconds)).astimezone()
            self.say(f"Waiting until {until:%H:%M:%S} for GitHub's rate limit. Stopping now would lose nothing.")
            self.sleep(seconds)
