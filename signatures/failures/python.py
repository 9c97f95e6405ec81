"""Read the interpreter's own tracebacks, and those of loguru and TVM, which extend them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from signatures.facts import Frame
from signatures.failures.frames import bare_symbol, make_frame, native_frame
from signatures.failures.messages import CHAIN_LINK, HEADER, read_error_line, read_message
from signatures.failures.sighting import FailureForm, Sighting
from signatures.rules import WORDS
from signatures.text.line import Line

# How many lines of other output may interrupt a traceback before it counts as cut off.
_MAX_STRAY_LINES = 4

_FRAME = re.compile(
    r"""File ["']?(?P<path>[^"']{0,500})["']?, line (?P<line>\d{1,9}+)(?! in )(?:,? in\b ?(?P<function>.*))?"""
)
_FUNCTION = re.compile(r"[\w<>.]*")
_DECORATION = re.compile(r"[\s~^]*$|[│└├]|\.\.\.|…|\[Previous line repeated")
_TRAILING_CARETS = re.compile(r"\s[~^]{3,}+$")
# Output of another writer, alone on the line or run into it.
_NOT_SOURCE = re.compile(
    r"(?:INFO|WARNING|ERROR)\b|\(Current frame\)|[^\"']{0,300}\w(?:Error|Warning): "
    r"|.{0,300}(?:\d%\||NCCL (?:INFO|WARN)| pid=\d{1,8}\) | \d\d:\d\d:\d\d[ \[]|\[rank\d)"
)
_NUMBERED_FRAME = re.compile(r"\d{1,3}: (?P<function>\S.*)|\[bt\] \(\d{1,3}\)")
_FRAME_PLACE = re.compile(r"at (?P<path>\S{1,500}):(?P<line>\d{1,9})")


def read_tracebacks(lines: Sequence[Line]) -> Iterator[Sighting]:
    index = 0
    while index < len(lines):
        if _match_frame(lines[index]):
            reader = _TracebackReader(lines, index)
            yield reader.read()
            index = reader.index
        else:
            index += 1


def _match_frame(line: Line) -> re.Match[str] | None:
    return _FRAME.search(line.text) if ", line " in line.text else None


class _TracebackReader:
    """Reads one traceback, from its first frame: the header is often missing."""

    def __init__(self, lines: Sequence[Line], index: int) -> None:
        self.lines, self.index = lines, index
        self.frame_line = lines[index]
        self.sighting = Sighting(FailureForm.STACK_ONLY, self.frame_line.number, self.frame_line.number)
        self.stray_lines = 0
        self.has_indentation = False

    def read(self) -> Sighting:
        above = self.lines[max(self.index - 3, 0) : self.index]
        self.sighting.has_header = any(HEADER in line.text for line in above)
        while self.index < len(self.lines) and self._read_line(self.lines[self.index]):
            pass
        if not self.has_indentation:
            self.sighting.frames = _with_dunders_restored(self.sighting.frames)
        return self.sighting

    def _read_line(self, line: Line) -> bool:
        """Consume the line if it belongs to the traceback. Returns whether the traceback may continue."""
        if frame := _match_frame(line):
            self._read_frame(line, frame)
            return True
        if line.block != self.frame_line.block or CHAIN_LINK.match(line.text):
            return False
        is_deeper = line.indent > self.frame_line.indent
        if error := read_error_line(line.text, is_expected=not self.stray_lines and not is_deeper):
            self._read_error(*error)
            return False
        if HEADER in line.text:
            return False
        if is_deeper or _DECORATION.match(line.text):
            self._take(line)
        else:
            self.stray_lines += 1
            self.index += 1
        return self.stray_lines <= _MAX_STRAY_LINES

    def _take(self, line: Line) -> None:
        self.sighting.stack_lines.append(line.number)
        self.index += 1
        if line.text:
            self.sighting.last = line.number

    def _read_frame(self, line: Line, match: re.Match[str]) -> None:
        previous = self.lines[self.index - 1] if self.sighting.frames else None
        self.frame_line, self.stray_lines = line, 0
        self._take(line)
        source = self._read_source() if not match["path"].startswith("<") else None
        if previous and source and self._is_contested(previous):
            source = None
        function = match["function"]
        if function and "::" not in function:
            function = next(_FUNCTION.finditer(function))[0]
        self.sighting.frames.append(make_frame(match["path"], match["line"], function, source))

    def _read_source(self) -> str | None:
        if self.index + 1 < len(self.lines) and not self.lines[self.index].text:
            self._take(self.lines[self.index])  # Some pastes have a blank after every line.
        if self.index >= len(self.lines) or not self._is_source(line := self.lines[self.index]):
            return None
        self._take(line)
        self.has_indentation |= line.indent > self.frame_line.indent
        source = _TRAILING_CARETS.sub("", line.text).rstrip()
        return None if source.startswith("^") else source

    def _is_source(self, line: Line) -> bool:
        frame = self.frame_line
        if line.block != frame.block or line.indent < frame.indent or line.is_logged != frame.is_logged:
            return False
        if _DECORATION.match(line.text) or _NOT_SOURCE.match(line.text) or _match_frame(line) or HEADER in line.text:
            return False
        error = read_error_line(line.text, is_expected=line.indent == frame.indent)
        return not error and not CHAIN_LINK.match(line.text)

    def _is_contested(self, previous: Line) -> bool:
        """Whether two frames precede two source lines, as when processes interleave, so the source is ambiguous."""
        other = _match_frame(previous)
        if not other or other["path"].startswith("<") or previous.text == self.frame_line.text:
            return False
        return self.index < len(self.lines) and self._is_source(self.lines[self.index])

    def _read_error(self, name: str, message: str | None) -> None:
        self.sighting.evidence, self.sighting.type = FailureForm.TRACEBACK, name
        if message and message.startswith(HEADER) and self._read_native_part():
            line = self.lines[self.index]
            _, message = read_error_line(line.text) or (name, line.text)
        self.index = read_message(self.sighting, message, self.lines, self.index)

    def _read_native_part(self) -> bool:
        """Read the C++ frames that TVM prints between an exception's type and its message, if there are any."""
        frames: list[Frame] = []
        end = self.index + 1
        while end < len(self.lines) - 1 and _read_native_line(self.lines[end], frames):
            end += 1
        if not frames:
            return False
        if all(frame.language == "python" for frame in self.sighting.frames):
            self.sighting.frames += frames
        self.sighting.stack_lines += [line.number for line in self.lines[self.index : end]]
        self.index = end
        return True


def _read_native_line(line: Line, frames: list[Frame]) -> bool:
    if numbered := _NUMBERED_FRAME.match(line.text):
        frames.append(native_frame(None, None, bare_symbol(numbered["function"] or "")))
    elif frames and (place := _FRAME_PLACE.match(line.text)):
        frames[-1] = native_frame(place["path"], place["line"], frames[-1].function)
    elif thrower := _match_frame(line):
        frame = make_frame(thrower["path"], thrower["line"], None)
        if frame.language == "python":
            return False
        if not frames or frames[-1].path != frame.path:
            frames.append(frame)
    else:
        return not line.text
    return True


def _with_dunders_restored(frames: list[Frame]) -> list[Frame]:
    """Restore the underscores of `__init__` and the like in frames copied from rendered Markdown."""
    if not any(frame.source for frame in frames):
        return frames
    if any("__" in frame.path or (frame.function or "").startswith(("__", "<")) for frame in frames):
        return frames
    restored = []
    for frame in frames:
        path = re.sub(r"/init\.py$", "/__init__.py", frame.path)
        function = f"__{frame.function}__" if WORDS["dunder"].fullmatch(frame.function or "") else frame.function
        restored.append(replace(frame, file=path, path=path, function=function))
    return restored
