"""Shows a comment's Markdown much as GitHub would, with nothing in it that runs or loads."""

import re
from collections.abc import Sequence

import nh3
from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.token import Token
from markupsafe import Markup

_TAGS = {
    *("p", "br", "hr", "blockquote", "pre", "ul", "ol", "li", "details", "summary"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"),
    *("a", "code", "em", "strong", "b", "i", "s", "sub", "sup"),
}
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes={"a": {"href"}, "ol": {"start"}},
    url_schemes={"http", "https"},
    link_rel="noopener noreferrer",
)
_LINKABLE = re.compile(
    r"(?P<address>\bhttps?://[^\s<>\"]*[^\s<>\"'.,:;!?)\]])|(?<![\w/&])#(?P<number>\d{1,10})\b", re.A
)
_HTML_IMAGE = re.compile(r"""<img\b[^<>]{0,500}?\bsrc=["']?([^\s"'<>]+)[^<>]{0,500}>""", re.IGNORECASE)


def markdown_to_html(text: str, repository_url: str | None = None) -> Markup:
    """Images become links to them. With a repository's address, `#12` links to its issue."""
    html = _MARKDOWN.render(text, {"repository_url": repository_url})
    return Markup(_CLEANER.clean(_HTML_IMAGE.sub(r'<a href="\1">[image]</a>', html)))


def _text(_: object, tokens: Sequence[Token], at: int, _options: object, environment: dict[str, str | None]) -> str:
    text, url = tokens[at].content, environment["repository_url"]
    found = list(_LINKABLE.finditer(text))
    if found and next((token.type for token in reversed(tokens[:at]) if token.tag == "a"), "") == "link_open":
        return escapeHtml(text)
    parts, position = [], 0
    for each in found:
        if target := each["address"] or (url and f"{url}/issues/{each['number']}"):
            parts += [escapeHtml(text[position : each.start()]), _link(target, each[0])]
            position = each.end()
    return "".join([*parts, escapeHtml(text[position:])])


def _image(_: object, tokens: Sequence[Token], at: int, _options: object, _environment: object) -> str:
    name = tokens[at].content.strip()
    return _link(str(tokens[at].attrs["src"]), "[image]" if name.lower() in ("", "image") else f"[image: {name}]")


def _link(target: str, words: str) -> str:
    return f'<a href="{escapeHtml(target)}">{escapeHtml(words)}</a>'


_MARKDOWN.add_render_rule("text", _text)
_MARKDOWN.add_render_rule("image", _image)
