"""Mask the parts of an error message that change from one run to the next."""

import re

from signatures.rules import read_pairs, read_pattern

_MAX_LENGTH = 600
_MAX_HEADLINE_LINES = 6

BARE_MESSAGE = read_pattern("bare_messages")

_MASKS = [(re.compile(pattern), replacement) for pattern, replacement in read_pairs("message_masks")]
# The real message is on the next line: "Exception from core.cpp:107:", "1 validation error for Config".
_LEAD_IN = re.compile(r"(?:^|:|validation errors? for \S{1,100})$")

# Assertion macros print the function after the place: its signature, its full name, or the name's last part.
_TEMPLATE = r"<(?:[^<>]++|<(?:[^<>]++|<[^<>]*+>)*+>)*+>"
_PARAMETERS = r"\((?:[^()]++|\([^()]*+\))*+\)"
_SCOPE = rf"(?:\w++(?:{_TEMPLATE})?+::)"
_RETURN_TYPE = rf"(?:(?:static|virtual|const|unsigned|long) )*+{_SCOPE}*+\w++(?:{_TEMPLATE})?+[ *&]++"
_FUNCTION_AFTER_PLACE = re.compile(
    r"(?P<place>\.(?:cc|cpp|cuh?|h|hpp):\d{1,9} )"
    rf"(?:{_RETURN_TYPE}(?={_SCOPE}++[\w~]++\())?{_SCOPE}++(?P<name>[\w~]++)"
    rf"(?:{_PARAMETERS}(?: const\b)?(?:::{_TEMPLATE})?(?: \[with [^\]]*+\])?)?"
)


def leads_in(message_line: str) -> bool:
    return bool(_LEAD_IN.search(message_line[-130:]))


def mask_message(message: str) -> str:
    masked = _FUNCTION_AFTER_PLACE.sub(r"\g<place>\g<name>", _headline(message))
    for pattern, replacement in _MASKS:
        masked = pattern.sub(replacement, masked)
    return " ".join(masked.split())[:_MAX_LENGTH].rstrip(". ")


def _headline(message: str) -> str:
    """The message up to its first line of content. The rest is ignored, since people truncate it anywhere."""
    lines = []
    for line in message.split("\n")[:_MAX_HEADLINE_LINES]:
        lines.append(line)
        if not leads_in(line):
            break
    return " ".join(lines)[: _MAX_LENGTH * 3]
