"""Exact nearest neighbours in FAISS, among the documents that a search may see."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from index.search.embedder import Vectors
from index.search.postings import Mask, Slots

STORED_TYPE = np.dtype("<f2")
"""Half precision moves a cosine by under 0.001 and halves the database."""


def to_bytes(vector: Vectors) -> bytes:
    return vector.astype(STORED_TYPE).tobytes()


class VectorIndex:
    def __init__(self) -> None:
        self._index: Any = None
        self._slots: Slots = np.empty(0, np.int32)
        self._positions: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._slots)

    def add(self, slots: Sequence[int], stored: Sequence[bytes]) -> None:
        fresh = {slot: vector for slot, vector in zip(slots, stored, strict=True) if slot not in self._positions}
        if not fresh or find_spec("faiss") is None:  # Without the extra, a database's vectors are left unread.
            return
        import faiss

        vectors = np.frombuffer(b"".join(fresh.values()), STORED_TYPE).reshape(len(fresh), -1).astype(np.float32)
        if self._index is None:
            # As precise as what is stored, in half the memory of a flat index.
            half = faiss.ScalarQuantizer.QT_fp16
            self._index = faiss.IndexScalarQuantizer(vectors.shape[1], half, faiss.METRIC_INNER_PRODUCT)
        self._index.add(vectors)
        self._positions.update({slot: position for position, slot in enumerate(fresh, len(self._slots))})
        self._slots = np.concatenate([self._slots, np.fromiter(fresh, np.int32)])

    def get(self, slot: int) -> Vectors | None:
        position = self._positions.get(slot)
        return None if position is None else np.asarray(self._index.reconstruct(position))

    def nearest(self, vector: Vectors, visible: Mask, count: int) -> tuple[Slots, NDArray[np.float32]]:
        """Slots and their cosines, nearest first."""
        if self._index is None or self._index.d != len(vector):
            return np.empty(0, np.int32), np.empty(0, np.float32)
        import faiss

        # One query gains nothing from threads, and their spinning slows the model's. The setting is per thread.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        bitmap = np.packbits(visible[self._slots], bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        only_visible = faiss.SearchParameters()
        only_visible.sel = selector
        cosines, positions = self._index.search(vector[None, :], count, params=only_visible)
        faiss.omp_set_num_threads(threads)
        found = positions[0] >= 0
        return self._slots[positions[0][found]], cosines[0][found]
