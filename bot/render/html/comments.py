"""Shows a comment's Markdown much as GitHub would, with nothing in it that runs or loads."""

import nh3
from markdown_it import MarkdownIt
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


def markdown_to_html(text: str) -> Markup:
    return Markup(_CLEANER.clean(_MARKDOWN.render(text)))
