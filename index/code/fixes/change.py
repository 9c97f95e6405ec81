"""One commit's change, and the signs of it in other code."""

from functools import cached_property

from index.code.fixes.delta import Delta, deletes_exactly
from index.code.fixes.marks import FileMarks, Reading, Versions, marks_of
from index.code.git.commits import Commit
from index.code.git.history import History
from index.code.git.renames import other_names
from index.code.layout import is_auxiliary
from index.code.source import SourceFile

MAX_FILES = 50
MAX_FILES_OF_OTHER_COMMITS = 500

_MOVED_SHARE = 0.5


class Change:
    def __init__(self, history: History, commit: Commit) -> None:
        self.commit = commit
        self._history = history
        self._readings: dict[tuple[str, str | None], Reading] = {}

    @cached_property
    def marks(self) -> dict[str, FileMarks]:
        """Backports often leave out tests and documents, so those count only where they are the whole change."""
        if self.commit.sha in self._history.refs.shallow:
            return {}  # With its parent cut off, it seems to add every file.
        paths = _code_paths(self.commit) or list(self.commit.paths)
        return marks_of({path: self._versions(self.commit, path) for path in paths[:MAX_FILES]})

    @cached_property
    def paths(self) -> set[str]:
        """Its files, under all the names that they have had."""
        return {name for names in self._names.values() for name in names} or set(self.commit.paths)

    @cached_property
    def has_own_line(self) -> bool:
        """False for a change that only moves or repeats lines, and so is known by their neighbours alone."""
        return any(len(mark) == 1 for marks in self.marks.values() for mark in marks.new | marks.old)

    def forget_names(self) -> None:
        """New commits may have renamed its files. All else that it knows is of content, which does not change."""
        vars(self).pop("_names", None)
        vars(self).pop("paths", None)

    def read(self, sha: str) -> Reading:
        total = Reading()
        for path, marks in self.marks.items():
            blob = self._blob(sha, path)
            if (path, blob) not in self._readings:
                self._readings[path, blob] = marks.read(self._source(blob))
            total += self._readings[path, blob]
        return total

    def is_same_patch_as(self, other: Commit) -> bool:
        if other.changes.keys() != self.commit.changes.keys() or not other.changes:
            return False
        return self._history.patch_id(other.sha) == self._patch_id

    def is_repeated_by(self, other: Commit) -> bool:
        """Whether a commit adds and removes the same lines, among whatever else it does."""
        return self._may_show_in(other) and Delta.of(self._own_files(other)).includes(self._delta)

    def is_inverted_by(self, other: Commit) -> bool:
        """Whether a commit removes the added lines and restores the removed ones, as opposed to rewriting them."""
        if not self._may_show_in(other) or not Delta.of(self._own_files(other)).includes(self._delta.inverse()):
            return False
        return bool(self._delta.removed) or deletes_exactly(self._own_files(other), self._delta.added)

    def is_moved_by(self, other: Commit) -> bool:
        """Whether the lines that a commit took from these files turn up in its other files."""
        wanted = {mark[0] for marks in self.marks.values() for mark in marks.new if len(mark) == 1}
        arrived = self._whole_delta(other, leaving_out=self.paths).added
        return bool(wanted) and len(wanted & arrived.keys()) >= _MOVED_SHARE * len(wanted)

    def may_be_replaced_by(self, other: Commit) -> bool:
        """Whether a commit writes any new code, which could do the same job in another way."""
        return not self._whole_delta(other, leaving_out=set()).added <= self._delta.removed

    def _may_show_in(self, other: Commit) -> bool:
        """A change with a line of its own cannot come or go without the reading changing, which is cheap to see."""
        return not self.has_own_line or self.read(other.sha) != self.read(other.parents[0])

    def _own_files(self, other: Commit) -> list[Versions]:
        blobs = [(self._blob(other.parents[0], path), self._blob(other.sha, path)) for path in self.marks]
        return [(self._source(before), self._source(after)) for before, after in blobs if before != after]

    def _whole_delta(self, other: Commit, leaving_out: set[str]) -> Delta:
        paths = [path for path in other.paths if path in self.paths or not is_auxiliary(path)]
        kept = [path for path in paths if path not in leaving_out][:MAX_FILES_OF_OTHER_COMMITS]
        return Delta.of(self._versions(other, path) for path in kept)

    def _versions(self, commit: Commit, path: str) -> Versions:
        before = self._history.read(commit.parent, path) if commit.parent else None
        return before, self._source(commit.changes[path])

    def _blob(self, sha: str, path: str) -> str | None:
        return next(filter(None, (self._history.blob_at(sha, name) for name in self._names[path])), None)

    def _source(self, blob: str | None) -> SourceFile | None:
        return self._history.source(blob) if blob else None

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names = {}
        for path in self.marks:
            # A file that the change itself moved has marks of its own under each name.
            others = [name for name in other_names(self._history, path) if name not in self.commit.changes]
            names[path] = [path, *others]
        return names

    @cached_property
    def _delta(self) -> Delta:
        return Delta.of(self._versions(self.commit, path) for path in self.marks)

    @cached_property
    def _patch_id(self) -> str:
        return self._history.patch_id(self.commit.sha)


def _code_paths(commit: Commit) -> list[str]:
    return [path for path in commit.paths if not is_auxiliary(path)]
