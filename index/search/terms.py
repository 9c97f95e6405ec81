"""A document as hashed terms, each in a field, packed so that an index loads without reading any text."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

TERM_TYPE = np.dtype([("term", "<u4"), ("count", "u1"), ("field", "u1")])
Terms = NDArray[np.void]
TermIds = NDArray[np.uint32]


class Field(IntEnum):
    """The values are stored, and seed the hash."""

    TEXT = 1
    TITLE = 2
    MESSAGE = 3
    FRAME = 4
    FINGERPRINT = 5
    LINE = 6


def term_ids(field: Field, words: Iterable[str]) -> TermIds:
    """A rare collision only adds a candidate: exact signals are checked against the stored text."""
    return np.fromiter((zlib.crc32(word.encode(errors="replace"), field) for word in words), np.uint32)


def pack(fields: Mapping[Field, Iterable[str]]) -> Terms:
    packed = []
    for field, words in fields.items():
        counts = Counter(words)
        terms = np.empty(len(counts), TERM_TYPE)
        terms["term"] = term_ids(field, counts)
        terms["count"] = [min(count, 255) for count in counts.values()]
        terms["field"] = field
        packed.append(terms)
    return np.concatenate(packed)


def unpack(stored: bytes) -> Terms:
    return np.frombuffer(stored, TERM_TYPE)


def in_field(terms: Terms, field: Field) -> Terms:
    selected: Terms = terms[terms["field"] == field]
    return selected
