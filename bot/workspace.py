"""The data folder, opened: the database, the model, and what is known of each repository."""

import re
import shutil
import threading
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name
from pypi_simple import PYPI_SIMPLE_ENDPOINT

from bot.settings.operator import OperatorSettings
from bot.store.migrate import open_database, open_in_folder
from index.code.codebase import Codebase
from index.code.facts import PackagePlace
from index.knowledge import Knowledge
from index.packages import DependencySource, Packages
from index.search.embedder import Embedder
from index.store.repositories import Repository, RepositoryStore

_REMOTE = re.compile(r"[a-z][a-z0-9+]+://|[\w.-]+@[\w.-]+:")


def is_remote(git: str) -> bool:
    return _REMOTE.match(git) is not None


def is_git_url(location: str) -> bool:
    """Whether a dependency's address is that of a git repository, and not of a package index."""
    if not location.lower().startswith(("http://", "https://")):
        return is_remote(location)
    return location.rstrip("/").endswith(".git") or urlsplit(location).hostname == "github.com"


def _host(url: str | None) -> str | None:
    return urlsplit(url or "").hostname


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
        return self.cache_path(repository) / "dependencies" / f"{name}.git"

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
        # With no code to tell, the package is most often named after the repository.
        likely = canonicalize_name(repository.name.partition("/")[2])
        places = {name: PackagePlace(**place) for name, place in repository.packages.items()}
        codebase = Codebase(
            git=git,
            wheels=repository.wheels,
            package=repository.package,
            cache=cache,
            likely_package=likely,
            places=places,
        )
        sources = {name: self._source(repository, name, where) for name, where in repository.dependencies.items()}
        index = self.settings.index_url
        is_secret = not repository.is_public and _host(index) == _host(PYPI_SIMPLE_ENDPOINT)
        packages = Packages(codebase, cache, sources, index, self.settings.allows_host, is_secret=is_secret)
        return Knowledge(self.database, repository, codebase, self.embedder, cache, packages)

    def _source(self, repository: Repository, name: str, location: str) -> DependencySource:
        if is_git_url(location):
            owner_and_name = "/".join(re.split("[/:]", location.lower().rstrip("/").removesuffix(".git"))[-2:])
            return DependencySource(git=self.dependency_mirror_path(repository, name), repository=owner_and_name)
        if is_remote(location) or any(Path(location).glob("*.whl")):
            return DependencySource(wheels=location)
        return DependencySource(git=Path(location))

    def cache_path(self, repository: Repository) -> Path:
        return self.settings.home / "cache" / f"repository-{repository.id}"
