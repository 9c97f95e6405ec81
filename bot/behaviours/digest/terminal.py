"""The digest for a terminal, or for a pipe."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from bot.behaviours.digest.model import Digest, Line
from bot.behaviours.digest.words import limits_note, one_line, pieces, the_rest


def terminal_lines(digest: Digest, *, has_links: bool) -> Iterator[RenderableType]:
    """Where a number cannot be clicked, the address is written out."""
    yield Text(f"{digest.repository.name}, {digest.week}", "bold")
    yield Text(digest.summary)
    for section in digest.sections:
        yield Text(f"\n{section.title}", "bold")
        if section.note:
            yield _indented(_words(digest, section.note), 2)
        for line in section.lines:
            yield from _line(digest, line, has_links)
        if section.hidden:
            yield _indented(_words(digest, the_rest(section)), 2)
    if digest.limits:
        yield Text(f"\n{limits_note(digest.limits)}", "dim")


def _line(digest: Digest, line: Line, has_links: bool) -> Iterator[RenderableType]:
    url = digest.repository.link(line.number, line.comment_id)
    yield _indented(Text.assemble((f"#{line.number}", Style(link=url, color="cyan")), " ", one_line(line.title)), 2)
    step = _words(digest, line.step)
    step.stylize("bold")
    yield _indented(Text.assemble(_words(digest, line.facts), " ", step), 4)
    if not has_links:
        yield Text(f"    {url}", no_wrap=True, overflow="ignore")


def _words(digest: Digest, sentence: str) -> Text:
    written = Text()
    for kind, text in pieces(sentence):
        if kind == "reference":
            written.append(f"#{text}", Style(link=digest.repository.link(int(text)), color="cyan"))
        else:
            written.append(f"`{text}`" if kind == "code" else text)
    return written


def _indented(text: Text, columns: int) -> Padding:
    return Padding(text, (0, 0, 0, columns), expand=False)
