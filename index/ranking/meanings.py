"""How near in meaning the subjects of changes are to a report. Each subject is embedded once."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from index.ranking.cache import SqliteCache
from index.search.embedder import Embedder, Vectors
from index.search.vectors import STORED_TYPE, to_bytes

# Models differ in how alike they find unrelated texts, so a cosine is measured from that of these.
_UNRELATED_SUBJECTS = (
    "Bump the version",
    "Fix a typo in the documentation",
    "Refactor the configuration",
    "Add support for a new model",
    "Fix a bug",
    "Speed up the tests",
)


class Meanings:
    def __init__(self, embedder: Embedder, cache_file: Path) -> None:
        self._embedder = embedder
        self._disk = SqliteCache(cache_file, embedder.name)

    def nearness(self, vector: Vectors | None, subjects: Sequence[str]) -> list[float] | None:
        """From 0, for no nearer than an unrelated subject, to 1. None without a model."""
        if vector is None:
            return None
        texts = [*subjects, *_UNRELATED_SUBJECTS]
        stored = self._disk.get(texts)
        if new := [text for text in dict.fromkeys(texts) if text not in stored]:
            vectors = self._embedder.embed(new)
            if vectors is None:
                return None
            fresh = dict(zip(new, map(to_bytes, vectors), strict=True))
            self._disk.put(fresh)
            stored |= fresh
        rows = [np.frombuffer(stored[text], STORED_TYPE) for text in texts]
        if any(len(row) != len(vector) for row in rows):
            return None
        cosines = np.array(rows, np.float32) @ vector
        floor = min(float(cosines[len(subjects) :].mean()), 0.99)
        return [max(0.0, (float(cosine) - floor) / (1 - floor)) for cosine in cosines[: len(subjects)]]
