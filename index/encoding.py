"""Turns the bytes of a user's file into text."""

import math

from charset_normalizer import from_bytes

_UNICODE = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "utf_32_le", "utf_32_be"]
# Latin-1 decodes any bytes, so there is always an answer.
_ENCODINGS = [*_UNICODE, "gb18030", "cp1252", "latin_1"]


def encoding_of(data: bytes) -> str:
    """The Python name of an encoding that decodes all of `data`."""
    # The library prefers text that looks like prose. Logs do not, so it may judge only how the file starts.
    return from_bytes(
        data,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=32,
        threshold=math.inf,
        language_threshold=math.inf,
        preemptive_behaviour=False,
    )[0].encoding


def decode_text(data: bytes) -> str:
    return data.decode(encoding_of(data)).lstrip("\ufeff")
