"""The frames that can date a traceback, and whether one fits a version of its file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from index.code.source import Source
from signatures.facts import Failure, Frame

MAX_FRAMES = 200

_SHORTEST_PART = 16
"""A line that was cut off or run into a log line still counts, if this much of it is there."""


@dataclass(frozen=True, slots=True)
class Clue:
    """A frame in one of the package's own modules."""

    module: str
    line: int
    function: str | None
    text: str | None
    """Without whitespace, which pasting mangles."""

    def fits(self, source: Source) -> bool:
        if self.text is None:
            return self.fits_place(source)
        if not self.fits_text(source) or not _is_code(source.line(self.line)):
            return False
        # Compilers and decorators give code names that its file does not have.
        return self.fits_place(source) or not source.defines(self.function or "")

    def fits_text(self, source: Source) -> bool:
        """Python reads this from the file on disk, at the moment that it prints the traceback."""
        if self.text is None:
            return True
        shorter, longer = sorted((self.text, _squeeze(source.line(self.line))), key=len)
        return shorter == longer or (len(shorter) >= _SHORTEST_PART and longer.startswith(shorter))

    def fits_place(self, source: Source) -> bool:
        """The line number and the function come from the code that the process loaded when it started."""
        line = source.line(self.line)
        if not _is_code(line):
            return False
        return self.function is None or line.startswith("@") or source.is_inside(self.line, self.function)


def python_frames(failures: Iterable[Failure]) -> list[Frame]:
    return [frame for failure in failures for frame in failure.frames if frame.language == "python" and frame.line]


def clues_from(located: Iterable[tuple[Frame, str]]) -> list[Clue]:
    """One clue for each line of each module. Where several processes printed it, the commonest reading wins."""
    readings: dict[tuple[str, int], Counter[Clue]] = {}
    for frame, module in located:
        clue = Clue(module, frame.line or 0, _function(frame), _text(frame))
        readings.setdefault((module, clue.line), Counter())[clue] += 1
    clues = [max(seen, key=lambda clue: (clue.text is not None, seen[clue])) for seen in readings.values()]
    return clues[:MAX_FRAMES]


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
