"""Splits the digest's own sentences into text, code and references, for each way of showing them."""

import re
from collections.abc import Iterator
from typing import Literal

from bot.behaviours.digest.model import Section
from bot.render.markdown import redacted

Kind = Literal["text", "code", "reference"]
_SPECIAL = re.compile(r"`(?P<code>[^`]+)`|#(?P<reference>\d{1,10})\b")


def pieces(sentence: str) -> Iterator[tuple[Kind, str]]:
    position = 0
    for found in _SPECIAL.finditer(sentence):
        yield "text", sentence[position : found.start()]
        yield ("code", found["code"]) if found["code"] else ("reference", found["reference"])
        position = found.end()
    yield "text", sentence[position:]


def the_rest(section: Section) -> str:
    """The sentence about the issues that have no line."""
    if not section.hidden:
        return ""
    numbers = ", ".join(f"#{number}" for number in section.more)
    if len(section.more) == section.hidden:
        return f"And {section.hidden:,} more: {numbers}." if section.lines else f"From earlier weeks: {numbers}."
    return f"And {section.hidden:,} more{f', among them {numbers}' if numbers else ''}; `fixtrail backlog` lists all."


def limits_note(limits: tuple[str, ...]) -> str:
    return f"On a tracker of this size, fixtrail read only {'; '.join(limits)}." if limits else ""


def one_line(text: str, limit: int = 140) -> str:
    """Other people's text, short, and without secrets or characters that steer a terminal."""
    printable = "".join(character for character in " ".join(text.split()) if character.isprintable())
    line = redacted(printable)
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"
