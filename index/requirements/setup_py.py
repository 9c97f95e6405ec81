"""Reads the requirements in a `setup.py` from its syntax tree, by following which strings can reach `setup()`."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from packaging.utils import canonicalize_name

from index.requirements.formats import Include, RequirementsEntry
from index.requirements.needs import PYTHON, Need, read_need
from index.requirements.rewrites import Rewrites
from index.syntax import SourceFile
from index.syntax.python_ast import parse

_FILE_ENDINGS = (".txt", ".in")
_MAX_STEPS = 20_000
_MAIN_GUARD = "__name__ == '__main__'"


def read_setup_py(text: str, path: str) -> list[RequirementsEntry | Rewrites]:
    module = parse(SourceFile(text.encode()))
    if module is None:
        return []
    try:
        rewrites = Rewrites.in_script(module)
        return [*dict.fromkeys(_Script(module, path).entries()), *([rewrites] if rewrites else [])]
    except RecursionError:
        return []


class _Script:
    def __init__(self, module: ast.Module, path: str) -> None:
        self._path = path
        self._steps = 0
        self._values: defaultdict[str, list[ast.expr]] = defaultdict(list)
        """What is put into each variable, or returned by each function."""
        self._items: defaultdict[str, dict[str, list[ast.expr]]] = defaultdict(lambda: defaultdict(list))
        """What is put under each key of each dictionary."""
        self._conditional: set[ast.AST] = set()
        self._arguments: dict[str | None, ast.expr] = {}
        for node in ast.walk(module):
            self._note(node)
        for scope in ast.walk(module):
            if isinstance(scope, ast.Module | ast.FunctionDef):
                self._doubt_replaced(scope)

    def entries(self) -> Iterator[RequirementsEntry]:
        if required := self._arguments.get("install_requires"):
            yield from self._entries(required, frozenset())
        for extra, values in self._dictionary(self._arguments.get("extras_require")).items():
            entries = (entry for value in values for entry in self._entries(value, frozenset()))
            # setuptools reads a key such as `:python_version<"3.8"` as a marker.
            yield from (replace(each, extra=extra, conditional=each.conditional or ":" in extra) for each in entries)
        python = self._arguments.get("python_requires")
        for value in self._values[python.id] if isinstance(python, ast.Name) else filter(None, [python]):
            if (text := _text(value)) and (need := read_need(f"{PYTHON} {text}", self._path, value.lineno)):
                yield replace(need, conditional=value in self._conditional)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    self._store(target, value)
            case ast.AugAssign(target=target, value=value) | ast.AnnAssign(target=target, value=ast.expr() as value):
                self._store(target, value)
            case ast.withitem(context_expr=value, optional_vars=ast.expr() as target):
                self._store(target, value)
            case ast.For(target=target, iter=value):
                self._store(target, value)
            case ast.Call(func=ast.Attribute(value=target, attr="append" | "extend" | "update"), args=[value]):
                self._store(target, ast.List([value]) if _text(value) else value)
            case ast.Call(func=ast.Name(id="setup") | ast.Attribute(attr="setup"), keywords=keywords):
                self._arguments |= {keyword.arg: keyword.value for keyword in keywords}
            case ast.FunctionDef(name=name):
                returns = (each for each in ast.walk(node) if isinstance(each, ast.Return))
                self._values[name] += [each.value for each in returns if each.value]
            case ast.If(test=test) | ast.IfExp(test=test) if node not in self._conditional:
                if ast.unparse(test) != _MAIN_GUARD:
                    self._conditional.update(ast.walk(node))
            case ast.Try(handlers=[_, *_]) | ast.Match():
                self._conditional.update(ast.walk(node))

    def _doubt_replaced(self, scope: ast.Module | ast.FunctionDef) -> None:
        """Mark a value as doubtful where its variable is assigned again without building on it."""
        assigned: dict[str, list[ast.expr]] = {}
        for node in sorted(_assignments(scope), key=lambda each: each.lineno):
            for target in map(ast.unparse, node.targets):
                if not any(isinstance(each, ast.expr) and _is(each, target) for each in ast.walk(node.value)):
                    self._conditional.update(each for value in assigned.pop(target, []) for each in ast.walk(value))
                assigned.setdefault(target, []).append(node.value)

    def _store(self, target: ast.expr, value: ast.expr) -> None:
        match target:
            case ast.Name(id=name) if isinstance(value, ast.Dict):
                for key, values in self._dictionary(value).items():
                    self._items[name][key] += values
            case ast.Name(id=name):
                self._values[name].append(value)
            case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=str(key))):
                self._items[name][key].append(value)

    def _dictionary(self, node: ast.expr | None) -> dict[str, list[ast.expr]]:
        match node:
            case ast.Dict(keys=keys, values=values):
                return {text: [value] for key, value in zip(keys, values, strict=True) if (text := _text(key))}
            case ast.Call(func=ast.Name(id="dict"), keywords=keywords):
                return {keyword.arg: [keyword.value] for keyword in keywords if keyword.arg}
            case ast.Name(id=name):
                return dict(self._items[name])
        return {}

    def _entries(self, node: ast.expr, seen: frozenset[str]) -> Iterator[RequirementsEntry]:
        """The requirements and the files that an expression may be made from."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise RecursionError
        match node:
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                yield from (entry for part in parts for entry in self._listed(part, seen))
            case ast.Name(id=name) if name not in seen:
                yield from (entry for value in self._bound(name, node) for entry in self._entries(value, seen | {name}))
            case ast.Subscript(value=ast.Name(id=name), slice=ast.Constant(value=str(key))):
                values = [] if (item := f"{name}[{key}]") in seen else self._items[name].get(key, [])
                yield from (entry for value in values for entry in self._listed(value, seen | {item}))
                yield from self._named(node.value, [key], seen)
            case ast.Call() | ast.BinOp(op=ast.Div()) | ast.Constant() if file := _file_in(node):
                yield Include(file, conditional=node in self._conditional)
            case ast.Call(func=ast.Name(id=name), args=args) if args and name in self._values and all(map(_text, args)):
                yield from self._named(node.func, list(map(_text, args)), seen)
            case ast.ListComp(generators=loops) | ast.DictComp(generators=loops) | ast.GeneratorExp(generators=loops):
                if isinstance(node, ast.ListComp) and isinstance(node.elt, ast.Subscript):
                    yield from self._entries(node.elt.value, seen)
                yield from (entry for loop in loops for entry in self._entries(loop.iter, seen))
            case ast.IfExp(body=body, orelse=orelse):
                yield from (*self._listed(body, seen), *self._listed(orelse, seen))
            case _:
                children = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
                yield from (entry for child in children for entry in self._entries(child, seen))

    def _bound(self, name: str, use: ast.expr) -> list[ast.expr]:
        """The values that a name may have. `f` in repeated `with open(...) as f` means the nearest file."""
        values = self._values.get(name, [])
        opened = [value for value in values if isinstance(value, ast.Call) and ast.unparse(value.func).endswith("open")]
        if opened:
            earlier: list[ast.expr] = [value for value in opened if value.lineno <= use.lineno]
            return sorted(earlier, key=lambda each: each.lineno)[-1:]
        return values

    def _listed(self, node: ast.expr, seen: frozenset[str]) -> Iterator[RequirementsEntry]:
        """The requirement that an item of a list spells. Other strings, such as "utf-8", would parse as one too."""
        text = _text(node)
        if not text or text.endswith(_FILE_ENDINGS):
            yield from self._entries(node, seen)
        elif need := read_need(text, self._path, node.lineno):
            yield replace(need, conditional=node in self._conditional)

    def _named(self, table: ast.expr, names: list[str], seen: frozenset[str]) -> Iterator[Need]:
        """Look names up in a table of all dependencies, as `deps["numpy"]` and `deps_list("numpy")` do."""
        wanted = {canonicalize_name(name.partition("[")[0]) for name in names}
        return (entry for entry in self._entries(table, seen) if isinstance(entry, Need) and entry.name in wanted)


def _assignments(scope: ast.AST) -> Iterator[ast.Assign]:
    for node in ast.iter_child_nodes(scope):
        if isinstance(node, ast.Assign):
            yield node
        elif not isinstance(node, ast.FunctionDef | ast.expr):
            yield from _assignments(node)


def _is(node: ast.expr, target: str) -> bool:
    return isinstance(node, ast.Name | ast.Subscript) and ast.unparse(node) == target


def _text(node: ast.AST | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def _file_in(node: ast.expr) -> str | None:
    """The path that a string, `join(here, "requirements", "core.txt")` or `HERE / "requirements.txt"` spells."""
    parts = [_pattern(part) for part in _path_parts(node)]
    last = next((at for at, part in enumerate(parts) if part.endswith(_FILE_ENDINGS)), None)
    return None if last is None else "/".join(filter(None, parts[: last + 1]))


def _pattern(node: ast.expr) -> str:
    """`runtime_*.txt` for `f"runtime_{device}.txt"`."""
    return "".join(_text(part) or "*" for part in node.values) if isinstance(node, ast.JoinedStr) else _text(node)


def _path_parts(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return [*_path_parts(left), right]
        case ast.Call(args=args):
            return args
    return [node]
