"""Splits a page of Markdown or reStructuredText into sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from index.code.source import SourceFile
from index.code.trees import GitTree

MAX_LINES = 10_000
"""A longer page is not read."""
_ENDINGS = (".md", ".mdx", ".rst")
# These quote errors too, but not in order to help with them.
_NO_HELP = re.compile(
    r"(?:^|/)(?:\.|tests?/|third_?party/|3rdparty/|vendor/|design/|contributing/|rfcs?/)|change(?:log|s)|release|history|news|template",
    re.IGNORECASE,
)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_HEADING = re.compile(r"#{1,6}\s+(.+)")
_UNDERLINE = re.compile(r"([=\-~^\"*+])\1{2,}\s*")
_FAQ_ENTRY = re.compile(r"[>\s*_-]*Q\d*[:.：]\**\s*(.+)|\s*<summary>(.+)</summary>|\*\*([^*]+[?？])\*\*\s*$")
_MARKUP = re.compile(r"<[^<>]*>|\]\([^()]*\)|[`*\[\]]")


@dataclass(frozen=True, eq=False)
class Section:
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


def sections_of(tree: GitTree) -> Iterator[Section]:
    for path in help_pages(tree):
        if source := tree.read(path):
            yield from _split(source, path)


@lru_cache(maxsize=16_384)
def _is_help(path: str) -> bool:
    return _NO_HELP.search(path) is None


@lru_cache(maxsize=4096)
def _split(source: SourceFile, path: str) -> tuple[Section, ...]:
    lines = source.lines
    if len(lines) > MAX_LINES:
        return ()
    starts = {0: ""} | dict(_headings(lines, path.endswith(".rst")))
    ends = [*list(starts)[1:], len(lines)]
    return tuple(
        Section(path, _MARKUP.sub("", heading).strip(" #"), start + 1, lines[start:end])
        for (start, heading), end in zip(starts.items(), ends, strict=True)
    )


def _headings(lines: tuple[str, ...], is_rst: bool) -> Iterator[tuple[int, str]]:
    """Headings, and the questions of an FAQ that has none."""
    fence = None
    for at, line in enumerate(lines):
        marks = None if is_rst else _FENCE.match(line)
        if fence:
            fence = None if marks and marks[1].startswith(fence) else fence
        elif marks:
            fence = marks[1]
        elif found := _FAQ_ENTRY.match(line) or (None if is_rst else _HEADING.match(line)):
            yield at, next(filter(None, found.groups()))
        elif is_rst and line[:1].strip() and at + 1 < len(lines) and _UNDERLINE.fullmatch(lines[at + 1]):
            yield at, line
