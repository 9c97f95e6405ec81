"""Explains a crash on a name that an `except ImportError` left unbound, or set to None."""

import ast
import re
from dataclasses import dataclass

from index.crash.python_nodes import imported_names, module_of, own_nodes
from index.crash.site import CrashSite
from signatures.facts import Failure

_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_NONE = re.compile(r"'NoneType' object (?:is not callable|has no attribute '(\w+)')")
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError"}


@dataclass(frozen=True, slots=True)
class FailedImport:
    name: str
    module: str
    """What the file tries to import the name from."""
    line: int
    """Of the import."""
    statement: str
    """The import, as it can be run alone."""


def failed_import(failure: Failure, site: CrashSite) -> FailedImport | None:
    """The swallowed import that must have failed for the crashing statement to fail like this."""
    if site.called:
        return None
    if undefined := _UNDEFINED.match(failure.message):
        names = {undefined[1]}
    elif none := _NONE.match(failure.message):
        names = _used_as(site, none[1])
    else:
        return None
    if len(names) != 1:
        return None
    name = names.pop()
    return next(
        (found for node in module_of(site).body if (found := _guarded(node, name, site, bool(undefined)))), None
    )


def _used_as(site: CrashSite, attribute: str | None) -> set[str]:
    """What the statement reads the attribute of, or calls if there is none. A method call never counts as a callee."""
    parts = list(own_nodes(site))
    if attribute:
        return {ast.unparse(node.value) for node in parts if isinstance(node, ast.Attribute) and node.attr == attribute}
    outermost = next((node for node in parts if isinstance(node, ast.Call)), None)
    return {ast.unparse(outermost.func)} if outermost else set()


def _guarded(node: ast.stmt, name: str, site: CrashSite, is_undefined: bool) -> FailedImport | None:
    if not isinstance(node, ast.Try | ast.With) or not _swallows_import_errors(node):
        return None
    if any(_rebinds(each, name) for other in module_of(site).body if other is not node for each in ast.walk(other)):
        return None
    handlers = node.handlers if isinstance(node, ast.Try) else []
    fallbacks = [each for handler in handlers for each in handler.body if _binds(each, name)]
    sets_none = any(isinstance(each, ast.Assign | ast.AnnAssign) and _is_none(each.value) for each in fallbacks)
    if fallbacks if is_undefined else not sets_none:
        return None
    for statement in node.body:
        if isinstance(statement, ast.Import | ast.ImportFrom) and (module := imported_names(statement).get(name)):
            module = _absolute(module, site)
            wanted = next(
                alias.name for alias in statement.names if name in (alias.asname, alias.name.partition(".")[0])
            )
            alone = f"from {module} import {wanted}" if isinstance(statement, ast.ImportFrom) else f"import {wanted}"
            return FailedImport(name, module, statement.lineno, alone)
    return None


def _swallows_import_errors(node: ast.Try | ast.With) -> bool:
    caught = [handler.type for handler in node.handlers] if isinstance(node, ast.Try) else []
    caught += [item.context_expr for item in node.items] if isinstance(node, ast.With) else []
    names = {each.id for kind in caught if kind for each in ast.walk(kind) if isinstance(each, ast.Name)}
    return None in caught or not names.isdisjoint({*_IMPORT_ERRORS, "Exception"})


def _rebinds(node: ast.AST, name: str) -> bool:
    is_stored = isinstance(node, ast.Name) and node.id == name and not isinstance(node.ctx, ast.Load)
    return is_stored or (isinstance(node, ast.arg) and node.arg == name)


def _binds(statement: ast.stmt, name: str) -> bool:
    return name in imported_names(statement) or any(_rebinds(node, name) for node in ast.walk(statement))


def _is_none(value: ast.expr | None) -> bool:
    parts = value.elts if isinstance(value, ast.Tuple) else [value]
    return all(isinstance(part, ast.Constant) and part.value is None for part in parts)


def _absolute(module: str, site: CrashSite) -> str:
    name = module.lstrip(".")
    level = len(module) - len(name)
    own = site.tree.layout.module_of(site.path) or site.path
    return ".".join(filter(None, [*own.split("/")[:-level], name])) if level else module
