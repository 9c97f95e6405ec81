"""Mark the failures that the program printed and then outlived."""

import re
from collections.abc import Iterator, Sequence

from signatures.failures.messages import CHAIN_LINK, HEADER, MAX_LINE_GAP
from signatures.failures.sighting import FailureForm, Sighting
from signatures.rules import WORDS, read_patterns_by_value
from signatures.text.line import Line

_SIGNS = read_patterns_by_value("survival")
_LINES_ABOVE = 3
_MAX_LINES_BETWEEN_LINKS = 8
_WORD = re.compile(r"[a-z_]{3,}")
_QUOTED_WORDS = 6


def mark_survived(sightings: Sequence[Sighting], lines: Sequence[Line], title: str) -> None:
    """Set `survived` where the output shows that the program went on, unless the title is about that failure."""
    in_body = sorted((s for s in sightings if s.first < len(lines)), key=lambda sighting: sighting.first)
    before_success = _lines_before_success(lines[in_body[0].last :]) if in_body else set()
    # What a program says whenever it starts is as harmless in the log of the real run.
    at_start = _lines_before_version(lines) if in_body else set()
    routine = {sighting.message for sighting in in_body if sighting.last in at_start}
    before_success |= {sighting.last for sighting in in_body if sighting.message in routine}
    for chain in _chains(in_body, lines):
        reason = _reason(chain, lines, before_success)
        if reason and not any(_is_named_in(title, sighting) for sighting in chain):
            for sighting in chain:
                sighting.survived = reason


def _chains(ordered: list[Sighting], lines: Sequence[Line]) -> Iterator[list[Sighting]]:
    """Group the tracebacks that Python printed as one chain of exceptions."""
    chain: list[Sighting] = []
    for sighting in ordered:
        above = lines[max(sighting.first - _MAX_LINES_BETWEEN_LINKS, chain[-1].last) : sighting.first] if chain else []
        if chain and not any(CHAIN_LINK.match(line.text) for line in above):
            yield chain
            chain = []
        chain.append(sighting)
    if chain:
        yield chain


def _reason(chain: list[Sighting], lines: Sequence[Line], before_success: set[int]) -> str | None:
    first, last = chain[0], chain[-1]
    if last.evidence in (FailureForm.CRASH, FailureForm.SIGNAL):
        return None
    if last.has_python_frames:
        if WORDS["environment script"].search(last.frames[-1].path):
            return "raised by the script that collects the environment"
        # An exception that ends a program is printed from the main module down. One that was caught is not.
        if _SIGNS["entry point"].fullmatch(last.frames[0].function or "<module>"):
            return None
        if reason := _read_introduction(first, lines):
            return reason
    return "the program went on after it" if last.last in before_success else None


def _read_introduction(sighting: Sighting, lines: Sequence[Line]) -> str | None:
    """What the traceback's header, and the line that introduces it, say about its fate."""
    stream = lines[sighting.first].stream
    nearby = lines[max(sighting.first - MAX_LINE_GAP, 0) : sighting.first]
    # Most loggers prefix only the first line of a message, so frames without a stream may follow any line.
    above = [line for line in nearby if line.text and (line.stream == stream or not stream)][-_LINES_ABOVE:]
    if any(_SIGNS["ignored"].search(line.text) for line in above):
        return "ignored by the interpreter"
    if not above or HEADER not in above[-1].text:
        return None
    header = above[-1]
    introduction = above[-2] if len(above) > 1 and header.text.startswith(HEADER) else header
    if header.level == "W":
        return "logged as a warning"
    # A native library's warning may happen to stand above a traceback, but never introduces one.
    is_output = (introduction.is_logged or introduction.is_fenced) and ".cc:" not in introduction.prefix
    return "caught and worked around" if is_output and _SIGNS["handled"].search(introduction.text) else None


def _lines_before_success(lines: Sequence[Line]) -> set[int]:
    """The lines that a sign of success follows in the same code block or log, with no new command in between."""
    numbers: set[int] = set()
    block_of_success = None
    for line in reversed(lines):
        if line.block == block_of_success and not _SIGNS["prompt"].match(line.text):
            numbers.add(line.number)
        else:
            is_success = (line.is_fenced or line.is_logged) and _SIGNS["success"].search(line.text, 0, 200)
            block_of_success = line.block if is_success else None
    return numbers


def _lines_before_version(lines: Sequence[Line]) -> set[int]:
    """The lines between a `--version` command and its answer."""
    numbers: set[int] = set()
    asked_at = None
    for line in lines:
        if _SIGNS["asks version"].search(line.text):
            asked_at = line.number
        elif asked_at is None or not line.text or _SIGNS["prompt"].match(line.text):
            asked_at = None
        elif _SIGNS["gives version"].search(line.text, 0, 200):
            numbers.update(range(asked_at, line.number))
            asked_at = None
    return numbers


def _is_named_in(title: str, sighting: Sighting) -> bool:
    """Whether the title has the failure's type, or most of the first words of its message."""
    title = title.lower()
    name = (sighting.type or "").rpartition(".")[2].lower()
    words = _WORD.findall(sighting.message[:200].lower())[:_QUOTED_WORDS]
    quoted = sum(word in title for word in words)
    return (name not in ("", "error", "exception") and name in title.replace(" ", "")) or 2 * quoted > len(words)
