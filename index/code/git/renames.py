"""The other names that a file has had."""

from collections.abc import Iterator
from posixpath import basename

from index.code.git.history import History

_MAX_NAMES = 8


def other_names(history: History, path: str) -> list[str]:
    """Earlier and later names on the trunk, nearest first."""
    names = [path]
    for name in names:
        if len(names) < _MAX_NAMES:
            names += [other for other in dict.fromkeys(_renames(history, name)) if other not in names]
    return names[1:]


def _renames(history: History, path: str) -> Iterator[str]:
    """One commit deleted a file and added another, with the same content or the same base name."""
    previous = None
    for position in history.touching(path):
        commit = history.trunk[position]
        blob = commit.changes[path]
        if commit.parent and (blob is None or previous is None):
            wanted = blob or previous
            for other, after in commit.changes.items():
                if (after is None) == (blob is None):
                    continue
                before = history.blob_at(commit.parent, other)
                is_namesake = basename(other) == basename(path) != "__init__.py"
                if None in (before, after) and (is_namesake or wanted in (before, after)):
                    yield other
        previous = blob
