"""The data folder, opened: the database, the model, and what is known of each repository."""

import re
import shutil
import threading
from pathlib import Path
from typing import Self

from packaging.utils import canonicalize_name

from bot.settings.operator import OperatorSettings
from bot.store.migrate import open_database, open_in_folder
from index.code.codebase import Codebase
from index.knowledge import Knowledge
from index.search.embedder import Embedder
from index.store.repositories import Repository, RepositoryStore

_REMOTE = re.compile(r"[a-z][a-z0-9+]+://|[\w.-]+@[\w.-]+:")


def is_remote(git: str) -> bool:
    return _REMOTE.match(git) is not None


class Workspace:
    """Shared by every thread of a process."""

    def __init__(self, settings: OperatorSettings) -> None:
        self.settings = settings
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
                    known.codebase.close()
                known = self._known[repository.id] = self._open(repository)
            return known

    def mirror_path(self, repository: Repository) -> Path:
        return self.settings.home / "mirrors" / f"{repository.id}.git"

    def forget(self, repository: Repository) -> None:
        """Remove all that is stored about a repository. A checkout given with `--git` is left alone."""
        self.repositories.remove(repository.id)
        with self._lock:
            if known := self._known.pop(repository.id, None):
                known.codebase.close()
        for folder in (self.mirror_path(repository), self.cache_path(repository)):
            shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        with self._lock:
            for known in self._known.values():
                known.codebase.close()
            self._known.clear()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self, repository: Repository) -> Knowledge:
        git = None
        if repository.git:
            git = self.mirror_path(repository) if is_remote(repository.git) else Path(repository.git)
        cache = self.cache_path(repository)
        # With no code to tell, the package is most often named after the repository.
        likely = canonicalize_name(repository.name.partition("/")[2])
        codebase = Codebase(
            git=git, wheels=repository.wheels, package=repository.package, cache=cache, likely_package=likely
        )
        return Knowledge(self.database, repository, codebase, self.embedder, cache)

    def cache_path(self, repository: Repository) -> Path:
        return self.settings.home / "cache" / f"repository-{repository.id}"
