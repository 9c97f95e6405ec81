"""What a commit says that it is, and which of its files are code."""

import re
from functools import lru_cache

from index.code.fixes.messages import title
from index.code.layout import is_auxiliary
from index.git.commits import Commit

DATA_ENDINGS = (".json", ".lock", ".svg", ".csv", ".tsv", ".ipynb", ".html", ".map", ".min.js", ".png", ".jpg")
REPAIR = re.compile(
    r"\b(?:(?:bug|hot|quick)?fix(?:e[sd]|ing)?|bug|correct|resolves?|repair|revert|avoid|prevent|handle)\b|修复|解决",
    re.IGNORECASE | re.ASCII,
)
CHORE = re.compile(
    r"\b(?:typos?|refactor\w*|clean(?:up|ing)?|simplif\w+|renam\w+|move|mypy|typing|lint\w*|minor|nit|optimi[sz]\w+"
    r"|perf|performance|speed|faster|warnings?|log(?:s|ging)?|messages?|comments?|docstrings?)\b",
    re.IGNORECASE | re.ASCII,
)
_MESSAGE_CHARACTERS = 2000
_TRAILER = re.compile(r"^[\w-]+-by:.*$", re.MULTILINE | re.IGNORECASE)


def subject_of(commit: Commit) -> str:
    """A commit's title. For a merge, that is the first line of its body."""
    if commit.subject.startswith("Merge ") and commit.pull and commit.body.strip():
        return commit.body.strip().partition("\n")[0]
    return title(commit)


def body_of(commit: Commit) -> str:
    return _TRAILER.sub("", commit.body[:_MESSAGE_CHARACTERS])


def says_fix(commit: Commit) -> bool:
    return REPAIR.search(subject_of(commit)) is not None


def is_chore(commit: Commit) -> bool:
    """Whether a commit calls itself a clean-up, a speed-up or a change of wording."""
    return CHORE.search(subject_of(commit)) is not None


def code_paths(commit: Commit) -> list[str]:
    return [path for path in commit.changes if is_code(path)]


@lru_cache(maxsize=8192)
def is_code(path: str) -> bool:
    return not is_auxiliary(path) and not path.endswith(DATA_ENDINGS)
