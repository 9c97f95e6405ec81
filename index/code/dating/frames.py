"""The frames that can date a traceback, and whether one fits a version of its file."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from index.code.layout import Layout
from index.syntax import SourceFile
from signatures.facts import Failure, Frame

MAX_FRAMES = 200

_SHORTEST_PART = 16
"""A line that was cut off or run into a log line still counts, if this much of it is there."""
_ENTERS_A_FUNCTION = re.compile(r"[(@]|await|yield|import|^(?:async)?(?:for|with)")


@dataclass(frozen=True, slots=True)
class Clue:
    """A frame in one of the project's own files."""

    module: str
    """The file as a wheel and a traceback name it."""
    paths: tuple[str, ...]
    """The file in the repository. There are several where it has moved."""
    line: int
    function: str | None
    text: str | None
    """Without whitespace, which pasting mangles."""
    callee: str | None
    """The function of the next frame in."""
    folder: str
    """Where its import root lay, such as `/usr/lib/python3/dist-packages/acme`."""

    @property
    def names_callee(self) -> bool:
        return bool(self.callee and self.text and self.callee in self.text)

    @property
    def may_be_a_call(self) -> bool:
        """False for text such as `request,` or `)`, from which no function is entered."""
        return self.text is None or bool(_ENTERS_A_FUNCTION.search(self.text)) or (self.callee or "").startswith("__")

    def fits(self, source: SourceFile) -> bool:
        if self.text is None:
            return self.fits_place(source)
        if not self.fits_text(source) or not _is_code(source.line(self.line)):
            return False
        # Compilers and decorators give code names that its file does not have.
        return self.fits_place(source) or not source.defines(self.function or "")

    def fits_text(self, source: SourceFile) -> bool:
        """Whether the file has the frame's text at its line. Python prints that text from the file on disk."""
        if self.text is None:
            return True
        shorter, longer = sorted((self.text, _squeeze(source.line(self.line))), key=len)
        return shorter == longer or (len(shorter) >= _SHORTEST_PART and longer.startswith(shorter))

    def fits_place(self, source: SourceFile) -> bool:
        """The line number and the function come from the code that the process loaded when it started."""
        line = source.line(self.line)
        if not _is_code(line):
            return False
        return self.function is None or line.startswith("@") or source.is_inside(self.line, self.function)

    def fits_call(self, source: SourceFile) -> bool:
        """Whether the line calls the next frame's function by its name."""
        return bool(self.callee and self.callee in source.line(self.line)) and self.fits_place(source)


def find_clues(failures: Iterable[Failure], layout: Layout) -> list[Clue]:
    """One clue for each line of each module. Where several processes printed it, the commonest reading wins."""
    readings: dict[tuple[str, int], Counter[Clue]] = {}
    for failure in failures:
        for frame, following in zip_longest(failure.frames, failure.frames[1:]):
            module = layout.find_module(frame) if frame.language == "python" else None
            if module and frame.line:
                callee = _function(following) if following else None
                folder = frame.path.removesuffix(module) + module.partition("/")[0] if frame.path != module else ""
                clue = Clue(
                    module, tuple(layout.paths_of(module)), frame.line, _function(frame), _text(frame), callee, folder
                )
                readings.setdefault((module, frame.line), Counter())[clue] += 1
    clues = [max(seen, key=lambda clue: (clue.text is not None, seen[clue])) for seen in readings.values()]
    return clues[:MAX_FRAMES]


def script_clue(frame: Frame, path: str) -> Clue | None:
    """The clue of a frame outside the package. None without its line and text."""
    text = _text(frame)
    return Clue(path, (path,), frame.line, _function(frame), text, None, "") if frame.line and text else None


def _function(frame: Frame) -> str | None:
    """None for `<module>`, `<lambda>` and the like, which have no `def` to look for."""
    name = (frame.function or "").partition("(")[0].rpartition(".")[2]
    return name if name.isidentifier() else None


def _text(frame: Frame) -> str | None:
    text = _squeeze(frame.source or "")
    return (text.removesuffix("...").removesuffix("…") if len(text) > _SHORTEST_PART else text) or None


def _squeeze(text: str) -> str:
    return "".join(text.split())


def _is_code(line: str) -> bool:
    return bool(line) and not line.startswith("#")
