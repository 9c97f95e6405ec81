"""These run the real model."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from index.search import embedder as embedding
from index.search.embedder import Embedder
from index.search.match import Query
from index.search.vectors import VectorIndex, to_bytes
from signatures import parse_report
from tests.support.sample_project import register
from tests.support.threads import MAINTAINER, day, issue, said

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
THREADS = [
    issue(1, "Generation is sluggish", "Each answer takes ages on my graphics card."),
    issue(2, "Typo in the licence", "The copyright year reads 2109."),
    issue(3, "Add a Rust client", "We would like bindings."),
]


class CountingEmbedder(Embedder):
    def __init__(self, name):
        super().__init__(name)
        self.texts = []

    def embed(self, texts):
        self.texts += texts
        return super().embed(texts)


@pytest.fixture(scope="module")
def model():
    embedder = CountingEmbedder(MODEL)
    assert embedder.load(), embedder.problem
    return embedder


@pytest.fixture
def knowledge(workspace, model):
    workspace.embedder = model
    registered = register(workspace, None, THREADS)
    model.texts.clear()
    return registered


def test_a_report_with_no_word_in_common_is_found_by_its_meaning(knowledge):
    best = knowledge.search.find(Query(parse_report("Inference has poor GPU speed."))).issues[0]
    assert best.number == 1
    assert "keywords" not in best.signals


def test_only_changed_text_is_embedded_again(knowledge, model):
    answered = replace(THREADS[0], comments=(said(MAINTAINER, "Which card?", 1),), updated_at=day(1))
    edited = replace(THREADS[1], body="The year is wrong.", updated_at=day(1))
    knowledge.threads.save([answered, edited, THREADS[2]])
    knowledge.update_index()
    assert model.texts == ["Typo in the licence\nThe year is wrong."]


def test_another_model_makes_the_vectors_again(knowledge, workspace, model, monkeypatch):
    monkeypatch.setattr(model, "name", "another-model")
    workspace.close()
    workspace.knowledge(knowledge.repository).update_index()
    assert len(model.texts) == len(THREADS)


def test_a_model_that_cannot_be_loaded_is_reported_and_matching_goes_on(workspace, tmp_path, caplog):
    (tmp_path / "empty").mkdir()
    workspace.embedder = Embedder(str(tmp_path / "empty"))
    found = register(workspace, None, THREADS).search.find(Query(parse_report("A typo in the licence")))
    assert found.issues[0].number == 2
    assert "cannot load the model" in caplog.text


@pytest.mark.parametrize("has_bf16", [False, True])
def test_weights_stored_as_bf16_give_the_vectors_of_fp32_on_any_cpu(model, tmp_path, monkeypatch, has_bf16):
    import torch
    from sentence_transformers import SentenceTransformer

    texts, plain = [thread.body for thread in THREADS], SentenceTransformer(MODEL, device="cpu", local_files_only=True)
    plain.to(torch.bfloat16).save(str(tmp_path), create_model_card=False)
    monkeypatch.setattr(embedding, "_cpu_has_bf16", lambda: has_bf16)
    cosines = (Embedder(str(tmp_path)).embed(texts) * plain.float().encode(texts)).sum(axis=1)
    assert cosines == pytest.approx(1, abs=1e-3 if has_bf16 else 1e-5)


def test_stored_vectors_are_left_unread_without_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    index = VectorIndex()
    index.add([0], [to_bytes(np.ones(4, np.float32))])
    assert index.get(0) is None
