"""Dates a failure that names no line, by the commits that have the text of its message."""

from bisect import bisect_left
from datetime import datetime, timedelta

from index.code.dating.field import CandidateMask, Candidates
from index.code.package_code import PackageCode
from index.code.printed import Printer, is_shipped_source, only_printer
from index.code.trees import GitTree
from index.git.history import History

_LOOK_BACK = timedelta(days=90)
# A message that has been there for longer, and still is, says next to nothing about the build.
_MOST_RECENT_COMMITS = 300
_MAX_MOVES = 8
_MAX_FILES_IN_A_MOVE = 100


def candidates_printing(
    message: str, catalog: PackageCode, field: Candidates, moment: datetime | None
) -> CandidateMask:
    """The candidates that have the one statement which prints the message. Empty where that tells too little."""
    history = catalog.history
    length = history.length(moment) if history else 0
    if history is None or not length:
        return 0
    earlier = max(history.length(history.trunk[length - 1].date - _LOOK_BACK), 1)
    for position in dict.fromkeys((length - 1, earlier - 1)):
        if printer := only_printer(message, GitTree(history, catalog.layout, history.trunk[position].sha)):
            break
    else:
        return 0
    text = _HeldText(history, _longest_literal(printer, message), printer.path)
    first, last = text.edge(position, 0), text.edge(position, length - 1)
    if first is None or last is None or (last == length - 1 and (first == 0 or last - first > _MOST_RECENT_COMMITS)):
        return 0
    tagged = {release: release.commit for release in catalog.releases(moment) if release.commit}
    releases = [
        release
        for release, sha in tagged.items()
        if (text.is_in(sha) if (at := history.position(sha)) is None else first <= at <= last)
    ]
    return field.mask(releases, (commit.sha for commit in history.trunk[first : last + 1]))


def _longest_literal(printer: Printer, message: str) -> str:
    """The longest run of the message's words that stands on one line of the statement."""
    words = message[slice(*printer.match.span)].split()
    lines = printer.source.lines[printer.statement.line - 1 : printer.statement.own_end_line]
    best, start = "", 0
    for end in range(1, len(words) + 1):
        while start < end and not any(" ".join(words[start:end]) in line for line in lines):
            start += 1
        best = max(best, " ".join(words[start:end]), key=len)
    return best


class _HeldText:
    """A text, and the files that have held it."""

    def __init__(self, history: History, text: str, path: str) -> None:
        self._history, self._text, self._paths = history, text, {path}

    def edge(self, start: int, limit: int) -> int | None:
        """The furthest position from `start` towards `limit` that has the text. None where it was lost track of."""
        trunk, step = self._history.trunk, 1 if limit > start else -1
        for _ in range(_MAX_MOVES):
            if self.is_in(trunk[limit].sha):
                return limit
            positions = range(start, limit + step, step)
            start = positions[bisect_left(positions, True, key=lambda at: not self.is_in(trunk[at].sha))]
            changed = list(filter(is_shipped_source, trunk[max(start, start - step)].changes))
            if len(changed) > _MAX_FILES_IN_A_MOVE:
                return None
            moved = self._holders(trunk[start].sha, changed)
            if not moved:
                return start - step
            self._paths.update(moved)
        return None

    def is_in(self, sha: str) -> bool:
        return bool(self._holders(sha, list(self._paths)))

    def _holders(self, sha: str, paths: list[str]) -> list[str]:
        blobs = {path: blob for path in paths if (blob := self._history.blob_at(sha, path))}
        found = self._history.blobs.search(blobs, self._text)
        return found.paths + found.unseen
