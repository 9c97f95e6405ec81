"""Keep what the reporter wrote, and leave out what programs printed."""

import re
from collections.abc import Sequence, Set

from signatures.facts import Language
from signatures.failures.messages import CHAIN_LINK
from signatures.rules import read_pattern
from signatures.text.line import Line

_DUMP_LINE = read_pattern("dump_lines")
# What goes on after a dump line: `key: value`, `KEY=value`, rulers, table rows, and the items of a build's settings.
_DUMP_SEQUEL = re.compile(r"[^:：]{1,70}[:：](?:\s|$)|[A-Z_][A-Za-z_\d]{2,60}=|[-=+|]{2}|\||\S+(?:\s{2,}|\t)\S")
_SENTENCE = re.compile(r"#{1,6} |\*\*|.*[:：]$|.*?(?:\b[a-z']{1,15}+,? ){7}|.*[\u4e00-\u9fff]{6}")
_NOISE = re.compile(
    r".{0,200}?(?:Traceback \(most recent call last\)\W*$|\d%\||% Completed)|\W{4,}$|`{1,2}$|\+[-+]{2,}+ \d{1,3} -"
    r"|Requirement already satisfied|Collecting [\w.-]{1,80}(?:[=<>~\[]| \(|$)|Using cached|Downloading \S{1,300} \("
    r"|\[ ?\d{1,4}(?:%|/\d{1,5})\] (?:Building|Built|Linking|Generating)|-- (?:Looking|Performing|Detecting|Found)"
)
_WARNING = re.compile(r"\S{1,400}:\d{1,9}: \w{0,40}Warning: ")
_CHINESE = re.compile(r"[\u4e00-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_ENGLISH_WORD = re.compile(r"(?<!\S)[A-Za-z][a-z]{1,20}[.,?]?(?!\S)")


def extract_prose(lines: Sequence[Line], stack_lines: Set[int], error_lines: Set[int], listed: Set[int]) -> list[Line]:
    """`listed` are the lines that a listing or a dump was read from."""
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
    return kept


def render_prose(kept: Sequence[Line]) -> str:
    return "\n".join(line.text if line.is_logged else line.raw.rstrip() for line in kept).strip("\n")


def detect_language(title: str, kept: Sequence[Line]) -> Language:
    """Chinese reports come in English templates and quote English errors, so a modest share decides."""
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
    return bool(_NOISE.match(line.text) or CHAIN_LINK.match(line.text))
