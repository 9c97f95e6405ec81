"""Finds the earlier reports most like a new one: cheap searches propose candidates, then every signal ranks them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from index.search import confidence
from index.search.document_index import DocumentIndex
from index.search.embedder import Embedder, Vectors
from index.search.failure_signals import Background, failure_signals
from index.search.generic import is_generic
from index.search.indexer import earlier_lines
from index.search.match import Match
from index.search.postings import Mask
from index.search.profile import Analysis, Profile, analyse
from index.search.similarity import Rarities, Scores, bm25
from index.search.terms import Field, in_field, term_ids, unpack
from index.store.documents import Document, DocumentKey, DocumentStore
from index.threads.model import ThreadKind
from signatures import Report

MOST_MATCHES = 10
_CANDIDATES = {Field.TEXT: 25, Field.MESSAGE: 8, Field.FRAME: 8, Field.FINGERPRINT: 25}
_NEIGHBOURS = 25
# Each model has its own scale, so a cosine is measured from that of an unrelated report.
_UNRELATED_RANK = 100
_UNRELATED_COSINE = 0.5
_RECENT_DAYS = 30
_MANY_COMMENTS = 20
_COMMON_SITE = 5


@dataclass(frozen=True, slots=True)
class Query:
    report: Report
    author: str = ""
    number: int | None = None
    """The issue that the report is from."""
    comment_id: int | None = None
    """The comment that the report is from."""
    excluded: Collection[int] = ()
    generic_errors: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class Found:
    issues: list[Match]
    pulls: list[Match]
    """Pull requests that quote the same failure."""
    generic: bool
    summary: str
    vector: Vectors | None


class ReportSearch:
    def __init__(self, documents: DocumentStore, catalog: DocumentIndex, embedder: Embedder) -> None:
        self._documents = documents
        self._catalog = catalog
        self._embedder = embedder

    def warm_up(self) -> None:
        with self._catalog.lock:
            self._catalog.catch_up()

    def find(self, query: Query, moment: datetime | None = None) -> Found:
        self.warm_up()
        analysis = analyse(query.report, query.author, earlier_lines(self._catalog, moment, query.number))
        vector = self._vector(analysis, query.number)
        with self._catalog.lock:
            issues, generic = self._rank("issue", query, analysis, vector, moment)
            pulls, _ = self._rank("pull", query, analysis, None, moment) if analysis.profile.error else ([], False)
        same_failure = [pull for pull in pulls if "same_error" in pull.signals and not generic]
        return Found(issues, same_failure, generic, analysis.summary, vector)

    def _vector(self, analysis: Analysis, number: int | None) -> Vectors | None:
        if not self._embedder.wanted:
            return None
        key = DocumentKey(number or 0)
        stored = self._documents.get_many([key]).get(key) if number else None
        if stored and stored.summary == analysis.summary:
            with self._catalog.lock:
                if (vector := self._catalog.stored_vector(key)) is not None:
                    return vector
        vectors = self._embedder.embed([analysis.summary])
        return None if vectors is None else vectors[0]

    def _rank(
        self, kind: ThreadKind, query: Query, analysis: Analysis, vector: Vectors | None, moment: datetime | None
    ) -> tuple[list[Match], bool]:
        catalog = self._catalog
        visible = catalog.visible(kind, moment) & ~np.isin(catalog.entries["number"], list(query.excluded))
        visible &= catalog.entries["comment_id"] != query.comment_id
        slots, unrelated = self._candidates(analysis, vector, visible) if visible.any() else (set(), 0.0)
        keys = {catalog.key(slot): slot for slot in slots}
        documents = self._documents.get_many(keys) if keys else {}
        same_error = [d for d in documents.values() if d.profile["error_digest"] == analysis.profile.error_digest]
        generic = bool(analysis.profile.error) and is_generic(analysis.profile, same_error, query.generic_errors)
        if not documents:
            return [], generic
        at_site = catalog.postings.frequencies(term_ids(Field.FRAME, analysis.profile.stack[-1:]), visible).sum()
        background = Background(generic, common_site=at_site - len(same_error) >= _COMMON_SITE)
        measured = self._signals(analysis, list(documents.values()), visible, background, moment)
        for key, signals in zip(documents, measured, strict=True):
            if vector is not None and (other := catalog.vectors.get(keys[key])) is not None:
                signals["meaning"] = max(0.0, (float(vector @ other) - unrelated) / max(1 - unrelated, 0.05))
            else:
                # Without vectors, keywords are the best guess at it, and one threshold serves with or without a model.
                signals["meaning"] = signals["keywords"]
        return _best_per_thread(kind, list(documents.values()), measured), generic

    def _candidates(self, analysis: Analysis, vector: Vectors | None, visible: Mask) -> tuple[set[int], float]:
        slots: set[int] = set()
        lengths = self._catalog.entries["length"]
        for field, count in _CANDIDATES.items():
            if len(terms := in_field(analysis.terms, field)):
                own_lengths = lengths if field == Field.TEXT else np.ones_like(lengths)
                slots.update(_top(bm25(self._catalog.postings, terms, visible, own_lengths), count))
        if vector is None:
            return slots, _UNRELATED_COSINE
        nearest, cosines = self._catalog.vectors.nearest(vector, visible, _UNRELATED_RANK)
        slots.update(map(int, nearest[:_NEIGHBOURS]))
        return slots, float(cosines[-1]) if len(cosines) >= _NEIGHBOURS else _UNRELATED_COSINE

    def _signals(
        self,
        analysis: Analysis,
        documents: Sequence[Document],
        visible: Mask,
        background: Background,
        moment: datetime | None,
    ) -> list[dict[str, float]]:
        terms = [unpack(document.terms) for document in documents]
        rarities = Rarities(self._catalog.postings, [analysis.terms, *terms], visible)
        text, title, message = (
            rarities.cosines(f, analysis.terms, terms) for f in (Field.TEXT, Field.TITLE, Field.MESSAGE)
        )
        own, now = analysis.profile, moment or datetime.now(UTC)
        # A comment that repeats its issue's own error is as good as the issue.
        reported = {(d.number, d.profile["error_digest"]) for d in documents if not d.comment_id}
        activity = self._documents.activity({document.number for document in documents}, now)
        measured = []
        for position, document in enumerate(documents):
            other = Profile(**document.profile)
            days = max(0.0, (now - document.created_at).total_seconds() / 86_400)
            is_open, comments = activity.get(document.number, (False, 0))
            signals = {
                "keywords": float(text[position]),
                "title": float(title[position]),
                "recent": 1 / (1 + math.sqrt(days / _RECENT_DAYS)),
                "open": float(is_open),
                "discussed": min(1.0, math.log1p(comments) / math.log1p(_MANY_COMMENTS)),
                "in_comment": float(
                    bool(document.comment_id) and (document.number, other.error_digest) not in reported
                ),
                "same_author": float(bool(own.author) and own.author == other.author),
            }
            stack = rarities.stack_similarity(own.stack, other.stack)
            signals |= failure_signals(own, other, background, message=float(message[position]), stack=stack)
            measured.append(signals)
        return measured


def _top(scores: Scores, count: int) -> list[int]:
    scored = np.flatnonzero(scores)
    if len(scored) > count:
        scored = scored[np.argpartition(-scores[scored], count)[:count]]
    return [int(slot) for slot in scored]


def _best_per_thread(
    kind: ThreadKind, documents: Sequence[Document], measured: Sequence[dict[str, float]]
) -> list[Match]:
    matches = [
        Match(
            kind,
            document.number,
            document.profile["title"],
            confidence.confidence(signals),
            {name: value for name, value in signals.items() if value},
            document.comment_id if signals["in_comment"] else None,
        )
        for document, signals in zip(documents, measured, strict=True)
    ]
    best: dict[int, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.confidence, match.number)):
        best.setdefault(match.number, match)
    return list(best.values())[:MOST_MATCHES]
