"""Read the tracebacks of IPython, Jupyter and Colab, old and new."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from signatures.facts import Frame
from signatures.failures.frames import make_frame
from signatures.failures.messages import read_error_line, read_message
from signatures.failures.sighting import FailureForm, Sighting
from signatures.text.line import Line

_MAX_STRAY_LINES = 4

_HEADER = re.compile(r"`{0,3}(?P<type>[A-Za-z_][\w.]{0,100}+) ++Traceback \(most recent call last\)(?!:)")
_FUNCTION = r"(?P<function><[^>]{1,60}>|[\w.<>]{1,200}+)"
_FRAMES = (
    re.compile(rf"""File "?(?P<path>[^"]{{1,500}}?):(?P<line>\d{{1,9}})"?(?:, in {_FUNCTION}.*)?"""),
    re.compile(rf"(?:Cell|Input) (?P<path>In ?\[\d{{0,9}}\])(?:, line (?P<line>\d{{1,9}}))?(?:, in {_FUNCTION}?.*)?"),
    re.compile(rf"(?P<path><ipython-input-[\w-]{{1,60}}>|\S.{{0,500}}?\.(?:pyx?|ipynb)) in ?{_FUNCTION}?(?:\(.*)?"),
)
_CURRENT_LINE = re.compile(r"-{0,9}> ?(?P<line>\d{1,9})(?: (?P<source>.*))?")
_CONTEXT = re.compile(r"\d{1,9}(?: |$)|\(\.\.\.\)|\[\.\.\. skipping|\d* frames$|$")


def read_notebook_tracebacks(lines: Sequence[Line]) -> Iterator[Sighting]:
    index = 0
    while index < len(lines):
        text = lines[index].text
        header = _HEADER.match(text) if "Traceback" in text else None
        if header or _starts_without_header(lines, index):
            sighting = Sighting(
                FailureForm.STACK_ONLY, lines[index].number, lines[index].number, has_header=bool(header)
            )
            if header:
                sighting.type = header["type"]
                sighting.stack_lines.append(lines[index].number)
            index = _read_body(sighting, lines, index + bool(header))
            yield sighting
        else:
            index += 1


def _starts_without_header(lines: Sequence[Line], index: int) -> bool:
    text = lines[index].text
    if " in " not in text or not _read_frame(text):
        return False
    following = (line.text for line in lines[index + 1 : index + 3])
    return any(text and (_CONTEXT.match(text) or _CURRENT_LINE.fullmatch(text)) for text in following)


def _read_body(sighting: Sighting, lines: Sequence[Line], start: int) -> int:
    stray_lines = 0
    for index in range(start, len(lines)):
        line = lines[index]
        if _read_stack_line(sighting, line):
            sighting.stack_lines.append(line.number)
            sighting.last, stray_lines = line.number, 0
        elif error := _read_error(sighting.type, line.text):
            sighting.evidence, sighting.type = FailureForm.TRACEBACK, error[0]
            return read_message(sighting, error[1], lines, index)
        elif (stray_lines := stray_lines + 1) > _MAX_STRAY_LINES or "Traceback (most" in line.text:
            return index
    return len(lines)


def _read_stack_line(sighting: Sighting, line: Line) -> bool:
    # The arrow before a five-digit line number is only `>`, which was taken for a quote mark.
    is_quoted_arrow = line.prefix.endswith("> ") and not line.indent and re.match(r"\d{5} ", line.text)
    current = _CURRENT_LINE.fullmatch(f"> {line.text}" if is_quoted_arrow else line.text)
    if current and sighting.frames:
        source = (current["source"] or "").strip() or None
        sighting.frames[-1] = replace(sighting.frames[-1], line=int(current["line"]), source=source)
    elif not current and not _CONTEXT.match(line.text):
        frame = _read_frame(line.text)
        if not frame:
            return False
        sighting.frames.append(frame)
    return True


def _read_frame(text: str) -> Frame | None:
    for pattern in _FRAMES:
        if match := pattern.fullmatch(text):
            function = match["function"] or "<module>"
            # IPython prints qualified names, which the interpreter does not.
            function = "<module>" if function.startswith("<cell") else function.rpartition(".")[2]
            return make_frame(match["path"], match.groupdict().get("line"), function)
    return None


def _read_error(announced: str | None, text: str) -> tuple[str, str | None] | None:
    if announced and text.startswith(f"{announced}:"):
        return announced, text[len(announced) + 1 :].strip()
    return read_error_line(text)
