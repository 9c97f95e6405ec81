"""Read the crash reports of macOS and iOS."""

import re
from collections.abc import Iterator, Sequence

from signatures.failures.native import read_native_stacks
from signatures.failures.sighting import FailureForm, Sighting
from signatures.text.line import Line

_EXCEPTION = re.compile(r"Exception Type: {1,20}(?P<message>EXC_.+)")
_CRASHED_THREAD = re.compile(r"Thread \d{1,6} Crashed:")


def read_crash_reports(lines: Sequence[Line]) -> Iterator[Sighting]:
    """Yield the first report's signal with the stack of the thread that crashed, which need not be listed first."""
    found = next(((line, match) for line in lines if (match := _EXCEPTION.match(line.text))), None)
    if not found:
        return
    line, match = found
    sighting = Sighting(
        FailureForm.SIGNAL, line.number, line.number, message=match["message"], error_lines=[line.number]
    )
    crashed = next((index for index, other in enumerate(lines) if _CRASHED_THREAD.match(other.text)), len(lines))
    if stack := next(read_native_stacks(lines[crashed:]), None):
        sighting.frames, sighting.stack_lines = stack.frames, stack.stack_lines
    yield sighting
