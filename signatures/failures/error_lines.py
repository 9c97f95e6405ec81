"""Read failures that take one line: crashes, assertions, and exceptions quoted without their traceback."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from signatures.failures.frames import native_frame
from signatures.failures.messages import HEADER, read_error_line, read_message
from signatures.failures.sighting import FailureForm, Sighting
from signatures.fingerprint.message import leads_in
from signatures.rules import WORDS, read_pairs
from signatures.text.line import Line

_EVIDENCE = {"crash": FailureForm.CRASH, "error": FailureForm.ERROR_LINE, "signal": FailureForm.SIGNAL}
_CRASHES = [(re.compile(rule), _EVIDENCE[kind]) for rule, kind in read_pairs("crashes")]
_MAX_LINES_TO_MESSAGE = 3
_MAX_CAUSES = 12
_NUMBERED_CAUSE = re.compile(r"\d{1,2}: (.+)")
_NAME = r"(?:[A-Za-z_][\w$]{0,60}+\.){0,12}+[A-Za-z][\w$]{1,100}(?:Error|Exception)"
EXCEPTION = re.compile(rf"(?<![\w.$])(?P<type>{_NAME})(?:\*\*|`| \(0x\w{{8}}\))?(?: ?[:：] ?(?P<message>\S.*)|:?$)")
REPR = re.compile(
    rf"""(?<![\w.$])(?P<type>{_NAME})\((?:-?\d{{1,6}}, )?(?P<quote>["'])"""
    r"""(?P<message>(?:(?!(?P=quote)[,)]).){1,1500}+)"""
)
# Before `ValueError("...")`, these show that it is source code and not a printed exception.
_MAKES_EXCEPTION = re.compile(r"(?:\b(?:raise|throw|new|return|yield)|\w = ?|effect=|\w\()\s*$")
_INTRODUCTION = re.compile(
    r"(?:Caused by:|Exception in thread \"[^\"]{0,100}\"|Unhandled [Ee]xception[.:]|Uncaught(?: \(in promise\))?|--->)"
)
_LABELLED_TYPE = re.compile(r"\W{0,6}(?:Exception|Error) [Tt]ype\W{1,6}(?P<type>[\w.]{1,200})")
_DETAILS_TYPE = re.compile(rf"[`*]{{0,3}}(?P<type>{_NAME}|System\.Exception)(?:[`*:]{{1,3}}| occurred| was .*)?")
_LABELLED_MESSAGE = re.compile(r"\W{0,6}(?:(?:Exception|Error) )?(?:[Mm]essage|消息)[*:= ]{1,6}(?P<message>.+)")
_OTHER_DETAIL = re.compile(r"\w{1,20} ?= ?\S")
_CODE = re.compile(
    r"(?:raise|except|throw|catch|class|def|return|assert|if|elif|with|import|from|public|private)\b.{0,300}[(:{\w]$"
    r"|(?:raise|except|throw)\b|//|#(?!#)\s|:raises|@throws|\} catch|[\w.:]{1,80}\([frb]?[\"']|.{0,80}<< ?\""
)
_HYPOTHETICAL = re.compile(r"\b(?:should|would|could|might|e\.g\.|such as|instead of|propose)\b[^.]{0,60}$")
_END_OF_JSON_STRING = re.compile(r'(?<!\\)"(?:, ?"\w{1,40}":|\})')
_CLOSING = {"`": "`", '"': '"', "'": "'", "(": ")", "「": "」"}


def read_error_lines(lines: Sequence[Line]) -> Iterator[Sighting]:
    index = 0
    while index < len(lines):
        line = lines[index]
        sighting = None
        if WORDS["trouble"].search(line.text.lower()) and may_report_failure(lines, index):
            sighting = _read_labelled(lines, index) or _read_causes(lines, index) or _read_line(lines, index)
        if sighting:
            yield sighting
        index += len(sighting.error_lines) if sighting else 1


def may_report_failure(lines: Sequence[Line], index: int) -> bool:
    """False for warnings, source code and documentation."""
    line = lines[index]
    if line.level in ("W", "D", "V") or HEADER in line.text:
        return False
    above = lines[index - 1].text if index else ""
    if "Warning: " in line.text or ("Warning: " in above and above.endswith(":")):
        return False
    is_documented = line.indent and any(other.text == "Raises:" for other in lines[max(index - 4, 0) : index])
    is_printed = (line.is_logged or not line.indent) and REPR.match(line.text)
    return not is_documented and bool(is_printed or not _CODE.match(line.text))


def _read_labelled(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read an error whose type and message are labelled lines, as in Visual Studio's exception details."""
    name = _LABELLED_TYPE.fullmatch(lines[index].text) or _DETAILS_TYPE.fullmatch(lines[index].text)
    if not name:
        return None
    numbers = [lines[index].number]
    for line in lines[index + 1 : index + 1 + _MAX_LINES_TO_MESSAGE]:
        numbers.append(line.number)
        if message := _LABELLED_MESSAGE.fullmatch(line.text):
            return Sighting(
                FailureForm.ERROR_LINE, numbers[0], line.number, name["type"], message["message"], error_lines=numbers
            )
        if line.text and not _OTHER_DETAIL.match(line.text):
            break
    return None


def _read_causes(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read the list under a lone `Caused by:`, as Rust programs print it. Its last item is the root cause."""
    if lines[index].text != "Caused by:":
        return None
    causes = list(takewhile(lambda line: line.text and line.indent, lines[index + 1 : index + 1 + _MAX_CAUSES]))
    if not causes:
        return None
    numbered = [found[1] for line in causes if (found := _NUMBERED_CAUSE.fullmatch(line.text))]
    numbers = [line.number for line in (lines[index], *causes)]
    message = numbered[-1] if numbered else causes[0].text
    return Sighting(FailureForm.ERROR_LINE, numbers[0], numbers[-1], message=message, error_lines=numbers)


def _read_line(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read a one-line failure. If both an exception and a crash rule match, the earlier match wins."""
    line = lines[index]
    exception = _match_exception(line)
    crash, evidence = _match_crash(line.text)
    if crash and (not exception or crash.start() < exception.start()):
        return _sight(crash, evidence, lines, index)
    if exception:
        return _sight(exception, FailureForm.ERROR_LINE, lines, index)
    return _read_repr(line) or _read_plain_error(lines, index)


def _read_repr(line: Line) -> Sighting | None:
    """Read an exception that was printed with `repr`: `KeyError('gate')`."""
    match = REPR.search(line.text)
    if not match or (line.indent and not line.is_logged):
        return None
    before = line.text[max(match.start() - 80, 0) : match.start()]
    if _MAKES_EXCEPTION.search(before) or _HYPOTHETICAL.search(before):
        return None
    message = match["message"].replace("\\n", "\n").replace("\\'", "'").strip()
    if match["type"] == "KeyError":  # Its own message is the key's repr.
        message = f"'{message}'"
    return Sighting(FailureForm.MENTION, line.number, line.number, match["type"], message, error_lines=[line.number])


def _match_exception(line: Line) -> re.Match[str] | None:
    # .NET prints inner exceptions after arrows, the innermost last.
    match = EXCEPTION.search(line.text, max(line.text.rfind("---> "), 0))
    if not match:
        return None
    before = line.text[: match.start()].strip()
    if not match["message"] and before and not _INTRODUCTION.match(before):
        return None
    return None if _HYPOTHETICAL.search(before[-80:]) else match


def _match_crash(text: str) -> tuple[re.Match[str] | None, FailureForm]:
    for pattern, evidence in _CRASHES:
        if match := pattern.search(text):
            return match, evidence
    return None, FailureForm.SIGNAL


def _read_plain_error(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read `Error: ...` in program output only, since people also introduce a paste that way."""
    line = lines[index]
    introduction = _INTRODUCTION.match(line.text)
    error = read_error_line(line.text[introduction.end() :].strip() if introduction else line.text)
    has_stack = index + 1 < len(lines) and lines[index + 1].text.startswith("at ")
    if not error or not error[1] or not (introduction or has_stack or line.is_fenced or line.is_logged):
        return None
    sighting = Sighting(FailureForm.MENTION, line.number, line.number, type=error[0])
    read_message(sighting, error[1], lines, index)
    return sighting


def _sight(match: re.Match[str], evidence: FailureForm, lines: Sequence[Line], index: int) -> Sighting:
    line, parts = lines[index], match.groupdict()
    sighting = Sighting(evidence, line.number, line.number, type=parts.get("type"))
    if parts.get("file"):
        sighting.frames = [native_frame(parts["file"], parts.get("line"), parts.get("function"))]
    before, message = line.text[: match.start()], parts["message"]
    is_in_sentence = before.strip("`*_ ") and not (line.is_fenced or line.is_logged or _INTRODUCTION.match(before))
    if is_in_sentence and evidence == FailureForm.ERROR_LINE and not sighting.frames:
        sighting.evidence = FailureForm.MENTION
    if message is None and line.text.endswith(":"):
        message = ""
    is_open_ended = not line.text[match.end("message") :].strip("'")
    quoted = quoted_part(before, message) if message and is_open_ended else message or ""
    if message is not None and quoted == message and (leads_in(message) or parts.get("continued") is not None):
        read_message(sighting, message, lines, index)
    else:
        sighting.message, sighting.error_lines = quoted.strip(), [line.number]
    return sighting


def quoted_part(before: str, message: str) -> str:
    """The message up to the end of the quotation that opened before it."""
    opening = "`" if len(re.findall("`+", before)) % 2 else before.rstrip()[-1:]
    if opening == "`":
        # Backticks inside the message come in pairs, each opening after a space.
        end = re.match(r"(?:[^`]|(?<= )`[^`\s]{1,100}`)*+", message)
        return end[0] if end else message
    if opening == '"' and (end := _END_OF_JSON_STRING.search(message)):
        return message[: end.start()]
    if opening in _CLOSING and _CLOSING[opening] in message:
        return message.rpartition(_CLOSING[opening])[0]
    return message.rstrip("*") if before.endswith("*") else message
