"""Break a commit, or a run of commits, into the parts that a build needs."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib.resources import files

from index.code.fixes.parts import Edit, Part
from index.code.fixes.statements import TOP, Body, FileScopes, Place, body_between, outline
from index.code.fixes.tokens import Spelling, tokens_of
from index.code.layout import is_auxiliary
from index.git.commits import Commit
from index.git.history import History
from index.syntax import language_of

MAX_FILES = 50

_RULES = tomllib.loads(files(__package__).joinpath("incidental.toml").read_text(encoding="utf-8"))
_INCIDENTAL_FILE = re.compile("|".join(_RULES["files"]), re.IGNORECASE)
_NATIVE_TEST = re.compile(
    r"(?:^|/)(?:tests?|testing|testdata|benchmarks?|benches|docs?)/|(?:^|/)test[-_]|_tests?\.\w+$"
)
_INCIDENTAL_STATEMENT = re.compile("|".join(_RULES["statements"]))


def is_source(path: str) -> bool:
    """Whether a file can change what users run."""
    if _is_native(path):  # Native projects ship programs from folders such as `examples`, `tools` and `vendor`.
        return not _NATIVE_TEST.search(path)
    return not is_auxiliary(path) and not _INCIDENTAL_FILE.search(path)


def _is_native(path: str) -> bool:
    return language_of(path) not in (None, "python")


class FixChange:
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
        self._ends: dict[Place, tuple[str, str]] = {}
        self.as_text = False
        """It changes no statement, and is known by its lines: comments, documents or tests."""
        self.is_cut_short = False
        """It has more files than are followed."""
        self.parts = self._find_parts()

    def outline(self, blob: str | None, path: str) -> FileScopes:
        return outline(self._history.source(blob) if blob else None, path, self.as_text)

    def has(self, blob: str | None, place: Place) -> bool:
        if blob is None or place.scope == TOP:
            return blob is not None
        return bool(self._read_alone(blob, place)) or self.outline(blob, place.path).has(place.scope)

    def body(self, blob: str | None, place: Place) -> Body:
        if body := self._read_alone(blob, place):
            return body
        whole = self.outline(blob, place.path)
        if place.scope != TOP and _is_native(place.path) and len(written := whole.written(place.scope)) == 1:
            self._ends[place] = written[0][0], written[0][-1]
        return whole.body(place.scope)

    def _read_alone(self, blob: str | None, place: Place) -> Body | None:
        """Read one definition between its known first and last lines, without parsing the rest of a long file."""
        ends = self._ends.get(place)
        return body_between(self._history.source(blob), place, *ends) if blob and ends else None

    def outline_at(self, sha: str | None, path: str) -> FileScopes:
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
    def old_statements(self) -> set[Spelling]:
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
    """The edits to each scope. A function that the change moved or renamed is compared with what it was."""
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
    """Drop the parts that only log, bump a version, or bind and unbind the names that the other parts use."""
    used = {token for part in parts for one in part.added if not _is_import(one) for token in tokens_of(one)}
    removed = (one for part in parts for one in part.removed)
    disused = {token for one in removed for token in tokens_of(one) if token != _initialised(one)} - used

    def is_incidental(statement: Spelling, part: Part) -> bool:
        if statement not in part.added:
            if _is_import(statement) or _initialised(statement) in disused:
                return True
        elif _is_import(statement):
            return tokens_of(statement)[-1] in used or statement in part.edit.old_counts
        return _INCIDENTAL_STATEMENT.match(statement.replace("\0", " ")) is not None

    statements = {part: [*part.added, *part.removed] for part in parts}
    return [part for part, own in statements.items() if not own or not all(is_incidental(one, part) for one in own)]


def _initialised(statement: Spelling) -> str | None:
    """Return the name that a statement sets to a plain value, which does nothing until the name is used."""
    tokens = tokens_of(statement)
    return tokens[-3] if len(tokens) >= 3 and tokens[-2] in ("=", ":=") and "(" not in tokens else None


def _is_import(statement: Spelling) -> bool:
    return statement.startswith(("import\0", "from\0", "#include\0", "use\0"))
