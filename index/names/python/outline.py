"""What a Python file defines: its top-level names, its classes' members and its functions' parameters."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from index.names.python.expressions import dotted, finds_any_name, string_of
from index.syntax import SourceFile
from index.syntax.python_ast import parse

_CACHED_OUTLINES = 1024
_WRITES_GLOBALS = re.compile(
    r"globals\(\)(?:\[.*\] *=[^=]|\.update|\.setdefault|[,)]|$)|^(?:locals|vars)\(\)"
    r"|setattr\(\s*(?:sys\.|\w*(?:mod|this))"
    r"|^\s*exec\(|^\s+(?:locals|vars)\(\)(?:\[.*\] *=[^=]|\.update)|sys\.modules\[__name__\](?! *= )",
    re.MULTILINE,
)
_FIELD_CALLS = ("attr.ib", "attr.field", "attrs.field", "attrib")
_AVAILABILITY = re.compile(r"(?i)availab|find_spec|installed|\b_?ha(?:s|ve)_|(?<!sys\.)version|is not None")
_SETTERS = ("setattr", "__setattr__", "register_buffer", "register_parameter", "add_module")


@dataclass(frozen=True, slots=True)
class Function:
    positional: tuple[str, ...]
    keywords: frozenset[str]
    required: frozenset[str]
    takes_any_count: bool
    takes_any_keyword: bool
    lines: range
    """From its first decorator to its end."""
    decorators: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Import:
    module: str
    """With its leading dots."""
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Alias:
    """An assignment such as `Old = New`."""

    dotted: str


@dataclass(frozen=True, slots=True)
class Binding:
    lines: range
    value: "Function | Class | Import | Alias | None" = None
    is_conditional: bool = False
    """Under an `if` or a `try`, or assigned by a method: it may be unset when the program runs."""
    is_for_typing: bool = False
    """Under `if TYPE_CHECKING`."""
    is_switched: bool = False
    """Under an `if` that asks for more than an installed dependency, such as a platform or a variable."""


@dataclass(slots=True)
class Class:
    bases: list[str]
    decorators: list[str]
    """Its metaclass counts as one."""
    members: defaultdict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    fields: dict[str, bool] = field(default_factory=dict)
    """Its annotated names in order, each with whether it has a default."""
    is_dynamic: bool = False
    """It computes the names of attributes."""


@dataclass(slots=True)
class Outline:
    names: defaultdict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))
    """The imports with a star are under `*`."""
    exported: frozenset[str] | None = None
    """`__all__`, if it is one literal."""
    is_lazy: bool = False
    """It finds names on demand, through `__getattr__` or a stand-in in `sys.modules`."""
    is_dynamic: bool = False
    """It writes to `globals()`."""
    finds_any: bool = False
    """It is lazy, and no table in the file limits the names that it finds."""


@lru_cache(maxsize=_CACHED_OUTLINES)
def outline_of(source: SourceFile) -> Outline | None:
    """None if the file cannot be parsed."""
    module = parse(source)
    if module is None:
        return None
    outline = Outline()
    try:
        _bind_all(module.body, outline.names)
        _settle_conditions(module, outline.names)
    except RecursionError:
        return None
    for statement in _statements(module.body):
        if isinstance(statement, ast.Assign):
            target = statement.targets[0]
            outline.is_lazy |= ast.unparse(target) == "sys.modules[__name__]"
            if dotted(target) == "__all__" and len(outline.names["__all__"]) == 1:
                outline.exported = _literal_strings(statement.value)
    text = "\n".join(source.lines)
    if "__all__." in text:
        outline.exported = None
    outline.is_lazy |= "__getattr__" in outline.names
    outline.finds_any = outline.is_lazy and finds_any_name(module)
    outline.is_dynamic = not outline.is_lazy and bool(_WRITES_GLOBALS.search(text))
    return outline


def _bind_all(
    body: list[ast.stmt], names: defaultdict[str, list[Binding]], conditional: bool = False, typing: bool = False
) -> None:
    for statement in body:
        for name, value in _bound_by(statement):
            names[name].append(Binding(_lines(statement), value, conditional, typing))
        if isinstance(statement, ast.If):
            tests = statement.test.values if isinstance(statement.test, ast.BoolOp) else [statement.test]
            is_for_typing = any(dotted(test).endswith("TYPE_CHECKING") for test in tests)
            known = {name: len(bound) for name, bound in names.items()}
            _bind_all(statement.body, names, conditional or not is_for_typing, typing or is_for_typing)
            _bind_all(statement.orelse, names, True, typing)
            if not is_for_typing and not _AVAILABILITY.search(ast.unparse(statement.test)):
                for name in names.keys() - _always_bound([statement]):
                    start = known.get(name, 0)
                    names[name][start:] = [replace(each, is_switched=True) for each in names[name][start:]]
        elif not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            _bind_all(_nested(statement), names, True, typing)


def _settle_conditions(module: ast.Module, names: defaultdict[str, list[Binding]]) -> None:
    """Adds the names that functions declare global, and marks as conditional only those that a path leaves unset."""
    certain = _always_bound(module.body)
    for statement in _statements(module.body, into_functions=True):
        if isinstance(statement, ast.Global):
            for name in statement.names:
                names[name].append(Binding(_lines(statement)))
        elif isinstance(statement, ast.Delete):
            certain -= set(map(dotted, statement.targets))
    for name in names.keys() - {"*"}:
        names[name] = [replace(binding, is_conditional=name not in certain) for binding in names[name]]


def _always_bound(body: list[ast.stmt]) -> set[str]:
    """The names that a block binds on every path that does not raise."""
    names: set[str] = set()
    for statement in body:
        if isinstance(statement, ast.If):
            is_for_typing = dotted(statement.test).endswith("TYPE_CHECKING")
            paths = [statement.orelse] if is_for_typing else [statement.body, statement.orelse]
        elif isinstance(statement, ast.Try):
            paths = [statement.body + statement.orelse, *(handler.body for handler in statement.handlers)]
        else:
            names.update(name for name, _ in _bound_by(statement) if not isinstance(statement, ast.For))
            continue
        finished = [_always_bound(path) for path in paths if not (path and isinstance(path[-1], ast.Raise))]
        names |= set.intersection(*finished) if finished else set()
    return names


def _lines(statement: ast.stmt) -> range:
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    return range(first, (statement.end_lineno or first) + 1)


def _bound_by(statement: ast.stmt) -> Iterator[tuple[str, Function | Class | Import | Alias | None]]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            yield statement.name, _function(statement)
        case ast.ClassDef():
            yield statement.name, _class(statement)
        case ast.Import(names=aliases):
            for alias in aliases:
                root = alias.name.partition(".")[0]
                yield alias.asname or root, Import(alias.name if alias.asname else root)
        case ast.ImportFrom(module=module, names=aliases, level=level):
            for alias in aliases:
                yield alias.asname or alias.name, Import("." * level + (module or ""), alias.name)
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name() | ast.Attribute() as value):
            yield name, Alias(dotted(value))
        case ast.AnnAssign(value=None):
            pass
        case _:
            yield from ((target.id, None) for target in _targets(statement) if isinstance(target, ast.Name))


def _function(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Function:
    arguments = node.args
    positional = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
    named = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    required = positional[: len(positional) - len(arguments.defaults)]
    return Function(
        positional=tuple(positional),
        keywords=frozenset(argument.arg for argument in (*arguments.args, *arguments.kwonlyargs)),
        required=frozenset([*required, *(argument.arg for argument, default in named if default is None)]),
        takes_any_count=arguments.vararg is not None,
        takes_any_keyword=arguments.kwarg is not None,
        lines=_lines(node),
        decorators=tuple(map(dotted, node.decorator_list)),
    )


def _class(node: ast.ClassDef) -> Class:
    metaclasses = [keyword.value for keyword in node.keywords if keyword.arg == "metaclass"]
    found = Class([dotted(base) for base in node.bases], list(map(dotted, [*node.decorator_list, *metaclasses])))
    _bind_all(node.body, found.members)
    for statement in _statements(node.body):
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
            found.fields[statement.target.id] = statement.value is not None
            found.members[statement.target.id].append(Binding(_lines(statement), is_conditional=True))
        elif isinstance(statement, ast.Assign) and dotted(statement.value) in _FIELD_CALLS:
            found.fields[dotted(statement.targets[0])] = True
        elif isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) and statement.args.args:
            _add_assigned(statement.body, statement.args.args[0].arg, found)
    found.is_dynamic |= any(hook in found.members for hook in ("__getattr__", "__getattribute__", "__init_subclass__"))
    return found


def _add_assigned(body: list[ast.stmt], instance: str, owner: Class) -> None:
    """Adds the attributes that a method sets on its first argument."""
    for statement in _statements(body, into_functions=True):
        targets = _targets(statement)
        names = [each.attr for each in targets if isinstance(each, ast.Attribute) and dotted(each.value) == instance]
        if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
            targets.append(call.func)
            if dotted(call.func).rpartition(".")[2] in _SETTERS:
                constant = next(filter(None, map(string_of, call.args[:2])), None)
                names += [constant] if constant else []
                owner.is_dynamic |= constant is None
        owner.is_dynamic |= any("__dict__" in dotted(target) or dotted(target).startswith("vars") for target in targets)
        for name in names:
            owner.members[name].append(Binding(_lines(statement), is_conditional=True))


def _targets(statement: ast.stmt) -> list[ast.expr]:
    """What a statement assigns to, with tuples taken apart."""
    match statement:
        case ast.Assign():
            waiting = list(statement.targets)
        case ast.AnnAssign() | ast.AugAssign() | ast.For() | ast.AsyncFor():
            waiting = [statement.target]
        case ast.With() | ast.AsyncWith():
            waiting = [item.optional_vars for item in statement.items if item.optional_vars]
        case _:
            return []
    for target in waiting:
        if isinstance(target, ast.Tuple | ast.List):
            waiting += target.elts
        elif isinstance(target, ast.Starred):
            waiting.append(target.value)
    return waiting


def _statements(body: list[ast.stmt], into_functions: bool = False) -> Iterator[ast.stmt]:
    """Visits statements alone, which is several times faster than `ast.walk`."""
    for statement in body:
        yield statement
        if into_functions or not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield from _statements(_nested(statement), into_functions)


def _nested(statement: ast.stmt) -> list[ast.stmt]:
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        return []
    blocks = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
    return [each for block in blocks for part in ("body", "orelse", "finalbody") for each in getattr(block, part, ())]


def _literal_strings(node: ast.expr) -> frozenset[str] | None:
    strings = list(map(string_of, node.elts)) if isinstance(node, ast.List | ast.Tuple) else [None]
    return None if None in strings else frozenset(filter(None, strings))
