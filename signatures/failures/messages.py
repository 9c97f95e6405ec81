"""Recognise the line that names an exception, and find where its message ends."""

import re
from collections.abc import Sequence

from signatures.failures.sighting import Sighting
from signatures.fingerprint.message import leads_in
from signatures.rules import WORDS
from signatures.text.line import Line

HEADER = "Traceback (most recent call last)"
CHAIN_LINK = re.compile(r"During handling of the above exception|The above exception was the direct cause")

_MAX_MESSAGE_LINES = 12
# The lines of one message follow each other closely, even where other processes write in between.
MAX_LINE_GAP = 16

_ERROR_LINE = re.compile(
    r"[`*]{0,3}(?P<type>[A-Za-z_][\w.]{0,200}+(?:<locals>[\w.]{1,100})?)(?:\([\w.]{1,100}\))?[`*]{0,2}"
    r"(?:(?P<colon> ?[:：])\*{0,2}(?!:)\s*+(?P<message>.*))?"
)
_ERROR_NAME = re.compile(r"(?:Error|Exception|Interrupt|Exit|Iteration|ExceptionGroup)$")
# queue.Empty, socket.timeout, InvalidArgument
_CLASS_NAME = re.compile(r"\.(?:_?[A-Z]\w+|\w*error|timeout)$|^[A-Z][a-z]+[A-Z][A-Za-z]+$")
_NOT_A_MESSAGE = re.compile(
    r'File "|frame #\d|#\d{1,3} |at \S+\(|Exception raised from|Extension modules'
    r"|note: run with|Stack trace:|stack backtrace:"
    r"|[-=+_~*]{4}|\"\"\"$|#{1,4} |\*\*\w|\$ |>>> |(?:\([\w.-]{1,40}\) ?)?\[?[\w.-]{1,40}@[\w.-]{1,60}[: ]|PS [A-Z]:"
    r"|Killed$|Aborted|Segmentation fault|Process \S{1,60}:$|Exception (?:ignored|in thread)|terminate called"
    r"|.{0,300}(?:Warning: |\d%\||exited with code|finished with exit code)|\d{1,3} {1,9}0x"
)
HUMAN_WORDS = re.compile(r"(?:I|I'm|I've|My|We|Any|How|Thanks?)\b|[A-Z]\w+(?: \w+){0,2}:?$|.*\?$|[\u4e00-\u9fff]")


def read_error_line(text: str, *, is_expected: bool = False) -> tuple[str, str | None] | None:
    """The type and message of `Type: message`; the message is None without a colon.

    Pass `is_expected` right after a stack: any name that looks like a class is then accepted.
    """
    match = _ERROR_LINE.fullmatch(text)
    if not match:
        return None
    name = match["type"]
    if _ERROR_NAME.search(name) or (is_expected and _CLASS_NAME.search(name)):
        return name, match["message"]
    if is_expected and WORDS["runtime message"].match(match["message"] or ""):
        return name, match["message"]
    return None


def read_message(sighting: Sighting, start: str | None, lines: Sequence[Line], index: int) -> int:
    """Store the message that begins with `start` on `lines[index]` in the sighting. Returns the next index."""
    parts, previous = [start or ""], lines[index]
    sighting.error_lines.append(previous.number)
    end = index + 1
    for position in range(end, min(end + _MAX_MESSAGE_LINES, len(lines)) if start is not None else 0):
        line, is_awaited = lines[position], leads_in(parts[-1])
        if not line.text and is_awaited and (start or line.is_fenced or line.is_logged):
            continue
        if not _continues(previous, line, is_awaited=is_awaited):
            break
        parts.append(line.text)
        sighting.error_lines.append(line.number)
        previous, end = line, position + 1
    sighting.message = _without_closing_marks("\n".join(parts).strip())
    sighting.last = previous.number
    return end


def _continues(previous: Line, line: Line, *, is_awaited: bool) -> bool:
    if not line.text or line.block != previous.block or line.number - previous.number > MAX_LINE_GAP:
        return False
    if line.is_logged != previous.is_logged and not (is_awaited and previous.is_logged):
        return False
    if HEADER in line.text or CHAIN_LINK.match(line.text) or _NOT_A_MESSAGE.match(line.text):
        return False
    if is_awaited:
        return True
    if line.number - previous.number > 1 and not line.stream:
        return False
    is_plain_text = not line.is_fenced and not line.is_logged
    return not read_error_line(line.text) and not (is_plain_text and HUMAN_WORDS.match(line.text))


def _without_closing_marks(message: str) -> str:
    """Drop the end of the code span or bold text that held the paste."""
    if message.count("`") % 2 and not re.search(r"`[^`\s]{1,200}'", message):
        head, _, tail = message.rpartition("`")
        message = head.rstrip("`") if not tail[:1].isalnum() else message
    return message.removesuffix("**").strip()
