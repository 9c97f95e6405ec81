"""Finds the earlier reports most like a new one: cheap searches propose candidates, then every signal ranks them."""

import math
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

import numpy as np

from index.search import confidence
from index.search.document_index import DocumentIndex
from index.search.embedder import Embedder, Vectors
from index.search.failure_signals import Background, failure_signals, shared_error
from index.search.generic import is_raised_all_over
from index.search.indexer import earlier_lines
from index.search.match import MOST_MATCHES, Match, Query, SimilarReports
from index.search.postings import Mask
from index.search.profile import Analysis, Profile, analyse
from index.search.similarity import Rarities, Scores, bm25
from index.search.terms import Field, in_field, term_ids, unpack
from index.store.documents import Document, DocumentKey, DocumentStore
from index.threads.model import ThreadKind

_CANDIDATES = {Field.TEXT: 25, Field.MESSAGE: 8, Field.FRAME: 8, Field.FINGERPRINT: 25}
_NEIGHBOURS = 25
# Past this many reports of one error, only the oldest and the newest are compared.
_MOST_REPEATS = 600
_SITE_SAMPLE = 30
# Each model has its own scale, so a cosine is measured from that of an unrelated report.
_UNRELATED_RANK = 100
_UNRELATED_COSINE = 0.5
_RECENT_DAYS = 30
_MANY_COMMENTS = 20
_COMMON_SITE = 5


class ReportSearch:
    def __init__(
        self, documents: DocumentStore, catalog: DocumentIndex, embedder: Embedder, package: Callable[[], str]
    ) -> None:
        self._package = package
        self._documents = documents
        self._catalog = catalog
        self._embedder = embedder

    def warm_up(self) -> None:
        with self._catalog.lock:
            self._catalog.catch_up()

    def find(self, query: Query, moment: datetime | None = None) -> SimilarReports:
        self.warm_up()
        analysis = analyse(
            query.report, query.author, earlier_lines(self._catalog, moment, query.number), self._package()
        )
        own_vector = self._vector(analysis, query.number) if len(self._catalog.vectors) else None
        with self._catalog.lock:
            issues, generic, people = self._rank("issue", query, analysis, own_vector, moment)
            pulls = self._rank("pull", query, analysis, None, moment)[0] if analysis.profile.error else []
        # A pull request of the reporter's own is no news to them.
        quoting = [p for p in pulls if "same_error" in p.signals and "same_author" not in p.signals and not generic]
        same_failure = [confidence.with_named_fix(pull) for pull in quoting]
        repeats = [issue for issue in issues if "same_error" in issue.signals]
        best = issues[:MOST_MATCHES], same_failure[:MOST_MATCHES]
        return SimilarReports(*best, generic, analysis.summary, repeats, people)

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
    ) -> tuple[list[Match], bool, frozenset[str]]:
        catalog = self._catalog
        visible = catalog.visible(kind, moment) & ~np.isin(catalog.entries["number"], list(query.excluded))
        if query.comment_id is not None:  # NumPy compares with None one Python object at a time.
            visible &= catalog.entries["comment_id"] != query.comment_id
        slots, unrelated = self._candidates(analysis, vector, visible) if visible.any() else (set(), 0.0)
        own = analysis.profile
        generic = own.is_generic(query.generic_errors)
        repeats = self._slots_with(Field.FINGERPRINT, [own.error_digest] if own.error else [], visible)
        if not generic:
            slots.update(repeats[: _MOST_REPEATS // 2], repeats[-_MOST_REPEATS // 2 :])
        keys = {catalog.key(slot): slot for slot in slots}
        documents = self._documents.get_many(keys) if keys else {}
        if not documents:
            return [], generic, frozenset()
        same_error = [Profile(**d.profile) for d in documents.values() if d.profile["error_digest"] == own.error_digest]
        generic = generic or is_raised_all_over(other.stack for other in same_error)
        others_at_site = set(self._slots_with(Field.FRAME, own.own_stack[-1:], visible)) - set(repeats)
        fixed_raise = any(profile.is_fixed_raise for profile in (own, *same_error))
        background = Background(generic, self._are_many_errors(others_at_site), fixed_raise)
        # The words of a popular bug are not common words, so its own reports do not count toward their frequency.
        others = visible.copy()
        others[[] if generic else repeats] = False
        measured = self._signals(analysis, list(documents.values()), others, background, moment)
        for key, signals in zip(documents, measured, strict=True):
            if vector is not None and (other := catalog.vectors.get(keys[key])) is not None:
                signals["meaning"] = max(0.0, (float(vector @ other) - unrelated) / max(1 - unrelated, 0.05))
            else:
                # Without vectors, keywords are the best guess at it, and one threshold serves with or without a model.
                signals["meaning"] = signals["keywords"]
        alike = [d for d, each in zip(documents.values(), measured, strict=True) if confidence.may_share_cause(each)]
        people = frozenset(document.profile["author"] or f"#{document.number}" for document in alike)
        return _best_per_thread(kind, own, list(documents.values()), measured), generic, people

    def _are_many_errors(self, slots: set[int]) -> bool:
        """Whether these reports show many distinct errors, and not just one popular bug."""
        if len(slots) < _COMMON_SITE:
            return False
        documents = self._documents.get_many([self._catalog.key(slot) for slot in sorted(slots)[-_SITE_SAMPLE:]])
        return len({document.profile["error_digest"] for document in documents.values()}) >= _COMMON_SITE

    def _slots_with(self, field: Field, terms: Sequence[str], visible: Mask) -> list[int]:
        """The documents that have one of the terms, oldest first."""
        slots = self._catalog.postings.hits(term_ids(field, terms), visible).slots
        return [int(slot) for slot in slots[np.argsort(self._catalog.entries["time"][slots], kind="stable")]]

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
            signals |= failure_signals(own, other, background, float(message[position]))
            measured.append(signals)
        return measured


def _top(scores: Scores, count: int) -> list[int]:
    scored = np.flatnonzero(scores)
    if len(scored) > count:
        scored = scored[np.argpartition(-scores[scored], count)[:count]]
    return [int(slot) for slot in scored]


def _best_per_thread(
    kind: ThreadKind, own: Profile, documents: Sequence[Document], measured: Sequence[dict[str, float]]
) -> list[Match]:
    matches = [
        Match(
            kind,
            document.number,
            document.profile["title"],
            confidence.confidence(signals),
            {name: float(value) for name, value in signals.items() if value},
            document.comment_id if signals["in_comment"] else None,
            shared_error(own, Profile(**document.profile)) if "same_error" in signals else "",
            own.own_stack[-1].removesuffix(":") if signals.get("same_site") else "",
        )
        for document, signals in zip(documents, measured, strict=True)
    ]
    best: dict[int, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.confidence, match.number)):
        best.setdefault(match.number, match)
    return list(best.values())
