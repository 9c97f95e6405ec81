"""A statement, with the statements inside it. Each is read from the syntax tree when it is first asked for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile

from tree_sitter import Node

from index.syntax.languages import Grammar, StatementKind
from index.syntax.templates import Template, TemplateMatch, read_templates
from index.syntax.tokens import CLOSING, Token, read_tokens, spell, split_at, text_of, until_closed

DEFINITIONS = ("function", "class", "macro")

# Native code asserts and stops through macros and functions, which are known by their conventional names.
_ASSERTS = re.compile(r"(?:\w+_)?(?:(?:debug_)?assert|ASSERT|D?CHECK|ENFORCE|ensure|(?:THROW|RETURN)_IF)(?:_\w+)?")
_RAISES = re.compile(r"(?:\w+_)?(?:ABORT|THROW|FATAL|UNREACHABLE)(?:_\w+)?|abort|panic|bail|unreachable|unimplemented")
_NAME = re.compile(r"~?[A-Za-z_]\w*")
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Branch:
    """An `if` that decides whether a statement is reached."""

    statement: "Statement"
    holds: bool
    """Whether its condition is true on the way to the statement."""


class Statement:
    """Definitions are statements too. A statement's *own* tokens leave out those of the statements inside it."""

    def __init__(
        self, nodes: Sequence[Node], grammar: Grammar, parent: "Statement | None", branches: tuple[Branch, ...] = ()
    ) -> None:
        """Several nodes are a run of tokens that the grammar could not read."""
        self._nodes, self._grammar, self._branches = nodes, grammar, branches
        self._core = _unwrapped(nodes[0], grammar) if len(nodes) == 1 else None
        self.parent = parent
        self.line = nodes[0].start_point[0] + 1
        row, column = nodes[-1].end_point
        self.end_line = max(self.line, row + bool(column))

    def __repr__(self) -> str:
        return f"<{self.kind} at {self.line}: {spell(self.tokens)[:60]}>"

    @cached_property
    def kind(self) -> StatementKind:
        """`assert` and `raise` include macros and calls such as `CHECK_EQ`, `ACME_ABORT` and `panic`."""
        kind = self._declared_kind
        if kind == "other" and self._grammar.name != "python" and self.calls:
            return "assert" if _ASSERTS.fullmatch(self.calls[0]) else "raise" if self._is_raising_call else kind
        return kind

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What a definition defines, with its qualifiers: `("Model", "load")` for `void Model::load()`."""
        if self._core is None or self._declared_kind not in DEFINITIONS:
            return ()
        return _defined_names(self._core)

    @property
    def scope(self) -> tuple[str, ...]:
        """The names of the classes and functions around it, and its own. Namespaces are left out."""
        return tuple(name for each in self.nesting for name in each.names)

    @property
    def nesting(self) -> list["Statement"]:
        """The statements around it, outermost first, and itself."""
        around: list[Statement] = []
        each: Statement | None = self
        while each:
            around.append(each)
            each = each.parent
        return around[::-1]

    @property
    def function(self) -> "Statement | None":
        """The innermost named function that it is in, or is."""
        return next((each for each in reversed(self.nesting) if each._declared_kind == "function"), None)

    @property
    def branches(self) -> list[Branch]:
        """The `if` statements around it in its function, outermost first. An `else if` follows the tests before it."""
        nesting, function = self.nesting, self.function
        inside = nesting[nesting.index(function) + 1 :] if function else nesting
        return [branch for each in inside for branch in each._branches]

    @property
    def children(self) -> list["Statement"]:
        return self._contents[1]

    def walk(self) -> Iterator["Statement"]:
        """Itself and every statement inside it, in the order of the source."""
        pending = [self]
        while pending:
            yield (each := pending.pop())
            pending += reversed(each.children)

    @property
    def text(self) -> str:
        """As written, with the statements inside it."""
        return " ".join(map(text_of, self._nodes))

    @cached_property
    def tokens(self) -> tuple[Token, ...]:
        return tuple(read_tokens(self._contents[0], self._grammar))

    @property
    def own_end_line(self) -> int:
        """The last line with one of its own tokens."""
        return max((node.end_point[0] + 1 for node in self._contents[0]), default=self.line)

    @property
    def identifiers(self) -> list[str]:
        return [token.text for token in self.tokens if token.kind == "name"]

    @property
    def strings(self) -> list[str]:
        """The values of its string literals."""
        return [token.text for token in self.tokens if token.is_string]

    @cached_property
    def calls(self) -> list[str]:
        """The bare names of the functions and macros that it calls, in the order of the source."""
        tokens = [token for token in self.tokens if token.sign != "!"]
        return [name.text for name, after in pairwise(tokens) if name.kind == "name" and after.sign == "("]

    @cached_property
    def templates(self) -> list[Template]:
        return list(read_templates(self.tokens))

    def printed(self, message: str) -> TemplateMatch | None:
        """The match of the template that explains the most of a message."""
        matches = filter(None, (template.match(message) for template in self.templates))
        return max(matches, key=lambda match: len(match.fixed), default=None)

    @property
    def condition(self) -> str | None:
        """What an `if`, `while`, `switch` or `assert` tests, as written but on one line and without comments."""
        node = self._condition_node
        if node is None:
            return spell(self.tested) if self.kind == "assert" else None
        written = node.text or b""
        for comment in reversed(list(_comments_in(node))):
            written = written[: comment.start_byte - node.start_byte] + written[comment.end_byte - node.start_byte :]
        return re.sub(r"\s*\\?\n\s*", " ", written.decode(errors="replace"))

    @property
    def tested(self) -> Sequence[Token]:
        """The tokens of its condition. Those of an assertion stop before its message."""
        if node := self._condition_node:
            return list(read_tokens([node], self._grammar))
        if self.kind != "assert":
            return ()
        opening = next((at for at, token in enumerate(self.tokens) if token.sign == "("), 0)
        arguments = until_closed(self.tokens, opening + 1)
        pieces = takewhile(lambda piece: not (piece and piece[0].is_string), split_at(arguments, ",", "&&"))
        return arguments[: max(0, sum(len(piece) + 1 for piece in pieces) - 1)]

    @cached_property
    def meaning(self) -> tuple[str, ...]:
        """The same for statements that differ only in layout, comments, quoting or the message of an assertion."""
        tokens = [Token("other", "assert", 0), *self.tested] if self.kind == "assert" else self.tokens
        words: list[str] = []
        for token in tokens:
            if token.is_string:
                words.append((words.pop() if words and words[-1].startswith('"') else '"') + token.text)
                continue
            if token.sign in CLOSING and words[-1:] == [","]:
                words.pop()
            words.append(token.text)
        return tuple(words)

    @property
    def _declared_kind(self) -> StatementKind:
        return self._grammar.kinds.get(self._core.type, "other") if self._core else "other"

    @property
    def _is_raising_call(self) -> bool:
        return bool(_RAISES.fullmatch(self.calls[0])) or spell(self.tokens[1:4]) == "(FATAL)"

    @property
    def _condition_node(self) -> Node | None:
        core, kind = self._core, self._declared_kind
        if core is None or kind not in ("if", "loop", "switch", "assert", "directive"):
            return None
        fields = ("condition", "subject", "value") if kind == "switch" else ("condition", "name")
        node = (
            core.named_child(0) if kind == "assert" else next(filter(None, map(core.child_by_field_name, fields)), None)
        )
        while node and node.type in ("condition_clause", "parenthesized_expression"):
            node = next((each for each in reversed(node.named_children) if not each.is_extra), None)
        return node

    @cached_property
    def _contents(self) -> tuple[list[Node], list["Statement"]]:
        """The nodes of its own tokens, and the statements directly inside it."""
        if self._core is None or not self._core.child_count:
            return list(self._nodes), []
        outer = self._nodes[0]
        own = [] if outer == self._core else [each for each in outer.children if each != self._core]
        inner: list[Statement] = []
        failed: tuple[Branch, ...] = (Branch(self, False),) if self._declared_kind == "if" else ()
        for at, child in enumerate(self._core.children):
            field = self._core.field_name_for_child(at)
            if field == "initializer":
                own.append(child)
                continue
            branches = {"consequence": (Branch(self, True),), "alternative": failed}.get(field or "", ())
            found = list(find_statements(child, self._grammar, self, branches if failed else (), own))
            if child.type == "elif_clause":
                failed += (Branch(found[0], False),)
            inner += found
        return sorted(own, key=lambda node: node.start_byte), inner


def find_statements(
    node: Node, grammar: Grammar, parent: Statement | None, branches: tuple[Branch, ...], own: list[Node]
) -> Iterator[Statement]:
    """The outermost statements under a node. What belongs to none of them is added to `own`."""
    pending = [(node, False)]
    while pending:
        each, is_in_block = pending.pop()
        kind = each.type
        if kind.endswith("comment") or (is_in_block and not each.is_named):
            continue
        if kind == "ERROR" and (is_in_block or parent is None or each.start_point[0] != each.end_point[0]):
            for run in _readable_runs(each, grammar):
                if run[0].type in grammar.blocks:
                    yield from find_statements(run[0], grammar, parent, branches, own)
                else:
                    yield Statement(run, grammar, parent, branches)
        elif kind in grammar.blocks:
            pending += [(child, True) for child in reversed(each.children)]
        elif is_in_block or _is_statement(each, grammar):
            yield Statement([each], grammar, parent, branches)
        elif _may_hold_closure(each, grammar):
            pending += [(child, False) for child in reversed(each.children)]
        else:
            own.append(each)


def _may_hold_closure(node: Node, grammar: Grammar) -> bool:
    """A closure on one line counts as tokens of the statement around it."""
    has_lines = node.start_point[0] != node.end_point[0] and node.child_count > 0
    return has_lines and node.type not in grammar.strings and grammar.name != "python"


def _is_statement(node: Node, grammar: Grammar) -> bool:
    if grammar.kinds.get(node.type) == "class" and node.type.endswith("_specifier"):
        return node.child_by_field_name("body") is not None  # Otherwise it only names a type: `struct tensor * t`.
    return node.type in grammar.kinds or node.type.endswith("_statement")


def _readable_runs(error: Node, grammar: Grammar) -> Iterator[list[Node]]:
    """In a part that did not parse: each statement that did, and the runs of tokens between semicolons and braces."""
    run: list[Node] = []
    for child in error.children:
        is_whole = child.type in grammar.blocks or _is_statement(child, grammar)
        if is_whole or child.type in (";", "{", "}"):
            yield from filter(None, [run, [child] if is_whole else []])
            run = []
        elif not child.type.endswith("comment"):
            run.append(child)
    yield from filter(None, [run])


def _unwrapped(node: Node, grammar: Grammar) -> Node:
    inner = node.named_children[-1] if node.type in grammar.wrappers and node.named_child_count else None
    return inner if inner and inner.type in grammar.kinds else node


def _defined_names(definition: Node) -> tuple[str, ...]:
    node = definition.child_by_field_name("name") or definition.child_by_field_name("declarator")
    while node and node.type.endswith("declarator"):
        node = node.child_by_field_name("declarator") or next(reversed(node.named_children), None)
    node = node or definition.child_by_field_name("type")
    receiver = definition.child_by_field_name("receiver")
    owner = _NAME.findall(_TYPE_ARGUMENTS.sub("", text_of(receiver)))[-1:] if receiver else []
    return (*owner, *_NAME.findall(_TYPE_ARGUMENTS.sub("", text_of(node)))) if node else ()


def _comments_in(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        each = pending.pop()
        if each.type.endswith("comment"):
            yield each
        else:
            pending += reversed(each.children)
