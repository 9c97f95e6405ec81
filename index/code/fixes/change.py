"""Break a commit, or a run of commits, into the parts that a build needs."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib.resources import files

from index.code.fixes.parts import Edit, Part
from index.code.fixes.statements import TOP, Body, Outline, Place, outline
from index.code.fixes.tokens import Statement, tokens_of
from index.code.layout import is_auxiliary
from index.git.commits import Commit
from index.git.history import History

MAX_FILES = 50

_RULES = tomllib.loads(files(__package__).joinpath("incidental.toml").read_text(encoding="utf-8"))
_INCIDENTAL_FILE = re.compile("|".join(_RULES["files"]), re.IGNORECASE)
_INCIDENTAL_STATEMENT = re.compile("|".join(_RULES["statements"]))


def is_source(path: str) -> bool:
    """Whether a file can change what users run."""
    return not is_auxiliary(path) and not _INCIDENTAL_FILE.search(path)


class Change:
    """What consecutive commits change together."""

    def __init__(self, history: History, commits: Sequence[Commit], owns: Callable[[str], bool] = bool) -> None:
        """Of a change to several packages, only the files that one of them `owns` count."""
        self.commits = commits
        self.parent, self.sha = commits[0].parent, commits[-1].sha
        self._history = history
        paths = list(dict.fromkeys(path for commit in commits for path in commit.paths))
        if any(is_source(path) and owns(path) for path in paths):
            paths = list(filter(owns, paths))
        # With its parent cut off, a commit seems to add every file.
        self._paths = [] if commits[0].sha in history.refs.shallow else paths
        self.as_text = False
        """It changes no statement, and is known by its lines: comments, documents or tests."""
        self.is_cut_short = False
        """It has more files than are followed."""
        self.parts = self._find_parts()

    def outline(self, blob: str | None, path: str) -> Outline:
        return outline(self._history.source(blob) if blob else None, path, self.as_text)

    def outline_at(self, sha: str | None, path: str) -> Outline:
        return self.outline(self._history.blob_at(sha, path) if sha else None, path)

    def users_of(self, part: Part) -> list[Part]:
        """For a part that only defines a function, class or constant, the other parts that use the name."""
        edit = part.edit
        if part.removed or not part.added:
            return []
        if not edit.before.statements and edit.place.scope != TOP:
            names = {edit.place.name, edit.place.scope.partition(".")[0]} - {"__init__"}
        elif edit.place.scope == TOP:
            names = {tokens[0] for tokens in map(tokens_of, part.added) if tokens[1:2] in (["="], [":"])}
        else:
            return []
        return [other for other, tokens in self._added_tokens.items() if other is not part and names & tokens]

    @property
    def paths(self) -> list[str]:
        """The files that have its parts."""
        return list(dict.fromkeys(part.edit.place.path for part in self.parts))

    @cached_property
    def old_statements(self) -> set[Statement]:
        return {statement for part in self.parts for statement in part.removed}

    @cached_property
    def _added_tokens(self) -> dict[Part, set[str]]:
        return {part: {token for one in part.added for token in tokens_of(one)} for part in self.parts}

    def _find_parts(self) -> list[Part]:
        sources = list(filter(is_source, self._paths))
        if parts := self._parts_in(sources):
            return _essential(parts) or parts
        self.as_text = True
        return self._parts_in(sources) or self._parts_in(self._paths)

    def _parts_in(self, paths: list[str]) -> list[Part]:
        self.is_cut_short = len(paths) > MAX_FILES
        before: dict[Place, Body] = {}
        after: dict[Place, Body] = {}
        for path in paths[:MAX_FILES]:
            old, new = self.outline_at(self.parent, path), self.outline_at(self.sha, path)
            for scope in dict.fromkeys([*new.scopes, *old.scopes]):
                if old.written(scope) != new.written(scope):
                    before[Place(path, scope)], after[Place(path, scope)] = old.body(scope), new.body(scope)
        return [part for edit in _edits(before, after) for part in edit.parts()]


def _edits(before: dict[Place, Body], after: dict[Place, Body]) -> Iterator[Edit]:
    """A function that the change moved or renamed is compared with what it was."""
    vanished = [place for place, body in after.items() if not body.statements]
    for place, body in after.items():
        origin = place
        if body.statements and not before[place].statements:
            statements = set(body.statements)
            shared = [(len(statements.intersection(before[old].statements)), old) for old in vanished[:200]]
            count, likeliest = max(shared, default=(0, place))
            if 2 * count >= max(len(statements), len(before[likeliest].statements)):
                origin = likeliest
                vanished.remove(origin)
        if body.statements:
            yield Edit(origin, before[origin], place, body)
    yield from (Edit(place, before[place], place, Body()) for place in vanished)


def _essential(parts: list[Part]) -> list[Part]:
    """Without logging and version bumps, and without the imports that only follow from the other parts."""
    used = {token for part in parts for one in part.added if not _is_import(one) for token in tokens_of(one)}

    def is_incidental(statement: Statement, part: Part) -> bool:
        if _is_import(statement):
            return statement not in part.added or tokens_of(statement)[-1] in used
        return _INCIDENTAL_STATEMENT.match(statement.replace("\0", " ")) is not None

    def only_reorders_imports(part: Part) -> bool:
        return all(_is_import(one) and part.edit.old_counts[one] for one in part.added)

    return [
        part
        for part in parts
        if not (own := [*part.added, *part.removed])
        or not (all(is_incidental(one, part) for one in own) or (part.added and only_reorders_imports(part)))
    ]


def _is_import(statement: Statement) -> bool:
    return statement.startswith(("import\0", "from\0", "#\0include\0"))
