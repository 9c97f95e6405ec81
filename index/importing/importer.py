"""Loads exported threads into the store. Each batch is saved whole, so an interrupted import resumes."""

import hashlib
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from index.importing.decoding import UnreadableExport, text_pieces
from index.importing.scanner import Record, Scanner
from index.store.threads import BATCH_SIZE, ThreadStore
from index.threads.records import ExportedThread, exported_thread
from index.threads.shapes import InvalidRecord, in_usual_case

READER_VERSION = 3
"""Raise it when records are read differently: those imported before are then read again."""
GH_MOST_COMMENTS = 100
_BATCH_CHARACTERS = 4_000_000

OnProblem = Callable[[str | None, str], None]
"""Told the place in the file, if there is one, and the cause."""


@dataclass(slots=True)
class Tally:
    read: int = 0
    changed: int = 0
    skipped: int = 0
    lacking_comments: int = 0
    """Issues whose record counts comments without holding them."""
    cut_comments: int = 0
    """Issues with exactly as many comments as `gh issue list` stops at."""
    other_repository: str | None = None
    """One that the records' URLs name: an earlier name of this one, or a mistake."""
    stopped_early: bool = False


class Importer:
    """For one file."""

    def __init__(self, store: ThreadStore, repository: str, on_problem: OnProblem) -> None:
        self._store = store
        self._repository = repository.lower()
        self._on_problem = on_problem
        self._tally = Tally()

    def load(self, raw: io.BufferedReader, on_batch: Callable[[Tally], None] = lambda _: None) -> Tally:
        batch: list[Record] = []
        characters = 0
        for record in self._records(raw):
            batch.append(record)
            characters += len(record.text)
            if len(batch) == BATCH_SIZE or characters > _BATCH_CHARACTERS:
                self._save(batch)
                on_batch(self._tally)
                batch, characters = [], 0
        self._save(batch)
        return self._tally

    def _records(self, raw: io.BufferedReader) -> Iterator[Record]:
        try:
            for record in Scanner(text_pieces(raw), self._skip):
                yield from _unwrapped(record)
        except UnreadableExport as error:
            self._tally.stopped_early = True
            self._on_problem(None, str(error))

    def _save(self, batch: list[Record]) -> None:
        records = [(self._digest(record), record) for record in batch]
        held = self._store.imported([digest for digest, _ in records])
        fresh: dict[bytes, ExportedThread] = {}
        touched: set[int] = set()
        for digest, record in records:
            # A held record counts again after another view of its thread, since the later one wins.
            if digest in held and held[digest] not in touched:
                self._tally.read += 1
            elif exported := self._read(record):
                self._tally.read += 1
                fresh.pop(digest, None)
                fresh[digest] = exported
                touched.add(exported.thread.number)
        if fresh:
            self._tally.changed += len(self._store.save_exported(fresh))

    def _digest(self, record: Record) -> bytes:
        source = f"{READER_VERSION} {self._repository} {record.text}"
        return hashlib.sha256(source.encode(errors="surrogatepass")).digest()[:16]

    def _read(self, record: Record) -> ExportedThread | None:
        try:
            exported = exported_thread(in_usual_case(record.value), self._repository)
        except InvalidRecord as error:
            self._skip(record.place, _what_it_is(in_usual_case(record.value)) or str(error))
            return None
        if self._is_anothers(exported):
            self._skip(record.place, f"#{exported.thread.number} of {exported.repository} is not the one stored here")
            return None
        self._tally.lacking_comments += exported.lacks_comments
        self._tally.cut_comments += len(exported.thread.comments) == GH_MOST_COMMENTS and "createdAt" in record.value
        if exported.repository not in (None, self._repository):
            self._tally.other_repository = exported.repository
        return exported

    def _is_anothers(self, exported: ExportedThread) -> bool:
        """Its URL may show an earlier name of this repository, but then it is the same thread as the stored one."""
        if exported.repository in (None, self._repository):
            return False
        return self._store.created_at(exported.thread.number) not in (None, exported.thread.created_at)

    def _skip(self, place: str, why: str) -> None:
        self._tally.skipped += 1
        self._on_problem(place, why)


def _unwrapped(record: Record) -> Iterator[Record]:
    """The search API answers with `{"items": [...]}`, and people's own scripts write the like."""
    lists = [] if "number" in map(str.lower, record.value) else [v for v in record.value.values() if _lists_threads(v)]
    if not lists and record.value.get("items") != []:
        yield record
    for position, item in enumerate((item for items in lists for item in items), 1):
        yield Record(f"{record.place}, item {position}", item, repr(item))


def _lists_threads(value: object) -> bool:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return False
    return any({"number", "title"} <= set(map(str.lower, item)) for item in value)


def _what_it_is(value: dict[str, Any]) -> str | None:
    """Names what often lands in an export by mistake."""
    if "message" in value and "documentation_url" in value:
        return f"an error from GitHub, so the export is incomplete: {value['message']!r:.200}"
    if "issue_url" in value and "number" not in value:
        return 'a comment on its own; comments belong in their issue, under "comments"'
    if "number" in value and "created_at" not in value and "createdAt" not in value:
        return '"created_at" is missing; with gh, ask for --json number,title,createdAt at least'
    return None
