"""Turns every kind of line ending into a line feed."""

import re

_LINE_END = re.compile("\r*+\n|\r++|[\x85\u2028\u2029]")


def unify_line_ends(text: str) -> str:
    if "\r\r" in text:
        return _LINE_END.sub(_line_feeds, text)
    for line_end in ("\r\n", "\r", "\x85", "\u2028", "\u2029"):  # Many times faster than the expression.
        text = text.replace(line_end, "\n")
    return text


def _line_feeds(line_end: re.Match[str]) -> str:
    # Returns before a line feed come from converting a file twice. On their own, each ends a line.
    return "\n" if line_end[0].endswith("\n") else "\n" * len(line_end[0])
