"""A Python crash site as `ast` nodes, for the probes that need Python's own rules of imports and binding."""

import ast
from collections.abc import Iterator

from index.crash.site import CrashSite
from index.syntax.python_ast import parse


def module_of(site: CrashSite) -> ast.Module:
    """Empty for a file that is not Python, or does not parse."""
    return (parse(site.source) if site.is_python else None) or ast.Module([], [])


def imports_of(site: CrashSite) -> dict[str, str]:
    """Each name that the crashing file imports, with its module."""
    return imported_names(module_of(site))


def own_nodes(site: CrashSite) -> Iterator[ast.AST]:
    """The nodes of the crashing statement, without those of the statements in its body."""
    statements = (node for node in ast.walk(module_of(site)) if isinstance(node, ast.stmt))
    around = [node for node in statements if node.lineno <= site.line <= (node.end_lineno or 0)]
    for child in ast.iter_child_nodes(around[-1]) if around else ():
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from ast.walk(child)


def imported_names(node: ast.AST) -> dict[str, str]:
    """Each name that the imports under a node bind, with its module. That of a relative import starts with a dot."""
    bound: dict[str, str] = {}
    for each in ast.walk(node):
        if isinstance(each, ast.Import):
            bound |= {alias.asname or alias.name.partition(".")[0]: alias.name for alias in each.names}
        elif isinstance(each, ast.ImportFrom):
            bound |= {alias.asname or alias.name: "." * each.level + (each.module or "") for alias in each.names}
    return bound
