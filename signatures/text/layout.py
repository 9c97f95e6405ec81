"""Undo a log viewer's line wrapping and newest-first order."""

import re
from itertools import groupby

from signatures.text.line import Line

_HEADER = "Traceback (most recent call last):"
_TIME = re.compile(r"(?:\d\d-\d\d[ T])?\d\d:\d\d:\d\d[.,\d]*")
_WHOLE_FRAME = re.compile(r'File "[^"]{1,500}", line \d{1,9}(?:,? in \S.*)?')


def rejoin_wrapped_frames(lines: list[Line]) -> list[Line]:
    """Join the halves of frames that a narrow terminal or a mail program broke."""
    joined: list[Line] = []
    for line in lines:
        if joined and joined[-1].text.startswith('File "') and (whole := _completed_frame(joined[-1].text, line)):
            joined[-1].text = whole
        else:
            joined.append(line)
    return joined


def restore_order(lines: list[Line]) -> list[Line]:
    """Reverse the logs that were listed newest first."""
    ordered: list[Line] = []
    for _, group in groupby(lines, key=lambda line: (line.block, line.is_logged)):
        run = list(group)
        ordered += reversed(run) if _runs_backwards(run) else run
    return ordered


def _runs_backwards(run: list[Line]) -> bool:
    """Whether the traceback's header comes after its frames and has an earlier timestamp."""
    landmarks = [line for line in run if line.text.startswith('File "') or _HEADER in line.text]
    if len(landmarks) < 2 or _HEADER in landmarks[0].text or _HEADER not in landmarks[-1].text:
        return False
    first, last = _TIME.search(landmarks[0].prefix), _TIME.search(landmarks[-1].prefix)
    return bool(first and last and first[0] > last[0])


def _completed_frame(start: str, line: Line) -> str | None:
    if not line.text or line.indent > 1 or line.text.startswith("File ") or len(start) > 600:
        return None
    if start.endswith(", in"):
        is_name = re.fullmatch(r"<\w+>|\w+", line.text) and not line.text.endswith("Error")
        return f"{start} {line.text}" if is_name else None
    if _WHOLE_FRAME.fullmatch(start) and not re.match(r"\d*, in ", line.text):
        return None
    candidates = (start + line.text, f"{start} {line.text}")
    return next((whole for whole in candidates if _WHOLE_FRAME.fullmatch(whole)), None)
