"""One repository's documents in memory. The database is the truth: this catches up from its change numbers."""

import threading
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from index.search.embedder import Vectors
from index.search.postings import Mask, Postings
from index.search.terms import Field, unpack
from index.search.vectors import VectorIndex
from index.store.documents import DELETED, Change, DocumentKey, DocumentStore
from index.threads.model import ThreadKind

_ENTRY_TYPE = np.dtype(
    [("number", "i4"), ("comment_id", "i8"), ("time", "f8"), ("length", "f4"), ("is_pull", "?"), ("live", "?")]
)
# Edits leave dead slots behind; past this share of them, loading afresh frees their memory.
_MOST_DEAD = 0.5
_FEW_SLOTS = 1000


class DocumentIndex:
    """Each document has a slot. Hold `lock` from `catch_up` until the last read that uses its slots."""

    def __init__(self, store: DocumentStore, model: str) -> None:
        self.lock = threading.RLock()
        self._store = store
        self._model = model
        self._clear()

    def _clear(self) -> None:
        self.postings = Postings()
        self.vectors = VectorIndex()
        self._entries = np.empty(0, _ENTRY_TYPE)
        self._size = 0
        self._slots: dict[DocumentKey, tuple[int, str]] = {}
        self._change = 0

    @property
    def entries(self) -> NDArray[np.void]:
        return self._entries[: self._size]

    def catch_up(self) -> None:
        if self._size > _FEW_SLOTS and len(self._slots) < self._size * (1 - _MOST_DEAD):
            self._clear()
        latest = self._change
        for rows in self._store.changes_since(self._change):
            self._apply(rows)
            latest = max(latest, *(row.change for row in rows))
        self._change = latest

    def visible(self, kind: ThreadKind, moment: datetime | None) -> Mask:
        entries = self.entries
        mask: Mask = entries["live"] & (entries["is_pull"] == (kind == "pull"))
        return mask if moment is None else mask & (entries["time"] <= moment.timestamp())

    def key(self, slot: int) -> DocumentKey:
        entry = self._entries[slot]
        return DocumentKey(int(entry["number"]), int(entry["comment_id"]))

    def stored_vector(self, key: DocumentKey) -> Vectors | None:
        slot, _ = self._slots.get(key, (None, ""))
        return None if slot is None else self.vectors.get(slot)

    def _apply(self, rows: Sequence[Change]) -> None:
        fresh = [row for row in rows if self._retire_if_changed(row)]
        first = self._size
        self._reserve(len(fresh))
        self._slots.update({row.key: (slot, row.source_digest) for slot, row in enumerate(fresh, first)})
        terms = unpack(b"".join(row.terms for row in fresh))
        sizes = [len(row.terms) // terms.itemsize for row in fresh]
        owners = np.repeat(np.arange(len(fresh), dtype=np.int32), sizes)
        added = self._entries[first : self._size]
        added[:] = [(*row.key, row.created_at.timestamp(), 0, row.kind == "pull", True) for row in fresh]
        added["length"] = np.bincount(owners, terms["count"] * (terms["field"] == Field.TEXT), len(fresh))
        self.postings.add(first, terms, sizes)
        vectors = {self._slots[row.key][0]: row.vector for row in rows if row.vector and row.model == self._model}
        self.vectors.add(list(vectors), list(vectors.values()))

    def _retire_if_changed(self, row: Change) -> bool:
        """Whether the row needs a new slot. One that only gained its vector keeps the old."""
        slot, digest = self._slots.get(row.key, (None, None))
        if digest == row.source_digest:
            return False
        if slot is not None:
            self._entries["live"][slot] = False
            del self._slots[row.key]
        return row.kind != DELETED

    def _reserve(self, count: int) -> None:
        self._size += count
        if self._size > len(self._entries):
            self._entries = np.resize(self._entries, 2 * self._size)
