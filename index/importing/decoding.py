"""An export's text, a piece at a time, whether it is gzipped or not and whichever way it was encoded."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import Any

from signatures.errors import FixtrailError

PIECE_BYTES = 1 << 18
_GZIP = b"\x1f\x8b"
_OTHER_ARCHIVES = {
    b"PK\x03\x04": "zip",
    b"BZh": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"7z\xbc": "7z",
}
_TAR_MARK = slice(257, 263)
_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class UnreadableExport(FixtrailError):
    """The rest of a file cannot be read. What came before it is sound."""


def text_pieces(raw: io.BufferedIOBase) -> Iterator[str]:
    start = raw.read(_TAR_MARK.stop)
    if start.startswith(_GZIP):
        raw = gzip.GzipFile(fileobj=io.BufferedReader(_Rejoined(start, raw)))
        start = b""
    try:
        start = start or raw.read(_TAR_MARK.stop)
        _refuse_archive(start)
        decoder = _decoder_for(start)
        # `read` would drop what it had unpacked on meeting damage.
        for piece in chain([start], iter(lambda: raw.read1(PIECE_BYTES), b"")):
            yield decoder.decode(piece)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise UnreadableExport("the gzip data is damaged or cut short; the rest was not read") from None


def _refuse_archive(start: bytes) -> None:
    kinds = [kind for mark, kind in _OTHER_ARCHIVES.items() if start.startswith(mark)]
    if kinds or start[_TAR_MARK] in (b"ustar\0", b"ustar "):
        raise UnreadableExport(f"this is a {kinds[0] if kinds else 'tar'} archive; unpack it first")


def _decoder_for(start: bytes) -> io.IncrementalNewlineDecoder:
    encoding = next((name for mark, name in _ENCODINGS.items() if start.startswith(mark)), None)
    if encoding is None and b"\0" in start[:2]:
        encoding = "utf-16-be" if start.startswith(b"\0") else "utf-16-le"
    decoder = codecs.getincrementaldecoder(encoding or "utf-8-sig")("replace" if encoding else "fixtrail-windows")
    return io.IncrementalNewlineDecoder(decoder, translate=True)


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8 come from a file that an editor saved in Windows-1252."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("fixtrail-windows", _as_windows_text)


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, since a pipe cannot seek."""

    def __init__(self, start: bytes, rest: io.BufferedIOBase) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._start.readinto(buffer) or self._rest.readinto1(buffer)
