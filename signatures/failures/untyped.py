"""Read errors that have neither a type nor a stack: logged messages, HTTP error bodies and well-known wordings."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from signatures.failures.error_lines import may_report_failure, quoted_part
from signatures.failures.messages import HEADER, HUMAN_WORDS, read_message
from signatures.failures.sighting import FailureForm, Sighting
from signatures.fingerprint.message import BARE_MESSAGE, leads_in
from signatures.rules import WORDS, read_pattern, read_patterns_by_value
from signatures.text.line import Line

_HARMLESS = read_pattern("harmless")
_FORMS = read_patterns_by_value("untyped_errors")
_LINES_OF_BODY = 4
_MIN_WORDS = 2

_STRING = r"""(?:"(?:[^"\\]|\\.){1,1500}+"|'(?:[^'\\]|\\.){1,1500}+')"""
_BODY_TEXT = re.compile(rf"""["'](?P<key>message|msg|error|detail)["'] ?: ?(?P<text>{_STRING})""")
# A server answers so until it is ready.
_UNAVAILABLE = re.compile(r"""["']code["'] ?: ?503\b""")
_LOGFMT_TEXT = re.compile(rf"\b(?:msg|err|error)=({_STRING})")


def read_untyped_errors(lines: Sequence[Line]) -> Iterator[Sighting]:
    index = 0
    while index < len(lines):
        line, sighting = lines[index], None
        is_candidate = line.level in ("E", "C", "F") or WORDS["complaint"].search(line.text.lower())
        if is_candidate and line.level != "I" and may_report_failure(lines, index) and not _HARMLESS.search(line.text):
            sighting = _read_body(lines, index) or _read_known(lines, index) or _read_logged(lines, index)
        if sighting:
            yield sighting
        index += len(sighting.error_lines) if sighting else 1


def _read_body(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read the message of an error response, printed as JSON or as a dictionary, on one line or several."""
    line = lines[index]
    for field in _BODY_TEXT.finditer(line.text):
        message = _unquote(field["text"])
        nearby = lines[max(index - _LINES_OF_BODY, 0) : index + _LINES_OF_BODY]
        is_error = field["key"] in ("error", "detail") or any(_FORMS["body"].search(near.text) for near in nearby)
        is_starting = _UNAVAILABLE.search(line.text) and not WORDS["complaint"].search(message.lower())
        if is_error and not is_starting and len(message.split()) >= _MIN_WORDS:
            return _on_one_line(FailureForm.MESSAGE, line, message)
    return None


def _read_known(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read a message that is known by its wording, or by the words that introduce it."""
    line = lines[index]
    if _FORMS["heading"].fullmatch(line.text):
        sighting = _continued(FailureForm.MESSAGE, lines, index, line.text)
        sighting.message = sighting.message.removeprefix(line.text).strip()
        return sighting if sighting.message else None
    if envelope := _FORMS["envelope"].search(line.text):
        message = quoted_part(line.text[: envelope.start()], line.text[envelope.end() :])
        return _on_one_line(FailureForm.MESSAGE, line, message)
    bare = BARE_MESSAGE.search(line.text)
    if not bare:
        return None
    rest = line.text[bare.start() :]
    if line.is_fenced and not bare.start():
        return _continued(FailureForm.MESSAGE, lines, index, rest)
    message = quoted_part(line.text[: bare.start()], rest)
    has_clear_end = line.is_fenced or line.is_logged or len(bare[0]) <= len(message) < len(rest)
    return _on_one_line(FailureForm.MESSAGE, line, message if has_clear_end else bare[0])


def _read_logged(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read a line that a logger or a command-line tool marked as an error."""
    line = lines[index]
    text = line.text.strip("`*").removeprefix("- ")
    if any(HEADER in below.text for below in lines[index + 1 : index + 2]):
        return None  # It only introduces a traceback.
    if label := _FORMS["label"].match(text):
        text = text[label.end() :]
        if not line.is_fenced and not line.is_logged and (leads_in(text) or HUMAN_WORDS.match(text)):
            return None
    elif line.level in ("E", "C", "F") and not line.indent:
        if text.startswith(("msg=", "err=", "error=")):
            text = ": ".join(map(_unquote, _LOGFMT_TEXT.findall(text)))
        is_continuation = index and lines[index - 1].prefix == line.prefix
        if is_continuation and not WORDS["complaint"].search(text.lower()):
            return None
    elif not (_FORMS["line"].match(text) and (line.is_fenced or line.is_logged or text[0].islower())):
        return None
    if len(text.split()) < _MIN_WORDS:
        return None
    if leads_in(text):
        sighting = _continued(FailureForm.LOGGED, lines, index, text)
        return None if sighting.message == text else sighting
    return _on_one_line(FailureForm.LOGGED, line, text)


def _on_one_line(evidence: FailureForm, line: Line, message: str) -> Sighting:
    return Sighting(evidence, line.number, line.number, message=message.strip(), error_lines=[line.number])


def _continued(evidence: FailureForm, lines: Sequence[Line], index: int, start: str) -> Sighting:
    sighting = Sighting(evidence, lines[index].number, lines[index].number)
    read_message(sighting, start, lines, index)
    return sighting


def _unquote(literal: str) -> str:
    with suppress(ValueError):
        return str(json.loads(literal)).encode(errors="replace").decode()
    return literal[1:-1].replace("\\'", "'").replace("\\n", "\n")
