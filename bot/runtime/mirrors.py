"""Keeps this machine's git mirrors up to date with the pushes that any machine has received."""

import logging
import math
import threading
import time
from collections import defaultdict

from bot.github.client import GitHubClient
from bot.sync.mirror import MirrorError, discard_mirrors, update_dependencies, update_mirror
from bot.workspace import Workspace
from index.git.remotes import is_git_url, is_remote
from index.store.repositories import Repository

_SECONDS_BETWEEN_REBUILDS = 3600
logger = logging.getLogger(__name__)


class Mirrors:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._fetched: dict[int, tuple[Repository, int]] = {}
        self._discarded_at: dict[int, float] = {}
        self._sought_at: dict[Repository, float] = {}
        self._locks: dict[int, threading.Lock] = defaultdict(threading.Lock)

    def bring_up_to_date(self, repository: Repository, code_change: int, client: GitHubClient) -> None:
        """Fetch if the code has changed. A failure fails the job: old code can make a released fix look unreleased."""
        with self._locks[repository.id]:
            fetched_as, fetched = self._fetched.get(repository.id, (None, -1))
            if fetched_as == repository and fetched >= code_change and self._is_present(repository):
                return
            update_mirror(self._workspace, repository, client)
            self._workspace.knowledge(repository).codebase.refresh()
            self._fetched[repository.id] = (repository, code_change)

    def ensure_present(self, repository: Repository, code_change: int, client: GitHubClient) -> None:
        """Fetch only if there is no mirror yet. That is enough for indexing, which needs just the package's name."""
        fetched_as, _ = self._fetched.get(repository.id, (None, -1))
        if fetched_as != repository or not self._is_present(repository):
            self.bring_up_to_date(repository, code_change, client)

    def ensure_dependencies(self, repository: Repository) -> None:
        """Fetch the dependencies' git repositories if one is missing. After a failure, it waits an hour."""
        names = [name for name, location in repository.dependencies.items() if is_git_url(location)]
        with self._locks[repository.id]:
            is_due = time.monotonic() - self._sought_at.get(repository, -math.inf) > _SECONDS_BETWEEN_REBUILDS
            if is_due and not all(self._workspace.dependency_mirror_path(repository, name).exists() for name in names):
                self._sought_at[repository] = time.monotonic()
                try:
                    update_dependencies(self._workspace, repository)
                except MirrorError as error:
                    logger.warning("%s: %s", repository.name, error)

    def discard(self, repository: Repository) -> None:
        """Delete a mirror that cannot be read, so that the next job fetches it afresh. At most once an hour."""
        with self._locks[repository.id]:
            if time.monotonic() - self._discarded_at.get(repository.id, -math.inf) > _SECONDS_BETWEEN_REBUILDS:
                self._discarded_at[repository.id] = time.monotonic()
                discard_mirrors(self._workspace, repository)

    def drop_removed(self) -> None:
        """Delete this machine's mirrors and caches of repositories that another machine uninstalled."""
        for repository, _ in list(self._fetched.values()):
            if self._workspace.repositories.by_id(repository.id) is None:
                self._workspace.forget(repository)
                del self._fetched[repository.id]

    def _is_present(self, repository: Repository) -> bool:
        is_mirrored = repository.git is not None and is_remote(repository.git) and not self._workspace.checkout
        return not is_mirrored or self._workspace.mirror_path(repository).exists()
