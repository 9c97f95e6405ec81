"""What one commit's message says about another commit."""

import re

from index.code.git.commits import Commit

_TRAILING_NUMBERS = re.compile(r"(?:\(#\d{1,9}\) ?){1,8}$")
_CHERRY_PICKED = re.compile(r"cherry[- ]picked from(?: commit)? ([0-9a-f]{7,64})", re.IGNORECASE)
_REVERTED = re.compile(r"reverts commit ([0-9a-f]{7,64})", re.IGNORECASE)
_BACKPORT = re.compile(r"cherry[- ]?pick|back[- ]?port|re-?land|re-?apply", re.IGNORECASE)
_REVERT = re.compile(r"(?:\[[^\]]{0,40}\] ?){0,4}revert\b", re.IGNORECASE)


def title(commit: Commit) -> str:
    """The subject without its pull request numbers."""
    return _TRAILING_NUMBERS.sub("", commit.subject).strip()


def is_revert(commit: Commit) -> bool:
    """Reverting a revert is not one."""
    return bool(_REVERT.match(commit.subject)) and commit.subject.lower().count('revert "') != 2


def says_it_reverts(commit: Commit, original: Commit) -> bool:
    if any(original.sha.startswith(sha) for sha in _REVERTED.findall(commit.body)):
        return True
    if not is_revert(commit):
        return False
    quoted = (f'"{original.subject}"', f'"{title(original)}"')
    return any(text in commit.subject for text in quoted) or _mentions(title(commit), original.pull)


def repeats_title_of(commit: Commit, original: Commit) -> bool:
    """The same title, alone or as in `Reland "Mend the cache"`."""
    if title(commit) == title(original):
        return True
    return title(original) in commit.subject and not is_revert(commit) and bool(_BACKPORT.search(commit.subject))


def has_trailer_of(commit: Commit, original: Commit) -> bool:
    """As `git cherry-pick -x` writes it."""
    if original.sha[:7] not in commit.body:
        return False
    return any(original.sha.startswith(sha) for sha in _CHERRY_PICKED.findall(commit.body))


def has_number_of(commit: Commit, original: Commit) -> bool:
    """Whether it carries the original's pull request. A mere mention, as in "follow-up to #12", does not."""
    if original.pull is None or (is_revert(commit) and not is_revert(original)):
        return False
    if f"#{original.pull}" not in commit.subject + commit.body:
        return False
    if title(commit) == title(original) or commit.pull == original.pull:
        return _mentions(commit.subject, original.pull)
    if _BACKPORT.search(commit.subject) and _mentions(commit.subject, original.pull):
        return True
    # Several backports squashed into one commit keep their subjects as a list.
    return any(line.lstrip("*- ").rstrip() == original.subject for line in commit.body.split("\n"))


def _mentions(text: str, pull: int | None) -> bool:
    return pull is not None and re.search(rf"(?<![\w/])#{pull}\b", text) is not None
