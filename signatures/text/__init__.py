"""Turn a pasted report into clean lines, undoing the changes of terminals, loggers and Markdown."""

from signatures.text.escapes import unescape
from signatures.text.flattening import unflatten
from signatures.text.layout import rejoin_wrapped_frames, restore_order
from signatures.text.line import Line
from signatures.text.line_ends import unify_line_ends
from signatures.text.markup import repair_markdown, split_at_fences, strip_html, strip_terminal_codes
from signatures.text.prefixes import strip_prefixes


def clean_lines(body: str) -> list[Line]:
    text = strip_terminal_codes(unify_line_ends(body))
    text = repair_markdown(strip_html(text))
    lines = [
        Line(raw=row, text="", block=block)
        for block, pasted in split_at_fences(text)
        for unescaped in unescape(pasted)
        for row in unflatten(unescaped)
    ]
    strip_prefixes(lines)
    lines = rejoin_wrapped_frames(restore_order(lines))
    for number, line in enumerate(lines):
        line.number = number
    return lines
