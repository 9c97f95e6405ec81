"""Lets a cache tell an entry that was damaged on disk, and treat it as missing."""

import zlib

_BYTES = 4


def sealed(content: bytes) -> bytes:
    return _checksum(content) + content


def unsealed(stored: bytes) -> bytes | None:
    content = stored[_BYTES:]
    return content if stored[:_BYTES] == _checksum(content) else None


def _checksum(content: bytes) -> bytes:
    # Not 0 for empty content, since a power cut can leave a file of zeros.
    return zlib.crc32(content, 1).to_bytes(_BYTES)
