"""Keeps other people's text as text in a comment: it cannot mention, link, embed, or pass for the bot's marker."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

_SECRET = re.compile(
    r"""
      \b(?:gh[pousr]_|github_pat_|glpat-|sk-|xox[abprs]-|pypi-|nvapi-|npm_)[\w.-]{16,}
    | \bhf_[A-Za-z0-9]{30,}
    | \b(?:AKIA|ASIA)[0-9A-Z]{16}\b | \bAIza[\w-]{30,}
    | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
    | -----BEGIN[A-Z ]{0,30}PRIVATE[ ]KEY-----[^-]*
    | (?<=://)[^\s/:@]{0,100}:[^\s/@]{1,300}(?=@)
    | (?P<label>(?i:\b(?:bearer[ ]|basic[ ](?=[A-Za-z]{0,99}[\d=+/]))|
        (?:password|passwd|secret|api[_-]?key|(?:access|auth|hf|github)[_-]token|signature|sig)
        ["']?[ ]?[=:][ ]?["']?))[\w./+=%-]{12,}
    """,
    re.VERBOSE | re.ASCII,
)
_MARKDOWN_PUNCTUATION = re.compile(r"[\\`*_\[\]|~$!]")
# GitHub finds mentions and references after rendering, so a backslash does not stop them; a joiner inside does.
_AUTOLINK_TRIGGER = re.compile(r"@(?=\w)|#(?=\d)|GH-(?=\d)|:(?=//)|www(?=\.)|:(?=\w+:)", re.IGNORECASE)
_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_GREETING = re.compile(r"^(?:(?:hi|hello|hey) )?(?:@[\w-]+[\s,:!.]*)+", re.IGNORECASE)
_WORD_JOINER = "\u2060"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


def redacted(text: str) -> str:
    return _SECRET.sub(lambda match: f"{match['label'] or ''}[redacted]", text)


def code_span(text: str, limit: int = 200) -> str:
    line = _shortened(" ".join(_clean(text).split()), limit)
    fence = _fence_for(line, shortest=1)
    padding = " " if "`" in line else ""
    return f"{fence}{padding}{line}{padding}{fence}" if line else ""


def code_block(text: str, language: str = "") -> str:
    body = _clean(text).strip("\n")
    fence = _fence_for(body, shortest=3)
    return f"{fence}{language}\n{body}\n{fence}"


def plain(text: str, limit: int = 200) -> str:
    """One line that reads as it was written, also inside a link's text or a table's cell."""
    return _as_paragraph(_escaped(_shortened(" ".join(_clean(text).split()), limit)))


def quotation(markdown: str) -> str:
    """A block quote that keeps the words and the code. Links and images are reduced to their text."""
    blocks = []
    for token in _MARKDOWN.parse(_clean(_GREETING.sub("", markdown))):
        if token.type == "inline":
            blocks.append(_as_paragraph("".join(map(_inline, token.children or ())).strip()))
        elif token.type in ("fence", "code_block"):
            blocks.append(code_block(token.content))
    return "\n".join(f"> {line}".rstrip() for line in "\n\n".join(filter(None, blocks)).splitlines())


def _inline(token: Token) -> str:
    if token.type == "code_inline":
        return code_span(token.content, len(token.content))
    return " " if token.type.endswith("break") else _escaped(" ".join(_clean(token.content).split("\n")))


def _escaped(line: str) -> str:
    line = _AUTOLINK_TRIGGER.sub(lambda trigger: trigger[0] + _WORD_JOINER, line)
    line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKDOWN_PUNCTUATION.sub(r"\\\g<0>", line)


def _as_paragraph(line: str) -> str:
    """Keeps the start of a line from making it a heading or a list."""
    return re.sub(r"^(\d*)([#+=.)-])", r"\1\\\2", line) if re.match(r"[#+=-]|\d+[.)] ", line) else line


def _clean(text: str) -> str:
    # The marker is looked for in the raw body, where a code fence does not hide it.
    return redacted(_CONTROL.sub("", text)).replace("<!--", f"<{_WORD_JOINER}!--")


def _shortened(line: str, limit: int) -> str:
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def _fence_for(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall(r"`+", text))])
