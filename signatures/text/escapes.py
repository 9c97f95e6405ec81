"""Restore the lines of logs that were printed as JSON or Python strings."""

import json
import re

_NEWLINE = r"(?:\\{1,4}n|#012)"
# An escaped line break where a failure has a real one. Anywhere else, it is part of a message or of source text.
_ESCAPED_LOG = re.compile(
    rf"(?:call last\):?|, line \d{{1,9}},? in [\w<>.]{{1,200}}) ?(?:\\{{1,2}}r)?{_NEWLINE}"
    rf"|{_NEWLINE}(?:\\t| {{0,8}})(?:File \\{{0,3}}\"|what\(\)|frame #\d"
    rf"|#\d{{1,3}} {{1,2}}0x|E {{3}}|-+> \d|at [\w.$]+\()"
    rf"|\\n(?:Assertion failed|Aborted|Segmentation fault|\\u2502|│ ❱)"
    r"|\\n(?:[\w-]{0,40} ?[Vv]ersion {0,40}: |Successfully installed |[\w.-]{1,80}+(?:==| {2,80}+)\d{1,4}\.\d)"
)
_ESCAPE_OR_QUOTE = re.compile(r'\\(u[0-9a-fA-F]{4}|.)|"')
_ESCAPES = {"n": "\n", "r": "", "t": "\t", "\\": "\\", '"': '"', "'": "'", "/": "/"}
_END_OF_LITERAL = re.compile(r"'(?:[)}\]]{1,5}$|, '\w{1,40}': .*)")
_RECORD_TEXT_KEYS = ("log", "textPayload", "message", "msg")
_RECORD_KEYS = {"time", "timestamp", "stream", "level", "severity"}


def unescape(row: str) -> list[str]:
    if row.startswith('{"') and (logged := _record_text(row)) is not None:
        return [piece for part in logged.rstrip("\n").split("\n") for piece in _unescape_log(part)]
    return _unescape_log(row)


def _unescape_log(row: str) -> list[str]:
    if "\\n" not in row and "#012" not in row:
        return [row]
    for _ in range(2):  # An error body inside a log record is escaped twice.
        if _ESCAPED_LOG.search(row):
            row = _unescape_once(row.replace("#012", "\\n"))
    return row.split("\n")


def _record_text(row: str) -> str | None:
    """The text of a JSON log record that holds one line of output, as container runtimes write them."""
    if row.replace("\\\\", "").count("\\n") > 1 and _ESCAPED_LOG.search(row):
        return None
    try:
        record = json.loads(row)
    except (ValueError, RecursionError):
        return None
    texts = (record[key] for key in _RECORD_TEXT_KEYS if isinstance(record.get(key), str))
    text: str | None = next(texts, None) if record.keys() & _RECORD_KEYS else None
    if text is None or "commit" in record:  # A build banner keeps its facts in the other fields.
        return None
    is_error = str(record.get("level")).lower() in ("error", "fatal") and "\n" not in text.rstrip()
    return ("ERROR: " if is_error else "") + text.encode(errors="replace").decode()


def _unescape_once(row: str) -> str:
    is_json = '\\"' in row or (row.startswith('{"') and 'File "' not in row)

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
