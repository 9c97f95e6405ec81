"""Everything that is known about one repository, behind one object. Safe to share between threads."""

import threading
from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from index.code_knowledge import CodeKnowledge
from index.packages import Packages
from index.search.document_index import DocumentIndex
from index.search.embedder import Embedder
from index.search.indexer import Indexer, Progress
from index.search.match import Query, SimilarReports
from index.search.reports import ReportSearch
from index.store.corrections import CorrectionStore
from index.store.database import Database
from index.store.documents import DocumentStore
from index.store.maintainers import maintainers_since
from index.store.repositories import Repository
from index.store.threads import ThreadStore
from index.threads.conversation import remarks
from index.threads.endings import how_it_ended, linked_numbers
from index.threads.maintainers import Maintainers
from index.threads.named_fixes import Surroundings
from index.threads.resolution import Resolution

_LONGEST_DUPLICATE_CHAIN = 10


class Knowledge(CodeKnowledge):
    outages = (*CodeKnowledge.outages, SQLAlchemyError)
    threads: ThreadStore
    corrections: CorrectionStore

    def __init__(
        self, database: Database, repository: Repository, packages: Packages, embedder: Embedder, cache: Path
    ) -> None:
        self.database = database
        self.embedder = embedder
        self.threads = ThreadStore(database, repository)
        self.corrections = CorrectionStore(database, repository.id)
        super().__init__(repository, packages, cache)
        self.documents = DocumentStore(database, repository.id)
        self._catalog = DocumentIndex(self.documents, embedder.name)
        self.search = ReportSearch(self.documents, self._catalog, embedder, lambda: self.package)
        self._indexing_everything = threading.Lock()
        self._reading_outdated = threading.Lock()

    def similar(self, query: Query, moment: datetime | None = None) -> SimilarReports:
        return self.search.find(query, moment)

    def update_index(
        self, progress: Progress | None = None, *, only: Collection[int] | None = None, most_vectors: int | None = None
    ) -> bool:
        """Parse and embed what changed, or just the given threads. Return whether vectors remain to be made."""
        indexer = Indexer(self.threads, self.documents, self._catalog, self.embedder, self.package)
        # After an upgrade, a new report must not be judged against what an older version read.
        with self._reading_outdated:
            indexer.read_outdated(progress)
        with self._indexing_everything if only is None else nullcontext():
            indexer.read(progress, only)
            return indexer.embed(progress, only, most_vectors)

    def maintainers(self, moment: datetime | None = None) -> Maintainers:
        return Maintainers(maintainers_since(self.database, self.repository.id), moment)

    def resolutions(
        self, numbers: Collection[int], moment: datetime | None = None, *, follow_duplicates: bool = True
    ) -> dict[int, Resolution]:
        maintainers = self.maintainers(moment) if numbers else Maintainers()
        own = self._own_resolutions(numbers, maintainers, moment)
        if not follow_duplicates:
            return own
        return {number: self._of_original(found, maintainers, moment) for number, found in own.items()}

    def _of_original(self, found: Resolution, maintainers: Maintainers, moment: datetime | None) -> Resolution:
        followed: list[int] = []
        while (number := found.duplicate_of) and len(followed) < _LONGEST_DUPLICATE_CHAIN:
            if number in followed or found.is_guess:
                break
            original = self._own_resolutions([number], maintainers, moment).get(number)
            if original is None:
                break
            followed.append(found.number)
            found = original
        return replace(found, duplicates=tuple(followed))

    def _own_resolutions(
        self, numbers: Collection[int], maintainers: Maintainers, moment: datetime | None
    ) -> dict[int, Resolution]:
        threads = self.threads.get_many(numbers, moment)
        if not threads:
            return {}
        names = self.repository.name, self.package, self.packages.other_names
        said = {number: remarks(thread, maintainers, *names) for number, thread in threads.items()}
        closing, corrections = self.threads.pulls_closing_each(threads), self.corrections.about_each(threads, moment)
        links = {number: linked_numbers(threads[number], said[number]) | set(closing[number]) for number in threads}
        linked = self.threads.get_many(set[int]().union(*links.values()), moment)
        endings = {}
        for number, thread in threads.items():
            own_links = {other: linked[other] for other in sorted(links[number]) if other in linked}
            around = Surroundings(own_links, closing[number], corrections[number], self.package)
            endings[number] = how_it_ended(thread, said[number], around)
        return endings
