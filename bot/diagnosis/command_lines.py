"""Finds the lines of a comment that are commands: its author's own words, as GitHub shows them."""

import re
import unicodedata
from difflib import SequenceMatcher

import nh3
from markdown_it import MarkdownIt

from index.threads.speech import own_words

PREFIX = "fixtrail"
MAX_LINE_CHARACTERS = 500
_MISSPELT = 0.85
_SLASHED_WORD = re.compile(r"[ \t\u00a0\u3000]*[/／]([a-z-]{6,10})[:：]?(?:\s|$)", re.IGNORECASE)
_MARK = "\ue000"
_INVISIBLE = re.compile(f"[{_MARK}\ufeff\u200b\u2060]")
_MARKDOWN = MarkdownIt("commonmark")
_SPOKEN_TEXT = nh3.Cleaner(
    tags=set(), attributes={}, clean_content_tags={"blockquote", "pre", "code", "script", "style", "textarea"}
)


def command_lines(body: str) -> list[str]:
    """Each once, in order. A line whose `/fixtrail` is slightly misspelt counts, so that it gets a suggestion."""
    body = _INVISIBLE.sub("", body)
    lines = re.split(r"\r\n|\r|\n", body)
    candidates = {position: line.strip() for position, line in enumerate(lines) if _is_addressed_to_us(line)}
    if not candidates:
        return []
    # Rendering settles what is quoted, hidden or code, in Markdown and in HTML alike. Marked lines are found again.
    for position, line in candidates.items():
        lines[position] = lines[position].replace(line, f"{_MARK}{position}{_MARK}{line}", 1)
    shown = set(re.findall(rf"{_MARK}(\d+){_MARK}", _SPOKEN_TEXT.clean(_MARKDOWN.render("\n".join(lines)))))
    above_mail_quote = set(own_words(body).split("\n"))
    spoken = (line for position, line in candidates.items() if str(position) in shown and line in above_mail_quote)
    return list(dict.fromkeys(map(_normalised, spoken)))


def without_commands(body: str) -> str:
    return "\n".join(line for line in body.split("\n") if not _is_addressed_to_us(line))


def _is_addressed_to_us(line: str) -> bool:
    word = _SLASHED_WORD.match(line)
    return word is not None and SequenceMatcher(None, word[1].lower(), PREFIX).ratio() >= _MISSPELT


def _normalised(line: str) -> str:
    """Chinese keyboards type full-width spaces and signs."""
    return " ".join(unicodedata.normalize("NFKC", line[:MAX_LINE_CHARACTERS]).split())
