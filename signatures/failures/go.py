"""Read the stack of the goroutine that panicked or received a signal."""

import re
from collections.abc import Iterator, Sequence

from signatures.failures.frames import native_frame
from signatures.failures.sighting import FailureForm, Sighting
from signatures.text.line import Line

_GOROUTINE = re.compile(r"goroutine \d{1,12} [^\[]{0,100}\[[^\]]{1,100}\]:")
_CALL = re.compile(r"(?P<function>\S{1,500})\([^()]{0,1500}\)|created by \S.*")
_PLACE = re.compile(r"(?P<file>.{1,500}?\.(?:go|s)):(?P<line>\d{1,9})(?: .*)?")


def read_goroutines(lines: Sequence[Line]) -> Iterator[Sighting]:
    """Yield each goroutine's stack. Go prints the failing one first, and that one is paired with the error above."""
    for index, line in enumerate(lines):
        if not line.text.startswith("goroutine ") or not _GOROUTINE.fullmatch(line.text):
            continue
        stack = Sighting(FailureForm.STACK_ONLY, line.number, line.number, stack_lines=[line.number])
        for position in range(index + 1, len(lines) - 1, 2):
            call, place = _CALL.fullmatch(lines[position].text), _PLACE.fullmatch(lines[position + 1].text)
            if not call or not place:
                break
            if call["function"]:
                function = call["function"].rpartition("/")[2]
                stack.frames.append(native_frame(place["file"], place["line"], function))
            stack.last = lines[position + 1].number
            stack.stack_lines += [lines[position].number, stack.last]
        stack.frames.reverse()
        yield stack
