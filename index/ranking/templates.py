"""Knows the text of a repository's issue templates from git, for when there are no earlier reports to learn it from."""

import re
import threading
from bisect import bisect_left

from index.git.history import History

# People copy old issues and keep old tabs open, so a template's earlier wordings count too.
_VERSIONS = 5
_SHORTEST_SAMPLE = 30
_MAX_BLOBS = 100
_TEMPLATE_PATH = re.compile(r"(?:\.github/|docs/)?issue_template(?:/|\.)", re.IGNORECASE)
_FORM_KEY = re.compile(r"^\s*(?:- )?(?:label|value|description|placeholder):")
_HEADING = re.compile(r"#{2,6} ")
_CHECKBOX = re.compile(r"^\s*[-*] \[[ xX]\]")
_WORD = re.compile(r"\w+")


class Templates:
    def __init__(self) -> None:
        self._tip: str | None = None
        self._paths: list[str] = []
        self._blobs: list[str] = []
        self._lines: set[str] = set()
        self._lock = threading.Lock()

    def own_words(self, text: str, history: History, end: int) -> str:
        """The text without headings, and without what the templates said before position `end`."""
        lines = [line for line in text.split("\n") if not _HEADING.match(line)]
        with self._lock:
            self._read(history, end)
            return "\n".join(line for line in lines if _key(line) not in self._lines)

    def has(self, text: str, history: History, end: int) -> bool:
        """Whether a line of the templates has these words, as it has those of a sample error."""
        words = _key(text)
        with self._lock:
            self._read(history, end)
            return len(words) >= _SHORTEST_SAMPLE and any(words in line for line in self._lines)

    def _read(self, history: History, end: int) -> None:
        if self._tip != history.refs.tip:
            self._tip, self._paths = history.refs.tip, sorted(filter(_TEMPLATE_PATH.match, history.paths))
        blobs = []
        for path in self._paths:
            touches = history.touching(path)
            versions = touches[: bisect_left(touches, end)][-_VERSIONS:]
            blobs += [blob for at in versions if (blob := history.trunk[at].changes[path])]
        if blobs != self._blobs:
            lines = (line for blob in blobs[:_MAX_BLOBS] for line in history.source(blob).lines)
            self._blobs, self._lines = blobs, {_key(_FORM_KEY.sub("", line)) for line in lines}


def _key(line: str) -> str:
    return " ".join(_WORD.findall(_CHECKBOX.sub("", line).lower()))
