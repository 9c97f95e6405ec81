"""Turns text into unit vectors. Importing the model's libraries takes seconds, so it waits until one is needed."""

import logging
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from index.extras import missing_extra

Vectors = NDArray[np.float32]
NO_MODEL = "none"
# A report says what it is about in its first lines, and the cost grows faster than the length.
MAX_TOKENS = 192
_BATCH_SIZE = 16

logger = logging.getLogger(__name__)


class Embedder:
    """One model, shared by every repository and thread. If it cannot be loaded, matching goes on without it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.problem: str | None = None
        """Why the model could not be loaded."""
        self.is_on_demand = False
        """Reports are not embedded ahead of time, because the process will keep nothing."""
        self._model: Any = None
        self._lock = threading.Lock()

    @property
    def wanted(self) -> bool:
        return self.name.lower() != NO_MODEL and self.problem is None

    def load(self) -> bool:
        with self._lock:
            if self._model is None and self.wanted:
                try:
                    self._model = _load_model(self.name)
                except Exception as error:  # the hub, the file formats and torch each raise their own kinds
                    self.problem = missing_extra(error) or str(error).strip().partition("\n")[0] or type(error).__name__
                    logger.warning("cannot load the model %s, so matching without it: %s", self.name, self.problem)
            return self._model is not None

    def embed(self, texts: Sequence[str]) -> Vectors | None:
        """One row for each text, or None without a model."""
        if not texts or not self.load():
            return None
        # Texts of like length share a batch, and the lock is freed between batches so that a new issue can cut in.
        order = np.argsort([len(text) for text in texts], kind="stable")
        batches = []
        for start in range(0, len(order), _BATCH_SIZE):
            batch = [texts[position] for position in order[start : start + _BATCH_SIZE]]
            with self._lock:
                batches.append(self._model.encode(batch, show_progress_bar=False))
        vectors: Vectors = np.concatenate(batches).astype(np.float32)[np.argsort(order)]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors


def _load_model(name: str) -> Any:
    import torch
    import transformers
    from sentence_transformers import SentenceTransformer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("sentence_transformers").setLevel(logging.ERROR)  # It warns of bf16, which is seen to below.
    options = {"device": "cpu", "model_kwargs": {"dtype": "auto"}}
    try:
        model = SentenceTransformer(name, local_files_only=True, **options)
    except (OSError, ValueError):
        model = SentenceTransformer(name, **options)
    model.max_seq_length = min(model.max_seq_length or MAX_TOKENS, MAX_TOKENS)
    if not (model.dtype == torch.bfloat16 and _cpu_has_bf16()):
        _compute_in_fp32(model)
    return model


def _cpu_has_bf16() -> bool:
    """With those instructions bf16 is faster than fp32, and without them several times slower."""
    import torch

    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def _compute_in_fp32(model: Any) -> None:
    """Look-up tables are most of the weights. They stay as stored, and only the rows that are read are widened."""
    import torch

    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.register_forward_hook(lambda _module, _ids, rows: rows.float())
            continue
        for tensor in (*module.parameters(recurse=False), *module.buffers(recurse=False)):
            if tensor.is_floating_point():
                tensor.data = tensor.data.float()
