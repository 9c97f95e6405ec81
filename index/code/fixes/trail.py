"""Follow one commit's change through history: backported, reverted, landed again or rewritten."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from index.code.facts import Answer
from index.code.fixes import messages
from index.code.fixes.marks import FileMarks, Reading, code_lines, marks_of
from index.code.git.commits import Commit
from index.code.git.history import History
from index.code.git.renames import other_names
from index.code.layout import is_auxiliary

MAX_FILES = 50

_SOME_PROGRESS = 0.3
_MOVED_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Finding:
    answer: Answer
    reason: str
    """A key of the sentences in `evidence`."""
    by: str | None = None
    """The commit that decided it."""


_ANCESTOR = Finding("contains", "ancestor")
_ABSENT = Finding("lacks", "absent")


class Trail:
    """Walks a line of commits, oldest first. Each one either brings the change, takes it away, or leaves things be.

    So a fix whose lines were rewritten later is still there, and one whose old lines came back is not.
    """

    def __init__(self, history: History, change: Commit) -> None:
        self.change = change
        self._history = history
        self._landing = history.landing(change.sha)
        # A change that is only on another branch may have a twin anywhere on the trunk since that forked.
        start = history.reach(change.sha) + 1 if self._landing is None else self._landing
        self._turns: list[tuple[int, Finding]] = [(-1, _ABSENT)]
        self._walked = start
        self._off_trunk: dict[str, Finding] = {}
        self._readings: dict[tuple[str, str | None], Reading] = {}

    @cached_property
    def marks(self) -> dict[str, FileMarks]:
        """Backports often leave out tests and documents, so those count only where they are the whole change."""
        history, change = self._history, self.change
        if change.sha in history.refs.shallow:
            return {}
        paths = [path for path in change.paths if not is_auxiliary(path)] or change.paths
        files = {
            path: (history.read(change.parent, path) if change.parent else None, history.read(change.sha, path))
            for path in paths[:MAX_FILES]
        }
        return marks_of(files)

    def at(self, sha: str) -> Finding:
        position = self._history.position(sha)
        if position is not None:
            return self._at_position(position)
        if sha not in self._off_trunk:
            fork, commits = self._history.branch(sha)
            finding = self._at_position(fork)
            for commit in commits:
                if commit.sha not in self._off_trunk:
                    self._off_trunk[commit.sha] = self._step(finding, commit)
                finding = self._off_trunk[commit.sha]
        return self._off_trunk[sha]

    def _at_position(self, position: int) -> Finding:
        trunk = self._history.trunk
        is_past_landing = self._landing is not None and position >= self._landing
        if is_past_landing and self._read(trunk[position].sha).is_after:
            return _ANCESTOR  # Whatever happened in between, which then need not be read.
        while self._walked <= position:
            finding = self._step(self._turns[-1][1], trunk[self._walked])
            if finding != self._turns[-1][1]:
                self._turns.append((self._walked, finding))
            self._walked += 1
        return self._turns[bisect_right(self._turns, position, key=lambda turn: turn[0]) - 1][1]

    def _step(self, before: Finding, commit: Commit) -> Finding:
        if commit.sha == self.change.sha:
            return _ANCESTOR
        if len(commit.parents) > 1 and self._merges_the_change(commit):
            # A merge can drop what it merges, as can a revert later in the merged branch.
            return Finding("lacks", "undone", commit.sha) if self._read(commit.sha).is_before else _ANCESTOR
        if commit.parent is None or not self._may_matter(commit):
            return before
        if before.answer == "contains":
            return self._taken_away(commit, before) or before
        return self._brought(commit, commit.parent) or before

    def _may_matter(self, commit: Commit) -> bool:
        if not self._watched.isdisjoint(commit.changes):
            return True
        return messages.is_revert(commit) or self._claims_to_bring(commit) is not None

    def _merges_the_change(self, merge: Commit) -> bool:
        position = self._history.position(merge.sha)
        if position is not None:
            return position == self._landing
        has_it = [self._history.is_ancestor(self.change.sha, sha) for sha in (merge.parents[0], merge.sha)]
        return has_it == [False, True]

    def _brought(self, commit: Commit, parent: str) -> Finding | None:
        earlier, reading = self._read(parent), self._read(commit.sha)
        if reading.is_before and not earlier.lacks_new_lines:
            return _ABSENT
        if claim := self._claims_to_bring(commit):
            # A message that no line bears out may be wrong, or the backport may be written quite differently.
            return (
                Finding("unknown", "altered", commit.sha)
                if reading.is_before
                else Finding("contains", claim, commit.sha)
            )
        if reading.is_after and not earlier.is_after:
            return Finding("contains", "lines", commit.sha)
        if not reading.is_before and self._is_same_patch(commit):
            return Finding("contains", "patch", commit.sha)
        if self._looks_adapted(commit, earlier, reading):
            return Finding("unknown", "altered", commit.sha)
        return None

    def _claims_to_bring(self, commit: Commit) -> str | None:
        if messages.has_trailer_of(commit, self.change):
            return "trailer"
        return "number" if messages.has_number_of(commit, self.change) else None

    def _looks_adapted(self, commit: Commit, earlier: Reading, reading: Reading) -> bool:
        """Whether a commit brings part of the change, mends the same place in other words, or has the same title."""
        brings_a_part = reading.progress - earlier.progress >= _SOME_PROGRESS
        mends_the_place = earlier.old > 0 and reading.old == 0
        return brings_a_part or mends_the_place or messages.title(commit) == messages.title(self.change)

    def _taken_away(self, commit: Commit, before: Finding) -> Finding | None:
        reading = self._read(commit.sha)
        if reading.is_after:
            return None
        originals = [self.change, *([self._history[before.by]] if before.by else [])]
        if any(messages.says_it_reverts(commit, original) for original in originals):
            if reading.lacks_new_lines or reading.is_before:
                return Finding("lacks", "reverted", commit.sha)
            return Finding("unknown", "partial", commit.sha)
        if not reading.is_before or self._read(commit.parents[0]).is_before or self._moves_the_lines(commit):
            return None
        if self._replaces_lines or self._does_nothing_else(commit):
            return Finding("lacks", "undone", commit.sha)
        return Finding("unknown", "removed", commit.sha)

    def _moves_the_lines(self, commit: Commit) -> bool:
        """Whether the lines that a commit took from the fix's files turn up in its other files."""
        wanted = {mark[0] for marks in self.marks.values() for mark in marks.new if len(mark) == 1}
        arrived = {line for added in self._added_lines(commit) for line in added}
        return bool(wanted) and len(wanted & arrived) >= _MOVED_SHARE * len(wanted)

    def _does_nothing_else(self, commit: Commit) -> bool:
        """With no code added, nothing can stand in for the fix."""
        return not any(self._added_lines(commit))

    def _added_lines(self, commit: Commit) -> Iterator[set[str]]:
        for path in [path for path in commit.paths if not is_auxiliary(path)][: 10 * MAX_FILES]:
            after, before = (code_lines(self._history.read(sha, path)) for sha in (commit.sha, commit.parents[0]))
            yield set(after).difference(before)

    def _is_same_patch(self, commit: Commit) -> bool:
        if commit.changes.keys() != self.change.changes.keys() or not commit.changes:
            return False
        return self._history.patch_id(commit.sha) == self._patch_id

    def _read(self, sha: str) -> Reading:
        total = Reading()
        for path, marks in self.marks.items():
            blobs = (self._history.blob_at(sha, name) for name in self._names[path])
            blob = next(filter(None, blobs), None)
            if (path, blob) not in self._readings:
                self._readings[path, blob] = marks.read(self._history.source(blob) if blob else None)
            total += self._readings[path, blob]
        return total

    @cached_property
    def _replaces_lines(self) -> bool:
        """Whether the change took lines away, whose return would show that it was undone."""
        return any(len(mark) == 1 for marks in self.marks.values() for mark in marks.old)

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names = {}
        for path in self.marks:
            # A file that the change itself moved has marks of its own under each name.
            others = [name for name in other_names(self._history, path) if name not in self.change.changes]
            names[path] = [path, *others]
        return names

    @cached_property
    def _watched(self) -> set[str]:
        return {name for names in self._names.values() for name in names} or set(self.change.paths)

    @cached_property
    def _patch_id(self) -> str:
        return self._history.patch_id(self.change.sha)
