"""Splits a page of Markdown or reStructuredText into sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from markdown_it import MarkdownIt

from index.code.trees import GitTree
from index.syntax import SourceFile

MAX_LINES = 10_000
"""A longer page is not read."""
_ENDINGS = (".md", ".mdx", ".rst")
# These quote errors too, but not in order to help with them.
_NO_HELP = re.compile(
    r"(?:^|/)(?:\.|tests?/|third_?party/|3rdparty/|vendor/|design/|contributing/|rfcs?/)|change(?:log|s)|release|history|news|template",
    re.IGNORECASE,
)
_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "html_block"])
_UNDERLINE = re.compile(r"([=\-~^\"*+])\1{2,}\s*")
_FAQ_ENTRY = re.compile(r"[>\s*_-]*Q\d*[:.：]\**\s*(.+)|\s*<summary>(.+)</summary>|\*\*([^*]+[?？])\*\*\s*$")
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|[`*\[\]]")


@dataclass(frozen=True, eq=False)
class DocSection:
    path: str
    heading: str
    """Plain text. Empty before the page's first heading."""
    line: int
    lines: tuple[str, ...]
    """From the heading on."""

    @cached_property
    def text(self) -> str:
        """In lower case."""
        return "\n".join([*self.lines, ""]).lower()

    @property
    def span(self) -> tuple[int, int]:
        """The first and the last line that has text."""
        filled = [at for at, line in enumerate(self.lines) if line.strip()]
        return self.line, self.line + (filled[-1] if filled else 0)


def help_pages(tree: GitTree) -> list[str]:
    """The paths of the repository's docs and READMEs."""
    return sorted(path for path in tree.history.paths if path.endswith(_ENDINGS) and _is_help(path) and tree.key(path))


def sections_of(tree: GitTree) -> Iterator[DocSection]:
    for path in help_pages(tree):
        if source := tree.read(path):
            yield from _split(source, path)


@lru_cache(maxsize=16_384)
def _is_help(path: str) -> bool:
    return _NO_HELP.search(path) is None


@lru_cache(maxsize=4096)
def _split(source: SourceFile, path: str) -> tuple[DocSection, ...]:
    lines = source.lines
    if len(lines) > MAX_LINES:
        return ()
    starts = {0: ""} | dict(_rst_headings(lines) if path.endswith(".rst") else _markdown_headings(lines))
    ends = [*list(starts)[1:], len(lines)]
    return tuple(
        DocSection(path, _MARKUP.sub("", heading).strip(" #"), start + 1, lines[start:end])
        for (start, heading), end in zip(starts.items(), ends, strict=True)
    )


def _markdown_headings(lines: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    """Headings, and the questions of an FAQ that has none."""
    tokens = _MARKDOWN.parse("\n".join(lines))
    for opening, token in pairwise(tokens):
        if token.type == "inline" and token.map:
            if opening.type == "heading_open":
                yield token.map[0], token.content
            else:
                yield from _questions(lines, *token.map)


def _rst_headings(lines: tuple[str, ...]) -> Iterator[tuple[int, str]]:
    for at, (line, below) in enumerate(pairwise(lines)):
        if line[:1].strip() and _UNDERLINE.fullmatch(below):
            yield at, line
        else:
            yield from _questions(lines, at, at + 1)


def _questions(lines: tuple[str, ...], start: int, end: int) -> Iterator[tuple[int, str]]:
    for at in range(start, end):
        if found := _FAQ_ENTRY.match(lines[at]):
            yield at, next(filter(None, found.groups()))
