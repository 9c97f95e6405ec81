"""Finds the statement of the project's own code at which a failure happened."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from index.code.dating.frames import find_clues, script_clue
from index.code.dating.native import NativeClue, PlaceClue, find_native_clues, is_quoted
from index.code.facts import Build
from index.code.printed import MAX_MESSAGE_CHARACTERS, is_shipped_source, only_printer
from index.code.trees import Tree, Trees
from index.syntax import SourceFile, Statement, language_of, read_syntax
from signatures.facts import Failure, Frame

_MOST_VERSIONS_PARSED = 6
_WORDED_BY_PYTHON = frozenset(
    ("AttributeError", "ImportError", "IndexError", "KeyError", "ModuleNotFoundError", "NameError", "TypeError")
)
_ASSERTION = re.compile(r"\b[A-Z_]{5,40}\(.{6,}\)(?= failed)")


@dataclass(frozen=True, slots=True)
class CrashSite:
    """A statement, in a version of its file that the failure fits."""

    tree: Tree
    path: str
    source: SourceFile
    line: int
    statement: Statement
    called: tuple[Frame, ...] = ()
    """The frames further in, which are other projects'."""
    caller: Frame | None = None
    """The frame before it, if that is another package's."""
    is_quoted: bool = False
    """The error has the statement's own text: its message, or the condition that it asserts."""

    @property
    def is_check(self) -> bool:
        """Whether the statement is there to refuse something, and did not fail by accident."""
        return self.is_quoted or self.statement.kind in ("assert", "raise")

    @property
    def is_relaying(self) -> bool:
        """Whether it only reports that a call failed, as `CHECK(call())` does."""
        return self.statement.kind == "assert" and not self.is_python and not self.is_quoted

    @property
    def is_python(self) -> bool:
        return language_of(self.path) == "python"

    @property
    def is_import(self) -> bool:
        return self.statement.kind == "import"

    @property
    def function(self) -> str | None:
        """The bare name of the function that it is in."""
        function = self.statement.function
        return function.names[-1] if function and function.names else None


def find_failing_site(failure: Failure, build: Build, trees: Trees, python_site: CrashSite | None) -> CrashSite | None:
    """The statement that failed, in any language: by native file and line, by Python frame, or by its message."""
    if native := _native_site(failure, build, trees):
        return native
    python_site = python_site or _script_site(failure, build, trees)
    if failure.is_wrapper or failure.type in _WORDED_BY_PYTHON or (python_site and python_site.is_check):
        return python_site
    return _printing_site(failure, build, trees) or python_site


def find_python_site(failure: Failure, build: Build, trees: Trees) -> CrashSite | None:
    """The innermost Python frame that is in the package. None if there is none, or no version of the build fits it."""
    frames, layout = failure.frames, trees.layout
    own = (at for at in reversed(range(len(frames))) if frames[at].language == "python")
    at = next((at for at in own if layout.find_module(frames[at])), None)
    if at is None:
        return None
    place = layout.find_module(frames[at]), frames[at].line
    clue = next((clue for clue in find_clues([failure], layout) if (clue.module, clue.line) == place), None)
    if clue is None:
        return None
    for tree in trees.of_build(build):
        path = tree.path_of(clue.module)
        source = tree.read(path) if path else None
        if path and source and clue.fits(source):
            caller = frames[at - 1] if at and not layout.find_module(frames[at - 1]) else None
            return site_at(tree, path, clue.line, frames[at + 1 :], caller)
    return None


def _script_site(failure: Failure, build: Build, trees: Trees) -> CrashSite | None:
    """The innermost frame in a script of the checkout, such as a converter. Only its text tells it from a namesake."""
    frames = failure.frames
    if any(frame.language == "python" and trees.layout.find_module(frame) for frame in frames):
        return None
    scripts = [(at, path) for at, frame in enumerate(frames) if (path := trees.layout.find_script(frame))]
    if not scripts:
        return None
    at, path = scripts[-1]
    if (clue := script_clue(frames[at], path)) is None:
        return None
    for tree in trees.of_build(build) or filter(None, [trees.default_branch()]):
        if (source := tree.read(path)) and clue.fits(source):
            return site_at(tree, path, clue.line, frames[at + 1 :])
    return None


def site_at(
    tree: Tree, path: str, line: int, called: tuple[Frame, ...] = (), caller: Frame | None = None
) -> CrashSite | None:
    """None where the file cannot be read, or no statement holds the line."""
    syntax = read_syntax(tree.read(path), path)
    statement = syntax.statement_at(line) if syntax else None
    return CrashSite(tree, path, syntax.source, line, statement, called, caller) if syntax and statement else None


def _native_site(failure: Failure, build: Build, trees: Trees) -> CrashSite | None:
    """By the file and line in the error, or else by the innermost native frame that is in the repository."""
    if trees.history is None:
        return None
    for clues in find_native_clues(failure, trees.history.paths, trees.package):
        sites = list(_fitting(clues[0], failure, trees.of_build(build)[::-1]))
        # Where the build can be several versions, a bare line number may mean another statement in each.
        if sites and (sites[0].is_quoted or len({site.statement.meaning for site in sites}) == 1):
            return sites[0]
    return None


def _fitting(clue: NativeClue, failure: Failure, versions: list[Tree]) -> Iterator[CrashSite]:
    """One site for each distinct text of the clue's line."""
    inner = next((at for at, frame in enumerate(failure.frames[::-1]) if frame.line == clue.line), 0)
    called = failure.frames[-inner:] if inner and not isinstance(clue, PlaceClue) else ()
    seen: set[str] = set()
    for tree in versions:
        for path in clue.paths:
            source = tree.read(path)
            if source is None or source.line(clue.line) in seen or not clue.fits(source):
                continue
            seen.add(source.line(clue.line))
            syntax = read_syntax(source, path)
            if syntax and (statements := list(filter(clue.explains, syntax.statements_on(clue.line)))):
                quoted = is_quoted(statements[-1], failure.message)
                yield CrashSite(tree, path, source, clue.line, statements[-1], called, is_quoted=quoted)
            if len(seen) == _MOST_VERSIONS_PARSED:
                return


def _printing_site(failure: Failure, build: Build, trees: Trees) -> CrashSite | None:
    """The one statement that prints the message: in the build, or on the default branch for an unknown one."""
    tree = next(reversed(trees.of_build(build)), None) or trees.default_branch()
    if tree is None or tree.commit is None:
        return None
    # Python's frames stop at an extension module, but would show a Python statement that raised the error.
    if printer := only_printer(failure.message, tree, _is_native_source if failure.frames else is_shipped_source):
        return CrashSite(tree, printer.path, printer.source, printer.statement.line, printer.statement, is_quoted=True)
    return _only_assertion(failure.message, tree)


def _is_native_source(path: str) -> bool:
    return is_shipped_source(path) and language_of(path) != "python"


def _only_assertion(message: str, tree: Tree) -> CrashSite | None:
    """The one assertion that a message spells out, as `ASSERT(count <= LIMIT) failed` does."""
    quoted = _ASSERTION.search(message[:MAX_MESSAGE_CHARACTERS])
    paths = tree.search(quoted[0], is_shipped_source).paths if quoted else []
    syntax = read_syntax(tree.read(paths[0]), paths[0]) if len(paths) == 1 else None
    found = [each for each in syntax.statements_with(quoted[0]) if each.kind == "assert"] if syntax and quoted else []
    if syntax is None or len(found) != 1:
        return None
    return CrashSite(tree, paths[0], syntax.source, found[0].line, found[0], is_quoted=True)
