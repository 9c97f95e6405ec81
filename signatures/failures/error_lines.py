"""Read failures that take one line: crashes, assertions, and exceptions quoted without their traceback."""

import re
from collections.abc import Iterator, Sequence

from signatures.failures.frames import native_frame
from signatures.failures.messages import HEADER, read_error_line, read_message
from signatures.failures.sighting import Evidence, Sighting
from signatures.fingerprint.message import leads_in
from signatures.rules import WORDS, read_pairs
from signatures.text.line import Line

_EVIDENCE = {"crash": Evidence.CRASH, "error": Evidence.ERROR_LINE, "signal": Evidence.SIGNAL}
_CRASHES = [(re.compile(rule), _EVIDENCE[kind]) for rule, kind in read_pairs("crashes")]
_NAME = r"(?:[A-Za-z_][\w$]{0,60}+\.){0,12}+[A-Za-z][\w$]{1,100}(?:Error|Exception)"
_EXCEPTION = re.compile(rf"(?<![\w.$])(?P<type>{_NAME})(?:\*\*|`| \(0x\w{{8}}\))?(?: ?[:：] ?(?P<message>\S.*)|:?$)")
_INTRODUCTION = re.compile(
    r"(?:Caused by:|Exception in thread \"[^\"]{0,100}\"|Unhandled [Ee]xception[.:]|Uncaught(?: \(in promise\))?|--->)"
)
_LABELLED_TYPE = re.compile(r"\W{0,6}(?:Exception|Error) [Tt]ype\W{1,6}(?P<type>[\w.]{1,200})")
_LABELLED_MESSAGE = re.compile(r"\W{0,6}(?:(?:Exception|Error) )?[Mm]essage[*:= ]{1,6}(?P<message>.+)")
_CODE = re.compile(
    r"(?:raise|except|throw|catch|class|def|return|assert|if|elif|with|import|from|public|private)\b.{0,300}[(:{\w]$"
    r"|(?:raise|except|throw)\b|//|#(?!#)\s|:raises|@throws|\} catch|[\w.:]{1,80}\([frb]?[\"']|.{0,80}<< ?\""
)
_HYPOTHETICAL = re.compile(r"\b(?:should|would|could|might|e\.g\.|such as|instead of|propose)\b[^.]{0,60}$")
_CLOSING = {"`": "`", '"': '"', "'": "'", "(": ")", "「": "」"}


def read_error_lines(lines: Sequence[Line]) -> Iterator[Sighting]:
    index = 0
    while index < len(lines):
        line = lines[index]
        sighting = None
        if WORDS["trouble"].search(line.text.lower()) and _may_report_failure(lines, index):
            sighting = _read_labelled(lines, index) or _read_line(lines, index)
        if sighting:
            yield sighting
        index += len(sighting.error_lines) if sighting else 1


def _may_report_failure(lines: Sequence[Line], index: int) -> bool:
    line = lines[index]
    if line.level in ("W", "D", "V") or HEADER in line.text:
        return False
    if "Warning: " in line.text:
        return False
    is_documented = line.indent and any(above.text == "Raises:" for above in lines[max(index - 4, 0) : index])
    return not is_documented and not _CODE.match(line.text)


def _read_labelled(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read an error whose type and message are two labelled lines."""
    if index + 1 == len(lines):
        return None
    line, following = lines[index], lines[index + 1]
    name = _LABELLED_TYPE.fullmatch(line.text) or _EXCEPTION.fullmatch(line.text)
    message = name and _LABELLED_MESSAGE.fullmatch(following.text)
    if not name or not message:
        return None
    sighting = Sighting(Evidence.ERROR_LINE, line.number, following.number, name["type"], message["message"])
    sighting.error_lines = [line.number, following.number]
    return sighting


def _read_line(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read a one-line failure. If both an exception and a crash rule match, the earlier match wins."""
    line = lines[index]
    exception = _match_exception(line)
    crash, evidence = _match_crash(line.text)
    if crash and (not exception or crash.start() < exception.start()):
        return _sight(crash, evidence, lines, index)
    if exception:
        return _sight(exception, Evidence.ERROR_LINE, lines, index)
    return _read_plain_error(lines, index)


def _match_exception(line: Line) -> re.Match[str] | None:
    # .NET prints inner exceptions after arrows, the innermost last.
    match = _EXCEPTION.search(line.text, max(line.text.rfind("---> "), 0))
    if not match:
        return None
    before = line.text[: match.start()].strip()
    if not match["message"] and before and not _INTRODUCTION.match(before):
        return None
    return None if _HYPOTHETICAL.search(before[-80:]) else match


def _match_crash(text: str) -> tuple[re.Match[str] | None, Evidence]:
    for pattern, evidence in _CRASHES:
        if match := pattern.search(text):
            return match, evidence
    return None, Evidence.SIGNAL


def _read_plain_error(lines: Sequence[Line], index: int) -> Sighting | None:
    """Read `Error: ...` in program output only, since people also introduce a paste that way."""
    line = lines[index]
    introduction = _INTRODUCTION.match(line.text)
    error = read_error_line(line.text[introduction.end() :].strip() if introduction else line.text)
    has_stack = index + 1 < len(lines) and lines[index + 1].text.startswith("at ")
    if not error or not error[1] or not (introduction or has_stack or line.is_fenced or line.is_logged):
        return None
    sighting = Sighting(Evidence.MENTION, line.number, line.number, type=error[0])
    read_message(sighting, error[1], lines, index)
    return sighting


def _sight(match: re.Match[str], evidence: Evidence, lines: Sequence[Line], index: int) -> Sighting:
    line, parts = lines[index], match.groupdict()
    sighting = Sighting(evidence, line.number, line.number, type=parts.get("type"))
    if parts.get("file"):
        sighting.frames = [native_frame(parts["file"], parts.get("line"), parts.get("function"))]
    before, message = line.text[: match.start()], parts["message"]
    is_in_sentence = before.strip("`*_ ") and not (line.is_fenced or line.is_logged or _INTRODUCTION.match(before))
    if is_in_sentence and evidence == Evidence.ERROR_LINE and not sighting.frames:
        sighting.evidence = Evidence.MENTION
    if message is None and line.text.endswith(":"):
        message = ""
    quoted = _quoted_part(before, message or "")
    if message is not None and quoted == message and leads_in(message):
        read_message(sighting, message, lines, index)
    else:
        sighting.message, sighting.error_lines = quoted.strip(), [line.number]
    return sighting


def _quoted_part(before: str, message: str) -> str:
    """The message up to the end of the quotation that opened before it."""
    opening = "`" if before.count("`") % 2 or before.endswith("```") else before.rstrip()[-1:]
    if opening == "`":
        # Backticks inside the message come in pairs, each opening after a space.
        end = re.match(r"(?:[^`]|(?<= )`[^`\s]{1,100}`)*+", message)
        return end[0] if end else message
    if opening in _CLOSING and _CLOSING[opening] in message:
        return message.rpartition(_CLOSING[opening])[0]
    return message.rstrip("*") if before.endswith("*") else message
