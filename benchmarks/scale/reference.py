"""What the table measures against: the same model used plainly on raw text, and a plain exact search."""

from collections.abc import Sequence

import faiss
import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.scale.filling import RandomVectors


class PlainModel:
    def __init__(self, name: str) -> None:
        # As stored, in bf16, it would be several times slower on many CPUs, and flatter every ratio.
        self._model = SentenceTransformer(name, device="cpu", model_kwargs={"dtype": torch.float32})
        self.width = self.embed(["warm up"]).shape[1]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)


class PlainSearch:
    def __init__(self, model: PlainModel, size: int) -> None:
        self._model = model
        self._index = faiss.IndexFlatIP(model.width)
        self._index.add(RandomVectors("", model.width).embed([""] * size))

    def find(self, text: str) -> None:
        self._index.search(self._model.embed([text]), 10)
