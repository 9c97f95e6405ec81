"""Read the stacks of debuggers, C++ and Rust runtimes, Java, .NET and JavaScript."""

import re
from collections.abc import Iterator, Sequence

from signatures.failures.frames import bare_symbol, native_frame
from signatures.failures.messages import MAX_LINE_GAP
from signatures.failures.sighting import FailureForm, Sighting
from signatures.rules import any_of, read_rules
from signatures.text.line import Line

_MAX_STRAY_LINES = 2

_FRAMES = [re.compile(rule) for rule in read_rules("native_frames")]
# Most lines are no frame, which one expression tells faster than many.
_ANY_FRAME = any_of(re.sub(r"\(\?P<\w+>", "(?:", pattern.pattern) for pattern in _FRAMES)
# The place of the frame above: gdb wraps long frames, and Rust always puts it on a line of its own.
_PLACE = re.compile(r"(?:at|from) (?P<file>\S{1,500}?)(?::(?P<line>\d{1,9}))?(?::\d{1,4})?")
_ELISION = re.compile(r"\.\.\. \d{1,9} (?:more|common frames)|--- End of |<omitting python frames>|at ")


def read_native_stacks(lines: Sequence[Line]) -> Iterator[Sighting]:
    """Yield native stacks. Their error lines are read separately and paired later."""
    stack = None
    for line in lines:
        if not line.text:
            continue
        if stack and stack.add(line):
            continue
        frame = _match_frame(line.text)
        if stack and (frame or stack.is_ended_by(line)):
            yield stack.finish()
            stack = None
        if frame:
            stack = _Stack(line)
    if stack:
        yield stack.finish()


def _match_frame(text: str) -> re.Match[str] | None:
    if not _ANY_FRAME.match(text):
        return None
    return next(filter(None, (pattern.match(text) for pattern in _FRAMES)), None)


class _Stack:
    def __init__(self, line: Line) -> None:
        self.sighting = Sighting(FailureForm.STACK_ONLY, line.number, line.number)
        self.indexes: list[int] = []
        self.stray_lines = 0
        self.add(line)

    def add(self, line: Line) -> bool:
        frames = self.sighting.frames
        if line.number - self.sighting.last > MAX_LINE_GAP:
            return False
        if self.indexes and (place := _PLACE.fullmatch(line.text)):
            frames[-1] = native_frame(place["file"], place["line"], frames[-1].function)
        elif match := _match_frame(line.text):
            parts = match.groupdict()
            if parts.get("index") and not self._continues_at(int(parts["index"])):
                return False
            frames.append(native_frame(parts.get("file"), parts.get("line"), _function_name(parts.get("function"))))
        elif not _ELISION.match(line.text):
            return False
        self.sighting.stack_lines.append(line.number)
        self.sighting.last, self.stray_lines = line.number, 0
        return True

    def _continues_at(self, index: int) -> bool:
        """Record a frame number. False if the numbering restarts, which means another thread or process."""
        if self.indexes and index == self.indexes[0]:
            return False
        self.indexes.append(index)
        return True

    def is_ended_by(self, line: Line) -> bool:
        """Whether this non-frame line ends the stack. Only a numbered stack can continue past one."""
        self.stray_lines += 1
        return not self.indexes or self.stray_lines > _MAX_STRAY_LINES or line.text.startswith("Thread ")

    def finish(self) -> Sighting:
        counts_down = len(self.indexes) > 1 and self.indexes[0] > self.indexes[-1]
        if not counts_down:
            self.sighting.frames.reverse()
        return self.sighting


def _function_name(printed: str | None) -> str | None:
    if not printed or printed.startswith(("<unknown", "(unknown")):
        return None
    is_dotted = "::" not in printed and " " not in printed and "(" not in printed
    return printed if is_dotted and printed != "??" else bare_symbol(printed)
