"""Remove terminal codes and HTML, and restore what Markdown and chat tools rewrite."""

import html
import re
import unicodedata
from collections.abc import Iterator

from signatures.text.line import MAX_LINE_LENGTH

# The escape character itself is often spelled out, replaced or lost on the way.
_ESCAPE = r"(?:\x1b|\\{1,2}(?:x1[bB]|u001[bB]|033|e)|#033|\^\[|[␛\ufffd←])"
_TERMINAL_CODE = re.compile(
    rf"{_ESCAPE}\[[0-9;?]{{0,40}}[A-Za-z]"
    r"|\x1b\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)"
    r"|\[(?:0{1,2}|[12]|[39]\d|\d{1,2}(?:;\d{1,3}){1,9})m(?!\])"
)
_MAY_HAVE_TERMINAL_CODE = re.compile(r"\[[0-9;?]{1,40}+[A-Za-z]|\[[mKJH]\b")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\u200e\u200f\ufeff]")
_REPEAT_COUNT = re.compile(r"\[repeated \d{1,9}x across cluster\](?: \(Ray deduplicates[^)\n]{0,400}\))?")
_BLANK_LINES = re.compile(r"\n\n\n\n+")
_ODD_SPACE = re.compile("[\xa0\u2002\u2003\u2009\u202f\u3000]")
_SURROGATE = re.compile("[\ud800-\udfff]")

_LINE_BREAK_TAG = re.compile(r"<br ?/?>\n?|</(?:p|div|li|summary)>\n?", re.IGNORECASE)
_PRE_TAG = re.compile(r"</?pre(?: [^<>\n]{0,300})?>")
_TAG = re.compile(r"</?(?:details|summary|code|p|b|i|em|strong|div|span|font|ul|li|img|a)(?: [^<>\n]{0,500})?/?>")
_ERROR_LINE = re.compile(r"[^<]*?(?:Error|Exception): ")
_ENTITY = re.compile(r"&(?:amp;)?(?:quot|lt|gt|amp|apos|nbsp|#\d{2,5}|#x[0-9a-fA-F]{2,4});")

_BOLD_DUNDER = re.compile(r"(?<![\w*])\*\*([a-z][a-z_]{1,20})\*\*(?=\.py|\(|\s|$)")
_ESCAPED_FRAME = re.compile(r'File "/[^"\n]{0,500}\\_|, in (?:\\[_<]|\w{1,100}\\_)')
_ESCAPED_PUNCTUATION = re.compile(r"\\([_*<>\[\]()#.-])")
_NOTEBOOK_LINK = re.compile(
    r"\[([^\[\]\n]{1,500})\]\((?:https?://localhost|file:|(?:https://)?vscode-)[^)\n]{0,1000}\)"
)
# Copying a rendered page turns the `#8` of a debugger's frame into the issue that it was linked to.
_LINKED_FRAME_NUMBER = re.compile(r"https://github\.com/[\w./-]{1,150}/(?:issues|pull)/(\d{1,3})(?= {1,3}0x|: )")
_TYPOGRAPHY = {"“": '"', "”": '"', "‘": "'", "’": "'", "＝": "="}

_FENCE = re.compile(r"```++|^ {0,3}~~~(?=\w{0,20}$)|\{(?:code|noformat)(?::[^}]{0,100})?\}")
_FENCE_LANGUAGE = re.compile(r"\s*+[\w+#-]{0,20}\s*+")


def strip_terminal_codes(text: str) -> str:
    """Remove colours and control characters, and the notes with which a log collector ends repeated lines."""
    if not text.isascii():
        text = _ODD_SPACE.sub(" ", _SURROGATE.sub("\ufffd", text))
        # macOS saves accents apart from their letters.
        text = "\n".join(map(_composed, text.split("\n")))
    if "\x1b" in text or _MAY_HAVE_TERMINAL_CODE.search(text):
        text = _TERMINAL_CODE.sub("", text)
    text = _CONTROL_CHARACTER.sub("", text).replace("^M\n", "\n")
    return _BLANK_LINES.sub("\n\n\n", _REPEAT_COUNT.sub("", text))


def _composed(row: str) -> str:
    # Sorting a run of accents takes quadratic time, so an endless line is left as it is.
    return unicodedata.normalize("NFC", row) if len(row) <= MAX_LINE_LENGTH else row


def strip_html(text: str) -> str:
    if "<" in text:
        text = _LINE_BREAK_TAG.sub(lambda tag: tag[0] if _is_in_message(tag) else "\n", _without_comments(text))
        text = _TAG.sub(lambda tag: tag[0] if _is_in_message(tag) else "", _PRE_TAG.sub("\n```\n", text))
    return _ENTITY.sub(lambda entity: html.unescape(html.unescape(entity[0])).replace("\xa0", " "), text)


def _is_in_message(tag: re.Match[str]) -> bool:
    """Whether an error's own message has this tag, as a tokenizer's or a parser's may."""
    before = tag.string[max(tag.start() - 500, 0) : tag.start()].rpartition("\n")[2]
    name = tag[0].strip("</>\n")
    is_bare = name.isalpha() and name.lower() != "br" and (tag[0][1] != "/" or f"<{name}>" in before)
    return is_bare and _ERROR_LINE.match(before) is not None


def _without_comments(text: str) -> str:
    kept, position = [], 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        kept.append(text[position:start])
        position = end + len("-->")
    return "".join(kept) + text[position:]


def repair_markdown(text: str) -> str:
    if not text.isascii():
        for smart, plain in _TYPOGRAPHY.items():
            text = text.replace(smart, plain)
    if "\\" in text and _ESCAPED_FRAME.search(text):
        text = _ESCAPED_PUNCTUATION.sub(r"\1", text)
    if "**" in text and 'File "' in text:
        text = _BOLD_DUNDER.sub(_restore_dunder, text)
    text = _LINKED_FRAME_NUMBER.sub(r"#\1", text)
    return _NOTEBOOK_LINK.sub(r"\1", text) if "](" in text else text


def _restore_dunder(bold: re.Match[str]) -> str:
    before = bold.string[max(bold.start() - 5, 0) : bold.start()]
    return f"__{bold[1]}__" if before.endswith((", in ", ".", "/", "\\")) else bold[0]


def split_at_fences(text: str) -> Iterator[tuple[int, str]]:
    """Each row that is not a fence, with the number of fences before it. A fence may share its row with text."""
    block = 0
    for row in text.split("\n"):
        if "```" not in row and "~~~" not in row and "{" not in row:
            yield block, row
            continue
        before, *pieces = _FENCE.split(row)
        if not pieces or before.strip(" \t>"):
            yield block, before
        for piece in pieces:
            block += 1
            if not _FENCE_LANGUAGE.fullmatch(piece):
                yield block, piece
