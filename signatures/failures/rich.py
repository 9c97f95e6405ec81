"""Read the boxed tracebacks and usage errors that Rich and Typer draw."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from signatures.failures.frames import make_frame
from signatures.failures.messages import read_error_line, read_message
from signatures.failures.sighting import FailureForm, Sighting
from signatures.text.line import Line

_SIDES = ("│", "|")
_TOP = ("╭", "┌", "+-")
_BOTTOM = ("╰", "└", "+-")
_MAX_WRAPPED_ROWS = 4
_MAX_MESSAGE_ROWS = 12

_ERROR_TITLE = re.compile(r".[─-]{1,3} Error [─-]")
# Rows are joined without the space at which they may have been wrapped.
_FRAME = re.compile(r"(?P<path>[^:]{0,3}:?[^:]{1,600}):(?P<line>\d{1,9}) ?in ?(?P<function>[\w<>.]{1,200})")
_CODE = re.compile(r"(?P<marker>[❱>] {0,3})?\d{1,9}(?: (?P<source>.*))?")


def read_boxed_tracebacks(lines: Sequence[Line]) -> Iterator[Sighting]:
    index = 0
    while index < len(lines):
        end = index
        while end < len(lines) and (lines[end].text.startswith(_SIDES) or (end > index and not lines[end].text)):
            end += 1
        if end > index and (sighting := _read_box(lines[index:end])):
            _read_error(sighting, lines, end)
            yield sighting
        index = max(end, index + 1)


def read_boxed_errors(lines: Sequence[Line]) -> Iterator[Sighting]:
    """Read the message of a box titled "Error", joining its wrapped rows."""
    for index, line in enumerate(lines):
        if line.text.startswith(_TOP) and _ERROR_TITLE.match(line.text):
            following = lines[index + 1 : index + 1 + _MAX_MESSAGE_ROWS]
            if rows := list(takewhile(lambda row: row.text.startswith(_SIDES), following)):
                message = " ".join(row.text.strip("│| ") for row in rows).strip()
                numbers = [row.number for row in rows]
                yield Sighting(FailureForm.ERROR_LINE, line.number, numbers[-1], message=message, error_lines=numbers)


def _read_box(box: Sequence[Line]) -> Sighting | None:
    sighting = Sighting(FailureForm.STACK_ONLY, box[0].number, box[-1].number, has_header=True)
    heading: list[str] = []
    for line in filter(lambda line: line.text, box):
        padded = line.text[1:].rstrip("│|")
        row = padded.strip()
        code = _CODE.fullmatch(row) if not heading or padded.startswith("  ") or row[:1] in "❱>" else None
        if row and not code and not row.startswith(("╭", "│", "╰")):
            heading = [*heading, row][-_MAX_WRAPPED_ROWS:]
            continue
        _add_frame(sighting, heading)
        heading = []
        # A row that fills the box was cut or wrapped, so its text is not the whole source line.
        if code and code["marker"] and sighting.frames and padded.endswith("   "):
            source = (code["source"] or "").lstrip("│| ")
            sighting.frames[-1] = replace(sighting.frames[-1], source=source or None)
    _add_frame(sighting, heading)
    sighting.stack_lines = [line.number for line in box]
    return sighting if sighting.frames else None


def _add_frame(sighting: Sighting, heading: list[str]) -> None:
    if frame := _FRAME.fullmatch("".join(heading)):
        sighting.frames.append(make_frame(frame["path"], frame["line"], frame["function"]))


def _read_error(sighting: Sighting, lines: Sequence[Line], start: int) -> None:
    for index in range(start, min(start + 3, len(lines))):
        line = lines[index]
        if line.text.startswith(_BOTTOM):
            sighting.stack_lines.append(line.number)
        elif error := read_error_line(line.text, is_expected=True):
            sighting.evidence, sighting.type = FailureForm.TRACEBACK, error[0]
            read_message(sighting, error[1], lines, index)
            return
