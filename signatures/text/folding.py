"""Restore the line breaks of tracebacks that were escaped, flattened or wrapped."""

import json
import re

from signatures.text.line import Line
from signatures.text.prefixes import prefix_shape

_HEADER = "Traceback (most recent call last):"

_ESCAPED_TRACEBACK = re.compile(r"(?:call last\):|, line \d{1,9}, in [\w<>.]{1,200})(?:\\{1,2}r)?(?:\\{1,4}n|#012)")
_ESCAPE_OR_QUOTE = re.compile(r'\\(u[0-9a-fA-F]{4}|.)|"')
_ESCAPES = {"n": "\n", "r": "", "t": "\t", "\\": "\\", '"': '"', "'": "'", "/": "/"}
_END_OF_LITERAL = re.compile(r"'(?:[)}\]]{1,5}|, '\w{1,40}': .*)$")
_LOG_RECORD_KEYS = ("log", "textPayload", "message", "msg")

_FRAME = r'File "[^"]{1,500}", line \d{1,9}'
_ANY_FRAME = re.compile(_FRAME)
_WHOLE_FRAME = re.compile(rf"{_FRAME}(?:,? in \S.*)?")
_FLAT_SIGN = re.compile(rf'call last\):.{{0,200}}?File "|{_FRAME}, in [\w<>.]{{1,200}}+\s++(?!\[repeated)[^\s|│]')
_FLAT_BREAK = re.compile(
    rf"({_FRAME}(?:,? in (?:[\w<>.]{{1,200}}+)?)?"
    r"|Traceback \(most recent call last\):"
    r"|During handling of the above exception, another exception occurred:"
    r"|The above exception was the direct cause of the following exception:"
    r"|(?<= )[~^]{3,}+(?= |$))"
)
_FLAT_ERROR = re.compile(
    r"(?<![^\s)])(?<!raise )(?:[\w.]{0,200}(?:Error|Exception|Interrupt|Iteration)(?:: |`?\s*+$)"
    r"|(?:\w{1,60}+\.){1,9}[A-Z]\w{1,60}+: )"
)


def unescape(row: str) -> list[str]:
    """The rows of a traceback that was printed as a JSON or Python string."""
    if row.startswith('{"') and (logged := _log_record_text(row)) is not None:
        return logged.rstrip("\n").split("\n")
    if "call last" not in row and ", line " not in row:
        return [row]
    for _ in range(2):  # An error body inside a log record is escaped twice.
        if _ESCAPED_TRACEBACK.search(row):
            row = _unescape_once(row.replace("#012", "\\n"))
    return row.split("\n")


def _log_record_text(row: str) -> str | None:
    """The text of a JSON log record that holds one line of output, as container runtimes write them."""
    if _ESCAPED_TRACEBACK.search(row) and row.count("\\n") > 1:
        return None
    try:
        record = json.loads(row)
    except (ValueError, RecursionError):
        return None
    if not record.keys() & {"time", "timestamp", "stream", "level", "severity"}:
        return None
    return next((record[key] for key in _LOG_RECORD_KEYS if isinstance(record.get(key), str)), None)


def _unescape_once(row: str) -> str:
    is_json = 'File \\"' in row or 'File \\\\\\"' in row

    def replace(match: re.Match[str]) -> str:
        escaped = match[1]
        if escaped is None:
            return "\n\n" if is_json else '"'  # Where the string ends, the message ends.
        if len(escaped) > 1:
            character = chr(int(escaped[1:], 16))
            return character if character.isprintable() else " "
        return _ESCAPES.get(escaped, match[0])

    if not is_json:
        head, newline, last = row.rpartition("\\n")
        row = head + newline + _END_OF_LITERAL.sub("", last)
    return _ESCAPE_OR_QUOTE.sub(replace, row)


def unflatten(row: str) -> list[str]:
    """The rows of a traceback whose line breaks became spaces."""
    if 'File "' not in row or not _FLAT_SIGN.search(row):
        return [row]
    if shape := _repeated_prefix(row):
        return re.split(f"(?<!\\S)(?={shape})", row)
    lead, *pieces = _FLAT_BREAK.split(row)
    if lead.strip(" `") and len(pieces) == 2 and not pieces[1][:1].isspace():
        return [row]
    rows = [lead]
    for landmark, following in zip(pieces[::2], pieces[1::2], strict=True):
        rows.append(f"  {landmark}" if landmark.startswith("File") else landmark)
        rows += _split_source_from_error(following)
    return [row for row in rows if row.strip()]


def _repeated_prefix(row: str) -> str | None:
    """The shape of the log prefix that stands between the header and the first frame of a flattened log."""
    header = row.find(_HEADER)
    frame = _ANY_FRAME.search(row, header + 1)
    gap = row[header + len(_HEADER) : frame.start()].strip() if header >= 0 and frame else ""
    return prefix_shape(gap) if 3 < len(gap) < 200 else None


def _split_source_from_error(text: str) -> list[str]:
    error = _FLAT_ERROR.search(text)
    end = error.start() if error else len(text)
    # Indentation that survived still shows where the lines of a long statement began.
    source = [f"    {part}" for part in re.split(r" {4,}", text[:end].strip())]
    return [*source, text[end:]]


def rejoin_wrapped_frames(lines: list[Line]) -> list[Line]:
    """Join the halves of frames that a narrow terminal or a mail program broke."""
    joined: list[Line] = []
    for line in lines:
        if joined and joined[-1].text.startswith('File "') and (whole := _completed_frame(joined[-1].text, line)):
            joined[-1].text = whole
        else:
            joined.append(line)
    return joined


def _completed_frame(start: str, line: Line) -> str | None:
    if not line.text or line.indent > 1 or line.text.startswith("File ") or len(start) > 600:
        return None
    if start.endswith(", in"):
        is_name = re.fullmatch(r"<\w+>|\w+", line.text) and not line.text.endswith("Error")
        return f"{start} {line.text}" if is_name else None
    if _WHOLE_FRAME.fullmatch(start) and not re.match(r"\d*, in ", line.text):
        return None
    candidates = (start + line.text, f"{start} {line.text}")
    return next((whole for whole in candidates if _WHOLE_FRAME.fullmatch(whole)), None)
