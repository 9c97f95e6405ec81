"""Finds the change after which the crashing Python code stops using the name that the error is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from index.code.subjects import subject_of
from index.code.trees import Tree
from index.crash.blame import error_text
from index.crash.edits import edits_of, moved_elsewhere, same_scope
from index.crash.site import CrashSite, site_at
from index.git.commits import Commit
from index.git.history import History
from index.search.keywords import keywords
from index.syntax import SourceFile, Statement, read_syntax
from signatures.facts import Failure

# An attribute that None or a built-in type lacks is about the value, and any rewrite of the line would drop it.
_BUILT_IN = "NoneType|str|int|float|bool|bytes|list|dict|tuple|set|generator|function"
_IMPORT_OF = r"^[ \t]*(?:from|import) +"
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_MISSING = re.compile(
    rf"(?:module '(?P<module>[\w.]+)'|'(?!(?:{_BUILT_IN})')\w+'(?: object)?) has no attribute '(?P<attribute>\w+)'"
    r"|cannot import name '(\w+)'|[Uu]nexpected keyword argument '(\w+)'|^KeyError: '(\w+)'$"
    r"|No module named '(?:\w+\.)*(\w+)'"
)


@dataclass(frozen=True, slots=True)
class NameChange:
    commit: Commit
    name: str
    is_removed: bool
    """Otherwise the use stays, but is now bound, behind a new condition, or inside a function."""


def missing_name(failure: Failure, site: CrashSite) -> str | None:
    """The name in the crashing statement that the error says is missing, or whose import failed."""
    if site.is_import and site.called:
        root = "".join(token.text for token in site.statement.tokens[1:2])
        return root if any(frame.file.startswith(f"{root}/") for frame in site.called) else None
    found = _MISSING.search(error_text(failure))
    name = found[found.lastindex] if found and found.lastindex else None
    is_direct = all(frame.function in ("__getattr__", "__getattribute__", "__getitem__") for frame in site.called)
    return name if name and is_direct and _uses(site.statement, name) else None


def change_of_name(name: str, site: CrashSite, history: History, later: Sequence[Commit]) -> NameChange | None:
    """The first of the `later` commits that takes the name out of the crashing function, or guards it."""
    exposure = _least_guards(same_scope(site, site.source) or [], name)
    is_imported_whole = site.is_import and bool(site.called)
    word = re.compile(rf"{_IMPORT_OF if is_imported_whole else ''}\b{re.escape(name)}\b", re.MULTILINE)

    def uses(source: SourceFile) -> list[str]:
        return [line for line in source.lines if name in line and word.search(line)]

    for edit in edits_of(site.path, history, later):
        if uses(edit.before) == uses(edit.after) or (scope := same_scope(site, edit.after)) is None:
            if uses(edit.after):
                continue
            return None  # The whole function went, which says nothing of the name.
        guards = _least_guards(scope, name)
        if guards is None and len(uses(edit.after)) < len(uses(edit.before)):
            return None if moved_elsewhere(edit, history, word) else NameChange(edit.commit, name, True)
        if guards is None or (exposure is not None and guards > exposure):
            return NameChange(edit.commit, name, False) if guards or _was_made_lazy(site) else None
    return None


def mending_of_undefined(
    failure: Failure, site: CrashSite, history: History, later: Sequence[Commit]
) -> NameChange | None:
    """For a name that the file never binds: the first commit that binds it, or takes it out of the function."""
    found = _UNDEFINED.match(error_text(failure))
    if not found or site.called or _binds(site, site.source, found[1]):
        return None
    name = found[1]
    word = re.compile(rf"\b{re.escape(name)}\b")
    for edit in edits_of(site.path, history, later):
        if [*filter(word.search, edit.before.lines)] == [*filter(word.search, edit.after.lines)]:
            continue
        if (scope := same_scope(site, edit.after)) is None:
            return None
        if not any(word.search(token.text) for each in scope for token in each.tokens):
            return None if moved_elsewhere(edit, history, word) else NameChange(edit.commit, name, True)
        if _binds(site, edit.after, name):
            return NameChange(edit.commit, name, False)
    return None


def _binds(site: CrashSite, source: SourceFile, name: str) -> bool:
    """Whether the file's top level or the crashing function imports, defines or assigns the name."""
    syntax = read_syntax(source, site.path)
    return any(
        (each.kind == "import" and name in each.identifiers) or each.names == (name,) or each.meaning[:2] == (name, "=")
        for each in (syntax.statements_with(name) if syntax else ())
        if each.scope[: len(each.scope) - len(each.names)] in ((), site.statement.scope)
    )


def renaming_of_method(site: CrashSite, history: History, later: Sequence[Commit]) -> Commit | None:
    """The change that renamed a method which another package called as its own: it overrode theirs by accident."""
    function, caller = site.function, site.caller
    if function is None or caller is None or f"self.{function}(" not in (caller.source or ""):
        return None
    crashed = site.source.line(site.line)
    for edit in edits_of(site.path, history, later):
        if not edit.after.defines(function):
            is_named = set(keywords(function)) - {function} <= set(keywords(subject_of(edit.commit)))
            return edit.commit if is_named and crashed in map(str.strip, edit.after.lines) else None
    return None


def only_use(failure: Failure, tree: Tree) -> CrashSite | None:
    """For an error with no traceback: the one statement of the package that reads the module's missing attribute."""
    found = _MISSING.search(error_text(failure))
    if not found or not found["module"]:
        return None
    expression = f"{found['module']}.{found['attribute']}"
    word = re.compile(rf"\b{re.escape(expression)}\b")
    paths = (path for module in tree.modules() if module.endswith(".py") and (path := tree.path_of(module)))
    hits = [
        (path, number)
        for path in paths
        if (source := tree.read(path))
        for number, line in enumerate(source.lines, start=1)
        if expression in line and word.search(line)
    ]
    return site_at(tree, *hits[0]) if len(hits) == 1 else None


def _was_made_lazy(site: CrashSite) -> bool:
    """Whether the statement is an import at the top of its file, so that moving it into a function mends it."""
    return site.function is None and site.is_import


def _least_guards(scope: Sequence[Statement], name: str) -> int | None:
    """How many `if` and `try` statements stand around the most exposed use in a scope. None if there is no use."""
    uses = (each for each in scope if each.kind != "function" and _uses(each, name))
    return min((sum(outer.kind in ("if", "try") for outer in each.nesting[:-1]) for each in uses), default=None)


def _uses(statement: Statement, name: str) -> bool:
    """Whether a statement uses the name as an import, an attribute, a keyword or a key, and not as a variable."""
    if statement.kind == "import" or name in statement.strings:
        return name in statement.identifiers or name in statement.strings
    pairs = [(left.text, right.text) for left, right in pairwise(statement.tokens)]
    is_interpolated = any(f".{name}" in token.text for token in statement.tokens if token.kind == "f-string")
    return (".", name) in pairs or (name, "=") in pairs[1:] or is_interpolated
