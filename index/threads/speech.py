"""What a person says in their own words: a comment without its quotes, code and mail footers."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt

# Enough for any comment that GitHub accepts; what follows in an imported text is a pasted log.
MAX_CHARACTERS = 65_536
_BLOCKS = MarkdownIt("commonmark").disable(["inline", "html_block", "code"])
_MAIL_QUOTE = re.compile(r"^(?:On .{5,200}wrote:|-+ ?(?:Original|原始邮件).*|(?:From|发件人)[:：] .*)$", re.MULTILINE)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_QUOTED_LINE = re.compile(r"^ {0,3}> .*$", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？；])|\n")


@lru_cache(maxsize=2048)
def own_words(markdown: str) -> str:
    text = _written(markdown)
    lines = text.split("\n")
    if "```" in text or "~~~" in text:
        for token in _BLOCKS.parse(text):
            if token.type == "fence" and token.map:
                start, end = token.map
                lines[start:end] = [""] * (end - start)
    # Markdown counts the line after a quote as quoted too, but people write their answers there.
    return "\n".join(line.strip() for line in lines if line.strip() and not line.lstrip().startswith(">"))


def sentences(markdown: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(own_words(markdown)) if sentence]


def passages(markdown: str) -> list[str]:
    """The paragraphs and fenced blocks that the person wrote, each as Markdown."""
    blocks = (token for token in _BLOCKS.parse(without_quotes(markdown)) if token.type in ("inline", "fence"))
    return [f"{b.markup}\n{b.content.rstrip()}\n{b.markup}" if b.type == "fence" else b.content for b in blocks]


def without_quotes(markdown: str) -> str:
    return _QUOTED_LINE.sub("", _written(markdown))


def _written(markdown: str) -> str:
    """Without HTML comments and the mail that it replies to."""
    text = _HIDDEN.sub("", markdown[:MAX_CHARACTERS].replace("\r\n", "\n").replace("\r", "\n"))
    mail = _MAIL_QUOTE.search(text)
    return text[: mail.start()] if mail else text
