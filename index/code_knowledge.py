"""What is known of a repository from its code alone. It needs no database, and is all that a check may ask for."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from index.packages import Packages
from index.ranking.search import ChangeSearch
from index.repository import Repository
from index.search.embedder import NO_MODEL, Embedder
from index.search.match import Query, SimilarReports
from index.search.profile import analyse
from index.threads.maintainers import Maintainers
from index.threads.resolution import Resolution
from index.threads.tracker import Corrections, NoTracker, Threads
from signatures.errors import FixtrailError


class CodeKnowledge:
    """Every question about threads finds none. `Knowledge` answers those from the database."""

    outages: tuple[type[Exception], ...] = (FixtrailError, OSError, MemoryError)
    """The errors that mean that something could not be read, as opposed to a bug."""
    threads: Threads = NoTracker()
    corrections: Corrections = NoTracker()
    embedder = Embedder(NO_MODEL)

    def __init__(self, repository: Repository, packages: Packages, cache: Path) -> None:
        self.repository = repository
        self.packages = packages
        self.codebase = packages.main
        """The main package."""
        self.changes = ChangeSearch(self.codebase, self.threads, repository.name, cache)

    @property
    def package(self) -> str:
        return self.codebase.package or ""

    def similar(self, query: Query, moment: datetime | None = None) -> SimilarReports:
        analysis = analyse(query.report, query.author, lambda lines: [0] * len(lines), self.package)
        return SimilarReports([], [], analysis.profile.is_generic(query.generic_errors), analysis.summary)

    def maintainers(self, moment: datetime | None = None) -> Maintainers:
        return Maintainers()

    def resolution(
        self, number: int, moment: datetime | None = None, *, follow_duplicates: bool = True
    ) -> Resolution | None:
        """How a thread ended. For a duplicate, how its original did."""
        return self.resolutions([number], moment, follow_duplicates=follow_duplicates).get(number)

    def resolutions(
        self, numbers: Collection[int], moment: datetime | None = None, *, follow_duplicates: bool = True
    ) -> dict[int, Resolution]:
        """The `resolution` of each thread that exists."""
        return {}
