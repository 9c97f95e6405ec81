"""Read pytest's reports of failed tests, in the long and the short style."""

import re
from collections.abc import Iterator, Sequence

from signatures.facts import Frame
from signatures.failures.frames import make_frame
from signatures.failures.messages import CHAIN_LINK, read_error_line
from signatures.failures.sighting import FailureForm, Sighting
from signatures.text.line import Line

_MAX_MESSAGE_LINES = 12

_SECTION = re.compile(r"[_=]{3,}+ .{1,300} [_=]{3}")
_ERROR_ROW = re.compile(r"E(?: {1,40}+(?P<text>.*)|$)")
# The short style names the function before the source; the long style ends a listing with its place.
_PLACE = re.compile(r"(?P<path>\S{1,500}\.py):(?P<line>\d{1,9}):(?: in (?P<function>\S{1,200})| [\w.]{1,100})?")
_DEFINITION = re.compile(r"(?:async )?def (\w{1,200})\(")


def read_test_failures(lines: Sequence[Line]) -> Iterator[Sighting]:
    if not any(line.text.startswith("E ") for line in lines):
        return
    start = 0
    for index in range(len(lines) + 1):
        if index == len(lines) or _SECTION.match(lines[index].text) or CHAIN_LINK.match(lines[index].text):
            if sighting := _read_section(lines[start:index]):
                yield sighting
            start = index


def _read_section(lines: Sequence[Line]) -> Sighting | None:
    rows = [(line, row["text"] or "") for line in lines if (row := _ERROR_ROW.fullmatch(line.text))]
    if not rows:
        return None
    first_line, first_text = rows[0]
    error = read_error_line(first_text, is_expected=True)
    if not error and not first_text.startswith(("assert ", "Failed: ")):
        return None
    name, message = error or ("AssertionError", first_text)
    following = [text for line, text in rows[1:_MAX_MESSAGE_LINES] if line.number - first_line.number < 20]
    frames, numbers = _read_frames(lines, quote_depth=first_line.prefix.count(">"))
    return Sighting(
        FailureForm.TRACEBACK if frames else FailureForm.ERROR_LINE,
        first=min([*numbers[:1], first_line.number]),
        last=rows[-1][0].number,
        type=name,
        message="\n".join([message or "", *following]).strip(),
        frames=frames,
        stack_lines=numbers,
        error_lines=[line.number for line, _ in rows],
    )


def _read_frames(lines: Sequence[Line], quote_depth: int) -> tuple[list[Frame], list[int]]:
    frames: list[Frame] = []
    numbers: list[int] = []
    defined = marked = None
    for index, line in enumerate(lines):
        if place := _PLACE.fullmatch(line.text):
            numbers.append(line.number)
            if place["function"] and index + 1 < len(lines) and lines[index + 1].indent > line.indent:
                marked = lines[index + 1].text
                numbers.append(lines[index + 1].number)
            frames.append(make_frame(place["path"], place["line"], place["function"] or defined, marked))
            defined = marked = None
        elif line.prefix.count(">") > quote_depth:
            marked = line.text
        elif not defined and (definition := _DEFINITION.match(line.text)):
            defined = definition[1]
    return frames, numbers
