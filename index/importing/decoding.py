"""Reads an export as text, a piece at a time, whether or not it is gzipped."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from itertools import chain

from index.encoding import encoding_of
from signatures.errors import FixtrailError

PIECE_BYTES = 1 << 20
# The magic numbers of zip, bzip2, xz, zstd, 7z and tar.
_ARCHIVE = re.compile(rb"PK\x03\x04|BZh|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc|.{257}ustar[\0 ]", re.DOTALL)


class UnreadableExport(FixtrailError):
    """The rest of a file cannot be read. The records before this point are valid."""


def text_pieces(raw: io.BufferedReader) -> Iterator[str]:
    """Yield the file's text. The first piece decides the encoding."""
    pieces = _byte_pieces(gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw)
    first = next(pieces)
    if _ARCHIVE.match(first):
        raise UnreadableExport("this is an archive, such as a zip or tar file; unpack it first")
    decoder = codecs.getincrementaldecoder(encoding_of(first))("replace")
    yield from map(io.IncrementalNewlineDecoder(decoder, translate=True).decode, chain([first], pieces))


def _byte_pieces(raw: io.BufferedIOBase) -> Iterator[bytes]:
    piece = bytearray()
    try:
        # Unlike `read`, `read1` hands over what it unpacked before it meets damage.
        while chunk := raw.read1(PIECE_BYTES - len(piece)):
            piece += chunk
            if len(piece) == PIECE_BYTES:
                yield bytes(piece)
                piece.clear()
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield bytes(piece)
        raise UnreadableExport("the gzip data is damaged or cut short; the rest was not read") from None
    yield bytes(piece)
