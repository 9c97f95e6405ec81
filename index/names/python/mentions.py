"""What a Python file mentions: its strings, its tables of values and its flags."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from index.names.python.expressions import dotted, is_literal, pattern_of, string_of
from index.syntax import SourceFile
from index.syntax.python_ast import parse

_CACHED_FILES = 256
_LONGEST_VALUE = 200
_COMMAND_CALLS = ("add_parser", "command")
_SWITCH = re.compile(r"environ|getenv|platform|os\.name")
_COPIES = ("list", "tuple", "sorted", "keys", "Choice")
_FLAG_CALLS = ("add_argument", "add_option", "option", "Option")


class Table(NamedTuple):
    """A literal list, set or dictionary, or the first arguments of all calls to one function."""

    values: frozenset[str]
    flags: frozenset[str] = frozenset()
    """The flag whose choices these are, in each of its spellings."""
    is_whole: bool = True
    """False where some of its values are computed, or it is joined with others."""


@dataclass(slots=True)
class Mentions:
    strings: set[str] = field(default_factory=set)
    """Each short string, and each key of a `dict(...)` call."""
    patterns: set[str] = field(default_factory=set)
    """A glob for each string that it puts together."""
    tables: list[Table] = field(default_factory=list)
    flags: dict[str, range] = field(default_factory=dict)
    """Each with its lines. A dataclass's field that has a help text counts, since parsers are made from those."""
    commands: dict[str, range] = field(default_factory=dict)
    computed: set[str] = field(default_factory=set)
    """A glob for each flag or command whose name is no literal."""
    guarded: set[str] = field(default_factory=set)
    """The flags and commands that are added under an `if` or a `try`."""
    switched: set[str] = field(default_factory=set)
    """The flags that are added only on some platforms, or with an environment variable."""
    fixed_choices: set[str] = field(default_factory=set)
    """The flags whose choices are one literal, or one variable."""
    parser_users: set[str] = field(default_factory=set)
    """The dotted names of the functions that make a parser, or are handed one."""
    parsers: int = 0
    """How many command-line parsers it builds, those of subcommands included."""


@lru_cache(maxsize=_CACHED_FILES)
def mentions_in(source: SourceFile) -> Mentions | None:
    """None if the file cannot be parsed."""
    module = parse(source)
    if module is None:
        return None
    reader = _Reader()
    waiting: list[tuple[ast.AST, ast.AST, bool]] = [(module, module, False)]
    for node, parent, is_guarded in waiting:
        is_guarded |= isinstance(node, ast.Try) or (isinstance(node, ast.If) and not _is_main_guard(node))
        waiting += [(child, node, is_guarded) for child in ast.iter_child_nodes(node)]
        if isinstance(node, ast.Call):
            reader.add_call(node, is_guarded)
        elif isinstance(node, ast.If) and _SWITCH.search(ast.unparse(node.test)):
            reader.found.switched.update(filter(None, map(string_of, ast.walk(node))))
        reader.add_value(node, parent)
    for values in reader.first_arguments.values():
        if len(values - {None}) > 1:
            reader.add_table(list(values))
    return reader.found


class _Reader:
    def __init__(self) -> None:
        self.found = Mentions()
        self.first_arguments: dict[str, set[str | None]] = {}
        self._choices_of: dict[ast.AST, frozenset[str]] = {}

    def add_value(self, node: ast.AST, parent: ast.AST) -> None:
        flags = self._choices_of.get(node, frozenset())
        joined = [None] if isinstance(parent, ast.BinOp | ast.Starred) else []
        match node:
            case ast.Constant(value=str(text)) if len(text) <= _LONGEST_VALUE:
                self.found.strings.add(text)
            case ast.JoinedStr() | ast.BinOp() | ast.Call() if not isinstance(parent, ast.BinOp):
                self.found.patterns.add(_pattern(node))
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                firsts = (item.elts[0] if isinstance(item, ast.Tuple) and item.elts else item for item in items)
                self.add_table([*(string_of(each) for each in firsts if not _is_none(each)), *joined], flags)
            case ast.Dict(keys=keys):
                self.add_table([*map(string_of, keys), *joined], flags)
            case ast.ClassDef(body=body):  # The values of an enumeration.
                self.add_table([string_of(each.value) for each in body if isinstance(each, ast.Assign)], flags)
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.Call(keywords=keywords) as call):
                if any(each.arg == "metadata" and "'help'" in ast.dump(each.value) for each in keywords):
                    for flag in (f"--{name}", f"--{name}".replace("_", "-")):
                        self.found.flags.setdefault(flag, _lines(call))

    def add_call(self, call: ast.Call, is_guarded: bool) -> None:
        found = self.found
        function = call.func.attr if isinstance(call.func, ast.Attribute) else dotted(call.func)
        keywords = {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        names = [*call.args, *filter(None, [keywords.get("name")])]
        strings = [text for text in map(string_of, names) if text]
        found.parsers += function == "add_parser" or function.endswith("ArgumentParser")
        if function.endswith("ArgumentParser") or any("parser" in dotted(each).lower() for each in call.args):
            found.parser_users.add(dotted(call.func))
        if "parents" in keywords or function == "parse_known_args":
            found.computed.add("*")
        if names:
            self.first_arguments.setdefault(function, set()).add(strings[0] if strings else None)
        if function == "dict":
            found.strings.update(keywords)
            self.add_table(list(keywords))
        elif function in _COMMAND_CALLS:
            aliases = [text for text in map(string_of, getattr(keywords.get("aliases"), "elts", ())) if text]
            found.commands.update(dict.fromkeys([*strings[:1], *aliases], _lines(call)))
            found.guarded.update(strings[:1] if is_guarded else ())
            found.computed.update([] if strings else [_pattern(names[0]) if names else "*"])
        elif function in _FLAG_CALLS:
            flags = frozenset(part for text in strings for part in text.split("/") if part.startswith("--"))
            has_negation = any(dotted(value).endswith("BooleanOptionalAction") for value in keywords.values())
            found.flags.update(dict.fromkeys(flags, _lines(call)))
            found.flags.update({f"--no-{flag[2:]}": _lines(call) for flag in flags if has_negation})
            found.guarded.update(flags if is_guarded else ())
            found.computed.update(_pattern(each) for each in call.args if not isinstance(each, ast.Constant))
            found.fixed_choices.update(flags if _is_fixed(keywords.get("choices", keywords.get("type"))) else ())
            self._choices_of.update((node, flags) for value in keywords.values() for node in ast.walk(value))

    def add_table(self, values: Sequence[str | None], flags: frozenset[str] = frozenset()) -> None:
        if strings := frozenset(filter(None, values)):
            self.found.tables.append(Table(strings, flags, None not in values))


def _pattern(node: ast.AST) -> str:
    try:
        return pattern_of(node)
    except RecursionError:
        return "*"


def _lines(call: ast.Call) -> range:
    return range(call.lineno, (call.end_lineno or call.lineno) + 1)


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _is_main_guard(node: ast.If) -> bool:
    return isinstance(node.test, ast.Compare) and dotted(node.test.left) == "__name__"


def _is_fixed(choices: ast.expr | None) -> bool:
    if isinstance(choices, ast.Call) and dotted(choices).rpartition(".")[2] in _COPIES:
        return _is_fixed(choices.args[0] if choices.args else getattr(choices.func, "value", None))
    return is_literal(choices) or (isinstance(choices, ast.Name) and choices.id != "str")
