"""Extract the reporter's own text, without program output."""

import re
from collections import Counter
from collections.abc import Sequence, Set

from signatures.facts import Language
from signatures.failures.messages import CHAIN_LINK
from signatures.rules import read_pattern
from signatures.text.line import Line

_DUMP_LINE = read_pattern("dump_lines")
# What goes on after a dump line: `key: value`, `KEY=value`, rulers, table rows, and the items of a build's settings.
_DUMP_SEQUEL = re.compile(r"[^:：]{1,70}[:：](?:\s|$)|[A-Z_][A-Za-z_\d]{2,60}=|[-=+|]{2}|\||\S+(?:\s{2,}|\t)\S")
_SENTENCE = re.compile(r"#{1,6} |\*\*|.*[:：]$|.*?(?:\b[a-z']{1,15}+,? ){7}|.*[\u4e00-\u9fff]{6}")
_TOOL_OUTPUT = read_pattern("tool_output")
# What is worth keeping in the middle of a log: a complaint, a command, or the reporter's own remark.
_TELLING = re.compile(
    r"(?i:error|fail|unable|cannot|can't|not (?:found|supported)|invalid)|^[$#] |(?:^| )(?:python3?|docker|pip3?|curl) "
    r"|(?:^| )--\w|\b(?:I|[Mm]y|[Ww]e)\b|[\u4e00-\u9fff]"
)
_MIN_LINES_OF_LOG = 8
# Short lines recur in any program; long ones that differ only in numbers come from a loop.
_MAX_REPEATABLE_LENGTH = 30
_MAX_PARAGRAPH_LENGTH = 5000
_NUMBER = re.compile(r"0x[0-9a-f]+|\d+")
_BLOB = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{300,}+")
_WARNING = re.compile(r"\S{1,400}:\d{1,9}: \w{0,40}Warning: ")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_ENGLISH_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z]{1,20}[.,?]?(?!\S)")


def extract_prose(lines: Sequence[Line], stack_lines: Set[int], error_lines: Set[int], listed: Set[int]) -> list[Line]:
    """The lines worth searching. `listed` holds the numbers of lines in package listings and environment dumps."""
    kept: list[Line] = []
    logged_errors: set[str] = set()
    is_in_dump = follows_warning = False
    for line in lines:
        is_error = line.number in error_lines
        if line.text:
            is_in_dump = not is_error and (line.number in listed or _is_dump_line(line, is_in_dump=is_in_dump))
        is_warning_source = follows_warning and (line.indent > 0 or "warn(" in line.text)
        follows_warning = bool(_WARNING.match(line.text))
        if line.number in stack_lines or is_in_dump or follows_warning or is_warning_source or _is_noise(line):
            continue
        if is_error or line.is_logged:
            if not (is_error or line.level in ("E", "C", "F")) or line.text in logged_errors:
                continue
            logged_errors.add(line.text)
        if line.text or (kept and kept[-1].text):
            kept.append(line)
    return _without_rest_of_logs(kept, lines, error_lines)


def _without_rest_of_logs(kept: list[Line], lines: Sequence[Line], error_lines: Set[int]) -> list[Line]:
    """In a code block that is mostly recognised output, drop the unrecognised lines too, and drop repeats."""
    sizes = Counter(line.block for line in lines if line.text)
    left = Counter(line.block for line in kept if line.text)
    seen: set[str] = set()

    def is_worth_keeping(line: Line) -> bool:
        if not line.is_fenced or not line.text:
            return True
        is_log = sizes[line.block] >= max(_MIN_LINES_OF_LOG, 2 * left[line.block])
        if is_log and line.number not in error_lines and not _TELLING.search(line.text, 0, 300):
            return False
        shape = _NUMBER.sub("0", line.text)
        is_repeat = len(shape) > _MAX_REPEATABLE_LENGTH and shape in seen
        seen.add(shape)
        return not is_repeat

    return list(filter(is_worth_keeping, kept))


def render_prose(kept: Sequence[Line]) -> str:
    rows = (line.text if line.is_logged else line.raw[:_MAX_PARAGRAPH_LENGTH].rstrip() for line in kept)
    return "\n".join(_BLOB.sub("…", row) if len(row) > 300 else row for row in rows).strip("\n")


def detect_language(title: str, kept: Sequence[Line]) -> Language:
    """Chinese or English. A small share of Chinese decides, since templates and errors are in English."""
    spoken = (line.text for line in kept if not line.is_fenced and not line.text.startswith(("#", "- [")))
    text = "\n".join([title, *spoken])
    characters = 0 if text.isascii() else len(_CHINESE.findall(text))
    if characters < 2 or len(_KANA.findall(text)) > characters / 4:
        return "en"
    return "zh" if _CHINESE.search(title) or characters * 3 >= len(_ENGLISH_WORD.findall(text)) else "en"


def _is_dump_line(line: Line, *, is_in_dump: bool) -> bool:
    if _DUMP_LINE.match(line.text):
        return True
    if not is_in_dump or not (line.indent or _DUMP_SEQUEL.match(line.text)):
        return False
    return line.is_fenced or not _SENTENCE.match(line.text, 0, 300)


def _is_noise(line: Line) -> bool:
    return bool(_TOOL_OUTPUT.match(line.text) or CHAIN_LINK.match(line.text))
