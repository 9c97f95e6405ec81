"""Mask the parts of an error message that change from one run to the next."""

import re

from signatures.rules import read_pairs

_MAX_LENGTH = 600
_MAX_HEADLINE_LINES = 6

_MASKS = [(re.compile(pattern), replacement) for pattern, replacement in read_pairs("message_masks")]
# The real message is on the next line: "Exception from core.cpp:107:", "1 validation error for Config".
_LEAD_IN = re.compile(r"(?:^|:|validation errors? for \S{1,100})$")


def leads_in(message_line: str) -> bool:
    return bool(_LEAD_IN.search(message_line[-130:]))


def mask_message(message: str) -> str:
    masked = _headline(message)
    for pattern, replacement in _MASKS:
        masked = pattern.sub(replacement, masked)
    return " ".join(masked.split())[:_MAX_LENGTH].rstrip(". ")


def _headline(message: str) -> str:
    """The first line that says something. People cut what follows at any point, so it cannot count."""
    lines = []
    for line in message.split("\n")[:_MAX_HEADLINE_LINES]:
        lines.append(line)
        if not leads_in(line):
            break
    return " ".join(lines)[: _MAX_LENGTH * 3]
