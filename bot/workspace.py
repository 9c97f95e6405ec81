"""The data folder, opened: the database, the model, and what is known of each repository."""

import shutil
import threading
from pathlib import Path
from typing import Self

from bot.settings.operator import OperatorSettings
from bot.store.migrate import open_database, open_in_folder
from index.git.remotes import is_remote
from index.knowledge import Knowledge
from index.packages import Packages, mirror_of
from index.search.embedder import Embedder
from index.store.repositories import Repository, RepositoryStore


class Workspace:
    """Shared by every thread of a process."""

    def __init__(self, settings: OperatorSettings, checkout: Path | None = None) -> None:
        """With a `checkout`, the code is read there, and no mirror of it is kept."""
        self.settings = settings
        self.checkout = checkout
        url = settings.database_url
        self.database = open_database(url.get_secret_value()) if url else open_in_folder(settings.home)
        self.repositories = RepositoryStore(self.database)
        self.embedder = Embedder(settings.model)
        self._known: dict[int, Knowledge] = {}
        self._lock = threading.Lock()

    def knowledge(self, repository: Repository) -> Knowledge:
        with self._lock:
            known = self._known.get(repository.id)
            if known is None or known.repository != repository:
                if known:
                    known.packages.close()
                known = self._known[repository.id] = self._open(repository)
            return known

    def mirror_path(self, repository: Repository) -> Path:
        return self.settings.home / "mirrors" / f"{repository.id}.git"

    def dependency_mirror_path(self, repository: Repository, name: str) -> Path:
        return mirror_of(name, self.cache_path(repository))

    def forget(self, repository: Repository) -> None:
        """Remove all that is stored about a repository. A checkout given with `--git` is left alone."""
        self.repositories.remove(repository.id)
        with self._lock:
            if known := self._known.pop(repository.id, None):
                known.packages.close()
        for folder in (self.mirror_path(repository), self.cache_path(repository)):
            shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        with self._lock:
            for known in self._known.values():
                known.packages.close()
            self._known.clear()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, repository: Repository) -> Knowledge:
        git = self.checkout
        if repository.git and git is None:
            git = self.mirror_path(repository) if is_remote(repository.git) else Path(repository.git)
        cache = self.cache_path(repository)
        packages = Packages.of(repository, git, cache, self.settings.index_url, self.settings.allows_host)
        return Knowledge(self.database, repository, packages, self.embedder, cache)

    def cache_path(self, repository: Repository) -> Path:
        return self.settings.home / "cache" / f"repository-{repository.id}"
