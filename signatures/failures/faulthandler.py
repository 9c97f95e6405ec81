"""Read the stacks that the interpreter dumps when it dies of a signal."""

import re
from collections.abc import Iterator, Sequence

from signatures.facts import Frame
from signatures.failures.frames import make_frame
from signatures.failures.sighting import FailureForm, Sighting
from signatures.text.line import Line

_MAX_STRAY_LINES = 6

_FATAL = re.compile(r"(?:Fatal Python error|Windows fatal exception): (?P<message>.+?)(?=Fatal Python error|$)")
_THREAD = re.compile(r"(?P<name>Current thread|Thread|Stack)\b.{0,100}\(most recent call first\)")
_FRAME = re.compile(r'File "(?P<path>[^"]{1,500})", line (?P<line>\d{1,9}|\?+) in ?(?P<function>\S{0,200})')


def read_fatal_errors(lines: Sequence[Line]) -> Iterator[Sighting]:
    index = 0
    while index < len(lines):
        line = lines[index]
        fatal = _FATAL.search(line.text) if "atal " in line.text else None
        if fatal or line.text.startswith("Current thread 0x"):
            sighting = Sighting(FailureForm.SIGNAL, line.number, line.number, has_header=True)
            if fatal:
                sighting.message, sighting.error_lines = fatal["message"], [line.number]
            index = _read_threads(sighting, lines, index + bool(fatal))
            if sighting.frames:
                sighting.evidence = FailureForm.CRASH if fatal else FailureForm.STACK_ONLY
            yield sighting
        else:
            index += 1


def _read_threads(sighting: Sighting, lines: Sequence[Line], start: int) -> int:
    """Keep the stack of the thread that crashed, or else that of the only thread."""
    threads: list[list[Frame]] = [[]]
    crashed: list[Frame] | None = None
    stray_lines, end = 0, start
    for index in range(start, len(lines)):
        line = lines[index]
        if thread := _THREAD.match(line.text):
            threads.append([])
            if thread["name"] != "Thread" and not crashed:
                crashed = threads[-1]
        elif frame := _FRAME.match(line.text):
            threads[-1].append(make_frame(frame["path"], frame["line"].strip("?"), frame["function"]))
        elif not line.text.startswith("Extension modules"):
            stray_lines += bool(line.text)
            if stray_lines > _MAX_STRAY_LINES or (end > start and _FATAL.search(line.text)):
                break
            continue
        sighting.stack_lines.append(line.number)
        sighting.last, stray_lines, end = line.number, 0, index + 1
    stacks = [frames for frames in threads if frames]
    sighting.frames = (crashed or (stacks[0] if len(stacks) == 1 else []))[::-1]
    return max(end, start + 1) if not sighting.message else end
