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


_REFERENCE = re.compile(r"(?<![\w/&])#(\d{1,10})\b")


def markdown_to_html(text: str, repository_url: str | None = None) -> Markup:
    """With a repository's address, `#12` links to its issue."""
    return Markup(_CLEANER.clean(_MARKDOWN.render(text, {"repository_url": repository_url})))


def _text(_: object, tokens: Sequence[Token], at: int, _options: object, environment: dict[str, str | None]) -> str:
    text, url = escapeHtml(tokens[at].content), environment["repository_url"]
    last_link_tag = (token.type for token in reversed(tokens[:at]) if token.tag == "a")
    if not url or not _REFERENCE.search(text) or next(last_link_tag, "") == "link_open":
        return text
    return _REFERENCE.sub(lambda found: f'<a href="{escapeHtml(url)}/issues/{found[1]}">{found[0]}</a>', text)


_MARKDOWN.add_render_rule("text", _text)
