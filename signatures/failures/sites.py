"""Read the places in native code that a failure's own text names."""

import re
from collections.abc import Iterator, Sequence

from signatures.facts import Frame
from signatures.failures.frames import NATIVE_SUFFIXES, native_frame
from signatures.failures.sighting import Sighting
from signatures.rules import read_pairs
from signatures.text.line import MAX_LINE_LENGTH, Line

MAX_SITES = 8
_LINES_BELOW = 12

_SUFFIX = "|".join(map(re.escape, NATIVE_SUFFIXES))
_FILE = rf"(?P<file>(?:[A-Za-z]:)?[^\s`'\"()\[\]<>=:,]{{1,300}}(?:{_SUFFIX}))"
_RULES = [
    (re.compile(rule.replace("{file}", _FILE).replace("{line}", r"(?P<line>[1-9]\d{0,8})")), value == "below")
    for rule, value in read_pairs("sites")
]
_NAMES_A_FILE = re.compile(rf"(?:{_SUFFIX})\b")
# The logger's own place says who passed the error on, unless the line is fatal.
_LOGGER = re.compile(r"\[E:\w{1,30}:[^\]]{0,400}\]")
_LINK = re.compile(r"https?://\S{1,500}")


def find_sites(sighting: Sighting, lines: Sequence[Line]) -> tuple[Frame, ...]:
    """Return the places that the error names, the likeliest to be the failing statement first."""
    own = [lines[number] for number in sighting.error_lines if sighting.first < len(lines)]
    texts = [sighting.message, *(line.prefix + line.text if line.level == "F" else line.text for line in own)]
    below = [line.text for line in _lines_below(own[-1], lines)] if own else []
    texts, below = _naming_files(texts), _naming_files(below)
    sites: dict[tuple[str, int | None], Frame] = {}
    for pattern, looks_below in _RULES:
        for text in [*texts, *below] if looks_below else texts:
            # An error that wraps another comes before it.
            for match in reversed(list(pattern.finditer(text))):
                site = native_frame(match["file"], match["line"], match.groupdict().get("function"))
                sites.setdefault((site.file, site.line), site)
    return tuple(sites.values())[:MAX_SITES]


def _lines_below(last: Line, lines: Sequence[Line]) -> Iterator[Line]:
    for line in lines[last.number + 1 : last.number + 1 + _LINES_BELOW]:
        if line.block != last.block:
            return
        yield line


def _naming_files(texts: Sequence[str]) -> list[str]:
    lines = (line[:MAX_LINE_LENGTH] for text in texts for line in text.split("\n"))
    return [_LINK.sub("", _LOGGER.sub("", line)) for line in lines if _NAMES_A_FILE.search(line)]
