"""What one commit's message says about another commit."""

import re
from typing import Literal

from index.git.commits import Commit

_TRAILING_NUMBERS = re.compile(r"(?:\(#\d{1,9}\) ?){1,8}$")
_CHERRY_PICKED = re.compile(r"cherry[- ]picked from(?: commit)? ([0-9a-f]{7,64})", re.IGNORECASE)
_REVERTED = re.compile(r"reverts commit ([0-9a-f]{7,64})", re.IGNORECASE)
# [1.0] Fix rope, or Backport: Fix rope
_BRANCH_PREFIX = re.compile(r"^(?:\[[^\]]{0,40}\] ?|(?:cherry[- ]?pick|back[- ]?port|re-?land):? ){0,4}", re.IGNORECASE)
# Backport of #12, or Cherry-pick #11, #12 and #14
_COPY_OF = re.compile(
    r"(?:cherry[- ]?pick|back[- ]?port|re-?land|re-?apply)s?:?(?: of)?(?: PRs?)?((?:,?(?: and)? #\d{1,9}){1,50})",
    re.IGNORECASE,
)
_REVERT = re.compile(r"(?:\[[^\]]{0,40}\] ?){0,4}revert\b", re.IGNORECASE)


def title(commit: Commit) -> str:
    """The subject without its pull request numbers."""
    return _TRAILING_NUMBERS.sub("", commit.subject).strip()


def is_revert(commit: Commit) -> bool:
    """Whether a commit reverts a change, and not a revert."""
    return bool(_REVERT.match(commit.subject)) and commit.subject.lower().count('revert "') != 2


def says_it_reverts(commit: Commit, original: Commit) -> bool:
    if any(original.sha.startswith(sha) for sha in _REVERTED.findall(commit.body)):
        return True
    if not is_revert(commit):
        return False
    quoted = (f'"{original.subject}"', f'"{title(original)}"')
    # A quoted subject is another commit's, which may only cite this one.
    return any(text in commit.subject for text in quoted) or _mentions(title(commit).partition('"')[0], original.pull)


def claim_to_bring(commit: Commit, original: Commit) -> Literal["trailer", "number"] | None:
    """How a commit says that it is a copy of another. A mere mention, as in "follow-up to #12", does not."""
    if any(original.sha.startswith(sha) for sha in _CHERRY_PICKED.findall(commit.body)):
        return "trailer"
    if is_revert(commit) and not is_revert(original):
        return None
    if title(original) and _BRANCH_PREFIX.sub("", title(commit)) == _BRANCH_PREFIX.sub("", title(original)):
        return "number"
    if original.pull is not None:
        copied = _COPY_OF.findall(f"{commit.subject}\n{commit.body}")
        if commit.pull == original.pull or any(_mentions(numbers, original.pull) for numbers in copied):
            return "number"
    # Several backports squashed into one commit keep their subjects as a list.
    is_listed = any(line.lstrip("*- ").rstrip() == original.subject for line in commit.body.split("\n"))
    return "number" if is_listed and original.subject else None


def _mentions(text: str, pull: int | None) -> bool:
    return pull is not None and re.search(rf"(?<![\w/])#{pull}\b", text) is not None
