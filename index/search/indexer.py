"""Parses and embeds what changed. Work is saved batch by batch, so an interrupted run resumes."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from index.search.boilerplate import line_keys
from index.search.document_index import DocumentIndex
from index.search.embedder import Embedder
from index.search.profile import analyse
from index.search.terms import Field, term_ids
from index.search.vectors import to_bytes
from index.store.documents import Document, DocumentKey, DocumentStore
from index.store.threads import ThreadStore
from index.threads.model import Actor, Thread
from signatures import Report, parse_report
from signatures.fingerprint import FINGERPRINT_VERSION

Progress = Callable[[str, int, int], None]
"""Told the stage, how much of it is done, and its size."""

ANALYSIS_VERSION = 2
"""Raise it when keywords, profiles or summaries change: stored documents are then made again."""
_THREADS_PER_BATCH = 200
_VECTORS_PER_BATCH = 256
# Most comments and pull requests are only talk, and need not be parsed to learn that.
_MAY_SHOW_FAILURE = re.compile(
    r"Traceback|[a-z](?:Error|Exception)\b|[Ee]rror(?::| [A-Z]+\d)|[Aa]ssert|ASSERT|[Cc]heck failed|what\(\)|panicked"
    r"|Segmentation|SIG[A-Z]|\[[EF]:"
)


@dataclass(frozen=True, slots=True)
class _Text:
    key: DocumentKey
    title: str
    body: str
    author: Actor
    created_at: datetime


def index_version(package: str) -> str:
    """The package's name decides which frames are its own, so it is part of what made a document."""
    return f"{FINGERPRINT_VERSION}.{ANALYSIS_VERSION} {package}"


def earlier_lines(
    catalog: DocumentIndex, moment: datetime | None, number: int | None
) -> Callable[[Sequence[str]], list[int]]:
    """Counts the other issues, up to that moment, that have each line."""

    def count(keys: Sequence[str]) -> list[int]:
        with catalog.lock:
            others = catalog.visible("issue", moment) & (catalog.entries["comment_id"] == 0)
            if number is not None:  # NumPy compares with None one Python object at a time.
                others &= catalog.entries["number"] != number
            return list(catalog.postings.frequencies(term_ids(Field.LINE, keys), others))

    return count


class Indexer:
    def __init__(
        self, threads: ThreadStore, documents: DocumentStore, catalog: DocumentIndex, embedder: Embedder, package: str
    ) -> None:
        self._package = package
        self._version = index_version(package)
        self._threads = threads
        self._documents = documents
        self._catalog = catalog
        self._embedder = embedder

    def read(self, progress: Progress | None = None, only: Collection[int] | None = None) -> None:
        self._read(self._documents.unindexed(self._version, only), progress)

    def read_outdated(self, progress: Progress | None = None) -> None:
        self._read(self._documents.outdated(self._version), progress)

    def embed(
        self, progress: Progress | None = None, only: Collection[int] | None = None, most: int | None = None
    ) -> bool:
        """Make the missing vectors, newest first, and return whether some were left because of `most`."""
        if not self._embedder.wanted or self._embedder.is_on_demand:
            return False
        waiting = self._documents.unembedded(self._embedder.name, only)[::-1]
        if len(waiting) == 1 and len(self._threads.search([], None, limit=2)) == 1:
            return False  # A lone issue has none to be ranked against. It is embedded with the next.
        keys = waiting[:most]
        for start in range(0, len(keys), _VECTORS_PER_BATCH):
            if not self._embed(keys[start : start + _VECTORS_PER_BATCH]):
                return False
            if progress:
                progress("Embedding", min(start + _VECTORS_PER_BATCH, len(keys)), len(keys))
        return len(keys) < len(waiting)

    def _read(self, waiting: Sequence[int], progress: Progress | None) -> None:
        for start in range(0, len(waiting), _THREADS_PER_BATCH):
            self._index(waiting[start : start + _THREADS_PER_BATCH])
            if progress:
                progress("Reading", min(start + _THREADS_PER_BATCH, len(waiting)), len(waiting))

    def _index(self, numbers: Sequence[int]) -> None:
        read_at = self._documents.thread_changes(numbers)
        stored = self._documents.digests(numbers)
        with self._catalog.lock:
            self._catalog.catch_up()
        fresh, kept = [], set()
        lines_in_batch: Counter[str] = Counter()
        for thread in self._threads.each(numbers):
            for text in _texts(thread):
                if stored.get(text.key) == self._digest(text):
                    kept.add(text.key)
                elif document := self._document(thread, text, lines_in_batch):
                    fresh.append(document)
                    kept.add(text.key)
        self._documents.save(fresh, stored.keys() - kept, read_at, self._version)

    def _document(self, thread: Thread, text: _Text, lines_in_batch: Counter[str]) -> Document | None:
        is_issue = thread.kind == "issue" and not text.key.comment_id
        if not is_issue and not _MAY_SHOW_FAILURE.search(text.body):
            return None
        report = parse_report(text.body, text.title, self._package)
        if not is_issue and not _has_own_failure(report):
            return None
        in_catalog = earlier_lines(self._catalog, text.created_at, thread.number)

        def repeats(keys: Sequence[str]) -> list[int]:
            return [count + lines_in_batch[key] for key, count in zip(keys, in_catalog(keys), strict=True)]

        analysis = analyse(report, text.author.login, repeats, self._package)
        if is_issue:
            lines_in_batch.update(line_keys(report.prose))
        return Document(
            *text.key,
            kind=thread.kind,
            created_at=text.created_at,
            source_digest=self._digest(text),
            terms=analysis.terms.tobytes(),
            profile=replace(analysis.profile, title=thread.title).to_json(),
            summary=analysis.summary if is_issue else None,
        )

    def _digest(self, text: _Text) -> str:
        source = f"{self._version}\0{text.title}\0{text.body}"
        return hashlib.blake2b(source.encode(errors="replace"), digest_size=12).hexdigest()

    def _embed(self, keys: Sequence[DocumentKey]) -> bool:
        documents = {
            key: document for key, document in self._documents.get_many(keys).items() if document.summary is not None
        }
        if not documents:
            return True
        vectors = self._embedder.embed([document.summary or "" for document in documents.values()])
        if vectors is None:
            return False
        rows = zip(documents.items(), vectors, strict=True)
        self._documents.save_vectors(
            [(key, document.source_digest, to_bytes(vector)) for (key, document), vector in rows], self._embedder.name
        )
        return True


def _texts(thread: Thread) -> Iterator[_Text]:
    yield _Text(DocumentKey(thread.number), thread.title, thread.body, thread.author, thread.created_at)
    for comment in thread.visible_comments:
        if not comment.author.is_bot:
            yield _Text(DocumentKey(thread.number, comment.id), "", comment.body, comment.author, comment.created_at)


def _has_own_failure(report: Report) -> bool:
    return report.failure is not None and not report.failure.is_wrapper
