"""Turns the bytes of a log or an export into text."""

import chardet

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030")


def encoding_of(data: bytes) -> str:
    """The encoding's Python name. The library names none for data with control bytes, as some logs have."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding="utf-8")
    return found["encoding"] or "utf-8"


def decode_text(data: bytes) -> str:
    return data.decode(encoding_of(data), "replace")
