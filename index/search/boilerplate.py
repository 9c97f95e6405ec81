"""Learns a repository's issue templates from the lines that its reports repeat, and drops them."""

import re
from collections.abc import Callable, Sequence

from index.search.keywords import PHRASES

# A line that this many earlier reports share was not written by the reporter.
REPEATS = 6
MAX_LINES = 300
_LONGEST_FORM_ANSWER = 60
_DECORATION = re.compile(r"\[[ xX]\]|[\W_]+")
_LABEL = re.compile(r"(.{4,160}?)[:：](?:\*\*)?(?: |$)")
_ATTACHMENT = re.compile(
    r"!\[[^\]\n]{0,200}\]\([^)\s]{1,500}\)|<img [^>\n]{1,700}>|</?(?:details|summary|br|p)>|`{3,}\w*"
)


def line_keys(prose: str) -> set[str]:
    """What to count: each line, and the label of a line such as `OS version: Ubuntu`."""
    lines = _lines(prose)
    return {key for line in lines for key in (_key(line), _label_key(line)) if key}


def without_boilerplate(prose: str, repeats: Callable[[Sequence[str]], Sequence[int]]) -> str:
    """`repeats` tells how many earlier reports have each key."""
    keys = list(line_keys(prose))
    common = {key for key, count in zip(keys, repeats(keys), strict=True) if count >= REPEATS}
    kept = []
    for line in _lines(prose):
        if not _key(line) or _key(line) in common:
            continue
        if _label_key(line) not in common:
            kept.append(line)
        elif len(answer := _LABEL.sub("", line, count=1)) > _LONGEST_FORM_ANSWER:
            kept.append(answer)
    return "\n".join(kept)


def _lines(prose: str) -> list[str]:
    lines = (_ATTACHMENT.sub("", line[:2000]).strip() for line in prose.split("\n") if line.strip())
    return [line for line, _ in zip(lines, range(MAX_LINES), strict=False)]


def _key(text: str) -> str:
    return _DECORATION.sub("", text).lower()


def _label_key(line: str) -> str:
    label = _LABEL.match(line)
    return f"{_key(label[1])}:" if label and not PHRASES.says("error_label", label[1].lower()) else ""
