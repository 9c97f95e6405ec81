"""Finds the issues, pull requests and commits that a text points to."""

import re
from dataclasses import dataclass
from typing import Literal

from index.threads.phrases import PHRASES
from index.threads.speech import own_words

_REFERENCE = re.compile(
    r"""
      https?://[\w.-]{1,100}/(?P<url_repository>[\w.-]{1,100}/[\w.-]{1,100})/
        (?: (?P<url_kind>issues|pull)/(?P<url_number>\d{1,9}) | commits?/(?P<url_commit>[0-9a-f]{7,40}) )
        (?!\w)[^\s)\]>,，。]{0,200}(?<![.:;!?])
    | https?://[^\s)\]>，。]+
    | (?<![\w/.-])(?P<repository>[\w.-]{1,100}/[\w.-]{1,100})\#(?P<qualified_number>\d{1,9})(?!\w)
    | (?<![\w&])(?P<noun>(?:pr|pull[ ]request|issue)[ :]{0,2}\#?|\#|GH-)(?P<number>[1-9]\d{0,8})(?!\w|\.\d)
    | (?<![\w/.+-])(?P<commit>(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40})(?![\w-])
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_BACKTRACE_LINE = re.compile(r"\s+(?:0x[0-9a-f]+|pc [0-9a-f]+)\b")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]\n]{0,200}\]\((https?://[^\s()]{1,500})\)")
_LIST_JOINT = re.compile(r"[\s,，、&)]*(?:and|和)?[\s(]*")


@dataclass(frozen=True, slots=True)
class Reference:
    start: int
    end: int
    number: int | None = None
    kind: Literal["issue", "pull"] | None = None
    """Known only where the text tells."""
    commit: str | None = None
    foreign: str | None = None
    """OWNER/NAME, if it points into another repository."""


def plain_links(text: str) -> str:
    """Replace `[words](address)` by the address, so that a phrase and its reference stand side by side."""
    return _MARKDOWN_LINK.sub(r"\1", text)


def find_references(text: str, repository: str) -> list[Reference]:
    found = (_reference(match, repository) for match in _REFERENCE.finditer(text))
    return [reference for reference in found if reference]


def continues_list(text: str, earlier: Reference, later: Reference) -> bool:
    """Whether two references stand as in "#1, #2 and #3"."""
    return later.start - earlier.end < 12 and bool(_LIST_JOINT.fullmatch(text, earlier.end, later.start))


def issues_closed_by(description: str, repository: str) -> list[int]:
    """The issues that a pull request or commit says it fixes."""
    if "#" not in description and "/issues/" not in description:
        return []
    text = plain_links(own_words(description))
    closed: list[Reference] = []
    for reference in find_references(text, repository):
        before = text[max(0, reference.start - 80) : reference.start].rpartition("\n")[2].lower()
        keyword = PHRASES.find("closes", before)
        claimed = keyword is not None and not PHRASES.says("does_not_close", before[: keyword.start()])
        if claimed or (closed and continues_list(text, closed[-1], reference)):
            closed.append(reference)
    return list(dict.fromkeys(r.number for r in closed if r.number and not r.foreign and r.kind != "pull"))


def _reference(match: re.Match[str], own_repository: str) -> Reference | None:
    start, end = match.span()
    repository = match["url_repository"] or match["repository"]
    foreign = repository if repository and repository.lower() != own_repository.lower() else None
    if commit := match["url_commit"] or match["commit"]:
        return Reference(start, end, commit=commit.lower(), foreign=foreign)
    number = match["url_number"] or match["qualified_number"] or match["number"]
    if number is None:
        return None
    text = match.string
    if match["noun"] == "#" and (
        PHRASES.says("counts", text[max(0, start - 12) : start].lower()) or _BACKTRACE_LINE.match(text, end)
    ):
        return None
    noun = (match["url_kind"] or match["noun"] or "").lower()
    kind: Literal["issue", "pull"] | None = (
        "pull" if noun.startswith("p") else "issue" if noun.startswith("i") else None
    )
    return Reference(start, end, int(number), kind, foreign=foreign)
