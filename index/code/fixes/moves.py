"""Find where a commit moved some code: to another function, another file or both."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from posixpath import basename, splitext

from index.code.fixes.change import FixChange, is_source
from index.code.fixes.statements import TOP, FileScopes, Place
from index.code.fixes.tokens import Spelling, is_name, pairs_in
from index.git.commits import Commit
from index.git.history import History

MAX_FILES_SEARCHED = 300

_SAME_CODE = 0.6
_SAME_NAME_BONUS = 0.35
_COMMITS_SINCE_A_COPY = 10


class Moves:
    """Each method takes a commit and a direction: with `backwards`, the commit is read as if it were undone."""

    def __init__(self, history: History, change: FixChange) -> None:
        self._history = history
        self._change = change
        self.of_scope = lru_cache(maxsize=1024)(self._of_scope)

    def of_statements(self, commit: Commit, place: Place, statements: Collection[Spelling]) -> Place | None:
        """The other function that gained most of what these statements say."""
        wanted = pairs_in(statements)
        best, share = None, _SAME_CODE
        for other, arrived in self.arrivals(commit, place.path, is_likely=_has_names_of(wanted)):
            found = len(wanted & pairs_in(arrived)) / len(wanted)
            if other != place and found > share:
                best, share = other, found
                if share == 1:
                    break
        return best

    def arrivals(
        self, commit: Commit, near: str, backwards: bool = False, is_likely: Callable[[str], bool] | None = None
    ) -> Iterator[tuple[Place, list[Spelling]]]:
        """Yield the statements that each function gains, in files of the same kind as `near`.

        Only the files and functions whose text passes `is_likely` are parsed.
        """
        for path in self._paths(commit, near):
            start, end = self._sides(commit, path, backwards)
            if is_likely and not is_likely(end.text):
                continue
            for scope in end.scopes:
                written = end.written(scope)
                if written == start.written(scope) or (is_likely and not is_likely("\n".join(chain(*written)))):
                    continue
                if gained := Counter(end.body(scope).statements) - Counter(start.body(scope).statements):
                    yield Place(path, scope), list(gained)

    def _of_scope(self, commit: Commit, place: Place, backwards: bool) -> Place | None:
        """Where a function went, or the larger part of its body."""
        start, end = self._sides(commit, place.path, backwards)
        if place.scope == TOP and not end.scopes:
            return self._of_file(commit, place.path, backwards)
        wanted = pairs_in(Counter(start.body(place.scope).statements) - Counter(end.body(place.scope).statements))
        best, score = None, _SAME_CODE
        for other, arrived in self.arrivals(commit, place.path, backwards, _has_names_of(wanted, place.name)):
            share = len(wanted & pairs_in(arrived)) / max(len(wanted), 1)
            share += _SAME_NAME_BONUS * ((other.name == place.name) + (other.scope == place.scope) / 10)
            if other != place and share > score:
                best, score = other, share
                if other.scope == place.scope and share > 1:
                    break
        return best or (None if backwards else self._earlier_copy(commit, place, wanted))

    def _of_file(self, commit: Commit, path: str, backwards: bool) -> Place | None:
        wanted = _contents(self._sides(commit, path, backwards)[0])
        shares = []
        for other in self._paths(commit, path):
            start, end = self._sides(commit, other, backwards)
            shares.append((len(wanted & (_contents(end) - _contents(start))) / max(len(wanted), 1), other))
            if shares[-1][0] == 1:
                break
        share, other = max(shares, default=(0, path))
        return Place(other, TOP) if share >= 0.5 else None

    def _earlier_copy(self, commit: Commit, place: Place, wanted: set[tuple[str, str]]) -> Place | None:
        """The place to which an earlier commit copied a function that this commit deletes."""
        paths: dict[str, None] = {}
        earlier = commit
        for _ in range(_COMMITS_SINCE_A_COPY):
            if earlier.parent is None or place.scope == TOP:
                break
            earlier = self._history[earlier.parent]
            paths |= dict.fromkeys(self._added_files(earlier, self._paths(earlier, place.path)))
        for path in paths:
            copy = pairs_in(self._change.outline_at(commit.sha, path).body(place.scope).statements)
            if path != place.path and len(wanted & copy) > _SAME_CODE * len(wanted):
                return Place(path, place.scope)
        return None

    def _added_files(self, commit: Commit, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if commit.parent and not self._history.blob_at(commit.parent, path)]

    def _paths(self, commit: Commit, near: str) -> list[str]:
        """The commit's files that could hold code from `near`, the likeliest first."""
        kind, wants_source = splitext(near)[1] == ".py", is_source(near)
        paths = [path for path in commit.paths if path.endswith(".py") == kind and is_source(path) == wants_source]
        paths.sort(key=lambda path: (path != near, basename(path) != basename(near)))
        return paths[:MAX_FILES_SEARCHED]

    def _sides(self, commit: Commit, path: str, backwards: bool) -> tuple[FileScopes, FileScopes]:
        before, after = self._change.outline_at(commit.parent, path), self._change.outline(commit.changes[path], path)
        return (after, before) if backwards else (before, after)


def _has_names_of(pairs: set[tuple[str, str]], own_name: str = "") -> Callable[[str], bool]:
    """Return a quick test of whether a text could hold some code: it has the code's name, or half of those in it."""
    names = {token for token, _ in pairs if is_name(token)}
    return lambda text: bool(own_name and own_name in text) or 2 * sum(name in text for name in names) >= len(names)


def _contents(outline: FileScopes) -> set[str]:
    """What tells a file under another name: its definitions, and the statements outside them."""
    return {*outline.scopes, *outline.body(TOP).statements} - {TOP}
