"""Strip log prefixes, known and unknown, and use them to identify the writer of each line."""

import re
from collections import Counter
from itertools import pairwise

from signatures.rules import read_pattern
from signatures.text.line import Line

_MAX_LAYERS = 10
_MAX_LEARNED_PREFIXES = 4
_MIN_LINES_TO_LEARN = 3

_PREFIX = re.compile(rf"[ \t`]{{0,12}}+(?:{read_pattern('log_prefixes').pattern}) ?")
# A word, glog's E0412, [E:..., or a letter on its own. In Android's logs, DEBUG is the tag of the crash reporter.
_LEVEL = re.compile(
    r"\b(?:(DEBUG(?!.{0,200} [EFA] )|INFO|WARN|ERROR|CRITICAL|FATAL)|([IWEF])\d{3,8} )"
    r"|\[([VIWE])[ :\]]|(?<!\S)([VDIWEFA])[ /](?!System\.err)"
)
_FRAME_START = re.compile(
    r'File "[^"]{1,500}", line \d|(?<!\S)(?:-{2,9}> \d|(?:frame )?#\d{1,3}:? {1,2}0x|frame #\d|│ ❱)'
)
_WORD_START = re.compile(r"(?<!\S)[(\[\dA-Z]")
_HEADER = "Traceback (most recent call last)"


def strip_prefixes(lines: list[Line]) -> None:
    for line in lines:
        _strip_known(line, line.raw)
    for shape in _unknown_shapes(lines):
        _strip_unknown(lines, re.compile(shape))
    _move_headers_to_their_frames(lines)


def prefix_shape(prefix: str) -> str:
    """An expression for this prefix with other numbers and padding."""
    parts = re.findall(r"\d+|\s+|[^\d\s]+", prefix)
    return "".join(r"\d{1,20}+" if p.isdigit() else r"\s{1,20}+" if p.isspace() else re.escape(p) for p in parts)


def starts_with_prefix(text: str, position: int = 0) -> bool:
    """Whether a known prefix starts here. It must contain a digit, so that code and words never match."""
    layer = _PREFIX.match(text, position)
    return bool(layer and any(character.isdigit() for character in layer[0]))


def split_at_prefixes(text: str) -> list[str]:
    """Break before each stack of known prefixes."""
    starts, end = [0], 0
    for word in _WORD_START.finditer(text):
        if word.start() >= end and starts_with_prefix(text, word.start()):
            starts.append(word.start())
            end = _layers(text, word.start())[-1].end()
    return [text[start:stop] for start, stop in pairwise([*starts, len(text)]) if start < stop]


def _layers(text: str, position: int = 0) -> list[re.Match[str]]:
    layers: list[re.Match[str]] = []
    while len(layers) < _MAX_LAYERS and (layer := _PREFIX.match(text, position)):
        layers.append(layer)
        position = layer.end()
    return layers


def _strip_known(line: Line, text: str) -> None:
    position = 0
    for layer in _layers(text):
        position = layer.end()
        if layer.lastindex:
            line.stream += layer[layer.lastindex] + " "
    if position:
        line.prefix += text[:position]
        if not line.level and (level := _LEVEL.search(line.prefix)):
            line.level = level[level.lastindex or 0][0].replace("A", "F")
            line.stream += line.level
    line.set_text(text[position:])


def _lead_of_frame(line: Line) -> str:
    """The text before a frame on this line, up to the first known prefix."""
    text = line.text
    frame = _FRAME_START.search(text) if 'File "' in text or "->" in text or "#" in text or "❱" in text else None
    return split_at_prefixes(text[: frame.start()])[0].rstrip() if frame and 0 < frame.start() < 200 else ""


def _unknown_shapes(lines: list[Line]) -> list[str]:
    """Patterns for the commonest texts that precede frames, which may be unknown prefixes."""
    shapes = Counter(prefix_shape(lead) for line in lines if (lead := _lead_of_frame(line)))
    return [shape for shape, _ in shapes.most_common(_MAX_LEARNED_PREFIXES)]


def _strip_unknown(lines: list[Line], shape: re.Pattern[str]) -> None:
    matches = [(line, match[0]) for line in lines if (match := shape.match(line.text))]
    if len(matches) < _MIN_LINES_TO_LEARN:
        return
    # Its numbers name writers, rather than times, if each prefix before a frame also stands before a header.
    of_headers = {prefix for line, prefix in matches if _HEADER in line.text}
    names_writers = all(prefix in of_headers for line, prefix in matches if _lead_of_frame(line))
    for line, prefix in matches:
        rest = line.text[len(prefix) :].removeprefix(" ")
        if prefix in ("│", "|"):
            rest = rest.removesuffix(prefix)
        line.prefix += prefix + " "
        line.stream += prefix if names_writers else shape.pattern
        _strip_known(line, rest)


def _move_headers_to_their_frames(lines: list[Line]) -> None:
    """Put a header in the stream of its frames. Most loggers prefix only the first line of a message."""
    with_frames = {line.stream for line in lines if line.text.startswith("File ")}
    for line, following in pairwise(lines):
        if line.stream not in with_frames and _HEADER in line.text:
            line.stream = following.stream
