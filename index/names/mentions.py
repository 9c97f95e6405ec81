"""What a Python file mentions: its strings, its tables of values, its flags, and the names that it uses."""

import ast
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from index.code.source import SourceFile
from index.code.syntax import parse
from index.names.outline import dotted, string_of

_CACHED_FILES = 256
_LONGEST_VALUE = 200
_FLAG_CALLS = ("add_argument", "add_option", "option", "Option")


class Table(NamedTuple):
    """A literal list, set or dictionary, or the first arguments of all calls to one function."""

    values: frozenset[str]
    flags: frozenset[str] = frozenset()
    """The flag whose choices these are, in each of its spellings."""


@dataclass(slots=True)
class Mentions:
    strings: dict[str, int] = field(default_factory=dict)
    """Each short string and each key of a `dict(...)` call, with a line that has it."""
    tables: list[Table] = field(default_factory=list)
    flags: dict[str, int] = field(default_factory=dict)
    field_flags: dict[str, int] = field(default_factory=dict)
    """Fields of a dataclass that have a help text, of which HfArgumentParser makes flags."""
    commands: dict[str, int] = field(default_factory=dict)
    parsers: int = 0
    """How many command-line parsers it builds, those of subcommands included."""
    keywords: set[tuple[str, str]] = field(default_factory=set)
    """The last part of a function's name, and a keyword that it is called with."""
    attributes: set[str] = field(default_factory=set)
    """Each attribute that is read, alone and with the name before it."""
    imports: set[str] = field(default_factory=set)
    """Dotted names that are imported outside any `try` or `if`. Relative ones keep their leading dots."""


@lru_cache(maxsize=_CACHED_FILES)
def mentions_in(source: SourceFile) -> Mentions | None:
    """None if the file cannot be parsed."""
    module = parse(source)
    if module is None:
        return None
    found = Mentions()
    first_arguments: dict[str, set[str]] = {}
    choices_of: dict[ast.AST, frozenset[str]] = {}
    waiting: list[tuple[ast.AST, bool]] = [(module, False)]
    for node, is_guarded in waiting:
        is_guarded |= isinstance(node, ast.Try | ast.If)
        waiting += [(child, is_guarded) for child in ast.iter_child_nodes(node)]
        if isinstance(node, ast.Call):
            _add_call(node, found, first_arguments, choices_of)
        elif isinstance(node, ast.Import | ast.ImportFrom) and not is_guarded:
            found.imports.update(_imported(node))
        else:
            _add_value(node, found, choices_of.get(node, frozenset()))
    found.tables += [Table(frozenset(values)) for values in first_arguments.values() if len(values) > 1]
    return found


def _add_value(node: ast.AST, found: Mentions, flags: frozenset[str]) -> None:
    match node:
        case ast.Constant(value=str(text)) if len(text) <= _LONGEST_VALUE:
            found.strings.setdefault(text, node.lineno)
        case ast.Attribute(ctx=ast.Load()):
            found.attributes.update((node.attr, dotted(node)))
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            firsts = (item.elts[0] if isinstance(item, ast.Tuple) and item.elts else item for item in items)
            _add_table(found, list(map(string_of, firsts)), flags)
        case ast.Dict(keys=keys):
            _add_table(found, list(map(string_of, keys)), flags)
        case ast.ClassDef(body=body):  # The values of an enumeration.
            _add_table(found, [string_of(each.value) for each in body if isinstance(each, ast.Assign)], flags)
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.Call(keywords=keywords)):
            if any(each.arg == "metadata" and "'help'" in ast.dump(each.value) for each in keywords):
                found.field_flags[f"--{name}"] = node.lineno


def _add_call(
    call: ast.Call, found: Mentions, first_arguments: dict[str, set[str]], choices_of: dict[ast.AST, frozenset[str]]
) -> None:
    function = call.func.attr if isinstance(call.func, ast.Attribute) else dotted(call.func)
    keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    strings = [text for text in map(string_of, [*call.args, keywords.get("name")]) if text]
    found.keywords.update((function, keyword) for keyword in keywords)
    found.parsers += function == "add_parser" or function.endswith("ArgumentParser")
    if strings:
        first_arguments.setdefault(function, set()).add(strings[0])
    if function == "dict":
        found.strings.update({keyword: value.lineno for keyword, value in keywords.items()})
        _add_table(found, list(keywords), frozenset())
    elif function in ("add_parser", "command") and strings:
        found.commands[strings[0]] = call.lineno
    elif function in _FLAG_CALLS:
        flags = frozenset(part for text in strings for part in text.split("/") if part.startswith("--"))
        has_negation = any(dotted(value).endswith("BooleanOptionalAction") for value in keywords.values())
        found.flags.update(dict.fromkeys(flags, call.lineno))
        found.flags.update({f"--no-{flag[2:]}": call.lineno for flag in flags if has_negation})
        choices_of.update((node, flags) for value in keywords.values() for node in ast.walk(value))


def _add_table(found: Mentions, values: list[str | None], flags: frozenset[str]) -> None:
    if strings := frozenset(filter(None, values)):
        found.tables.append(Table(strings, flags))


def _imported(node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    start = "." * node.level + (f"{node.module}." if node.module else "")
    return [start + alias.name for alias in node.names]
