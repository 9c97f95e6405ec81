"""Turn the bytes of a saved report into text, however an editor or a shell wrote them."""

import codecs
import re

# UTF-32 comes first: its little-endian mark begins with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE_BYTES = 4096
_LINE_END = re.compile("\r*+\n|\r++|[\x85\u2028\u2029]")


def decode_text(data: bytes) -> str:
    """Decode UTF-8, -16 or -32 with or without a mark, else GBK or Windows-1252. Lines end in `\\n`."""
    encoding = _marked_encoding(data) or _wide_encoding(data) or _narrow_encoding(data)
    return unify_line_ends(data.decode(encoding, errors="replace").lstrip("\ufeff"))


def unify_line_ends(text: str) -> str:
    if "\r\r" in text:
        return _LINE_END.sub(_line_feeds, text)
    for line_end in ("\r\n", "\r", "\x85", "\u2028", "\u2029"):  # Many times faster than the expression.
        text = text.replace(line_end, "\n")
    return text


def _line_feeds(line_end: re.Match[str]) -> str:
    # Returns before a line feed come from converting a file twice. On their own, each ends a line.
    return "\n" if line_end[0].endswith("\n") else "\n" * len(line_end[0])


def _marked_encoding(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _BYTE_ORDER_MARKS if data.startswith(mark)), None)


def _wide_encoding(data: bytes) -> str | None:
    """Tell UTF-16 and UTF-32 by where their zero bytes fall."""
    sample = data[:_SAMPLE_BYTES]
    units = len(sample) // 4
    zeros = [sample[offset : units * 4 : 4].count(0) for offset in range(4)]
    if not any(zeros) or sum(zeros) == units * 4:
        return None
    if zeros[3] == units and zeros[2] > units * 0.8:
        return "utf-32-le"
    if zeros[0] == units and zeros[1] > units * 0.8:
        return "utf-32-be"
    even, odd = zeros[0] + zeros[2], zeros[1] + zeros[3]
    if max(even, odd) < units / 10 or min(even, odd) > max(even, odd) / 2:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _narrow_encoding(data: bytes) -> str:
    text = data.decode("utf-8", errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    # A log cut in the middle of a character is still UTF-8.
    if broken <= beyond_ascii / 2:
        return "utf-8"
    return "gb18030" if _is_chinese(data) else "cp1252"


def _is_chinese(data: bytes) -> bool:
    """Common Chinese characters take two high bytes in GBK, while accented letters mostly stand alone."""
    high_runs = re.findall(rb"[\x80-\xff]+", data)
    paired = sum(len(run) for run in high_runs if len(run) % 2 == 0)
    return paired > 0.7 * sum(map(len, high_runs))
