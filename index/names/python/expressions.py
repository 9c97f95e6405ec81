"""Reads single expressions: dotted names, strings, and the strings that code computes."""

import ast
import re
from glob import escape

_HOLE = re.compile(r"%(?:\(\w+\))?[sdr]|\{[^{}]*\}")
_LITERALS = (ast.Dict, ast.List, ast.Tuple, ast.Set, ast.Constant)


def dotted(node: ast.expr) -> str:
    """`a.b` for `a.b`, `a.b(...)` and `a.b[...]`. Empty for any other expression."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else ""


def string_of(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def pattern_of(node: ast.AST) -> str:
    """A glob for every string that an expression can give, such as `--*-model`."""
    match node:
        case ast.Constant(value=str(text)):
            return escape(text)
        case ast.JoinedStr(values=parts):
            return "".join(map(pattern_of, parts))
        case ast.BinOp(op=ast.Add()):
            return pattern_of(node.left) + pattern_of(node.right)
        case (
            ast.BinOp(op=ast.Mod(), left=ast.Constant(value=str(text)))
            | ast.Call(func=ast.Attribute(attr="format", value=ast.Constant(value=str(text))))
        ):
            return "*".join(map(escape, _HOLE.split(text)))
    return "*"


def is_literal(node: ast.AST | None) -> bool:
    """Whether it is a constant, or a collection that spreads no other into itself."""
    is_spread = None in getattr(node, "keys", ()) or ast.Starred in map(type, getattr(node, "elts", ()))
    return isinstance(node, _LITERALS) and not is_spread


def finds_any_name(module: ast.Module) -> bool:
    """Whether a lazy module can find a name that no literal table in its file has."""
    tables: set[str] = set()
    for statement in module.body:
        if isinstance(statement, ast.Assign | ast.AnnAssign) and is_literal(statement.value):
            tables.update(map(dotted, statement.targets if isinstance(statement, ast.Assign) else [statement.target]))
    # A `__getattr__` that a function makes is judged by what that function is given, as an imported maker's is.
    made = {inner for statement in module.body if isinstance(statement, ast.FunctionDef) for inner in statement.body}
    for node in ast.walk(module):
        match node:
            case ast.Assign(targets=[ast.Subscript() as target], value=value) if dotted(target) == "sys.modules":
                if dotted(target.slice) == "__name__" and not _is_given_table(value, tables):
                    return True
            case ast.FunctionDef(name="__getattr__", args=ast.arguments(args=[asked])):
                if node not in made and _passes_on(node.body, asked.arg, tables):
                    return True
            case ast.ImportFrom(names=names) if any((each.asname or each.name) == "__getattr__" for each in names):
                return True
            case ast.Assign(targets=targets, value=value) if "__getattr__" in _names_in(*targets):
                if not _is_given_table(value, tables):
                    return True
    return False


def _passes_on(body: list[ast.stmt], asked: str, tables: set[str]) -> bool:
    """Whether a `__getattr__` uses the name that it is asked for before a table has vouched for it."""
    for statement in body:
        match statement:
            case ast.If(test=ast.Compare(left=ast.Name(id=name), ops=[test], comparators=[other])) if (
                name == asked and _is_table(other, tables)
            ):
                is_negated = isinstance(test, ast.NotIn | ast.NotEq)
                others = statement.body if is_negated else statement.orelse
                if _passes_on(others, asked, tables):
                    return True
                if is_negated and isinstance(others[-1], ast.Raise):
                    return False
            case ast.Raise():
                return False
            case _:
                nodes = list(ast.walk(statement))
                looked_up = any(
                    isinstance(each, ast.Subscript | ast.Call) and dotted(each).removesuffix(".get") in tables
                    for each in nodes
                )
                if asked in _names_in(statement):
                    return not looked_up
    return False


def _is_table(node: ast.expr, tables: set[str]) -> bool:
    return is_literal(node) or dotted(node).removesuffix(".keys") in tables


def _is_given_table(call: ast.expr, tables: set[str]) -> bool:
    given = [*call.args, *(each.value for each in call.keywords)] if isinstance(call, ast.Call) else []
    return any(_is_table(each, tables) and not isinstance(each, ast.Constant) for each in given)


def _names_in(*nodes: ast.AST) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}
