"""Turns syntax nodes into tokens, without comments or layout."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from tree_sitter import Node

from index.syntax.languages import Grammar, parse_tree

OPENING, CLOSING = frozenset("([{"), frozenset(")]}")

_QUOTED = re.compile(r'(\w*)(#*)("""|\'\'\'|["\'`])(.*)\3\2', re.DOTALL)
_CPP_RAW = re.compile(r"([^(]*)\((.*)\)\1", re.DOTALL)
_ESCAPE = re.compile(r"\\(\n|.)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", '"': '"', "'": "'", "\\": "\\"}
_OPERATION = re.compile("operator|binary|unary|attribute|field|selector|subscript|cast|pointer")


class Token(NamedTuple):
    kind: Literal["name", "string", "f-string", "other"]
    """Keywords, numbers and punctuation are `other`."""
    text: str
    """For a string, its value: no quotes, and common escapes resolved."""
    line: int

    @property
    def is_string(self) -> bool:
        return self.kind in ("string", "f-string")

    @property
    def sign(self) -> str:
        """The text of a keyword or of punctuation. Empty for anything else, so that `"("` is no bracket."""
        return self.text if self.kind == "other" else ""


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def read_tokens(nodes: Sequence[Node], grammar: Grammar, first_line: int = 1) -> Iterator[Token]:
    pending = [(node, "") for node in reversed(nodes)]
    while pending:
        node, around = pending.pop()
        kind, line = node.type, node.start_point[0] + first_line
        if kind in grammar.strings:
            yield _string(text_of(node), line)
        elif kind.endswith("comment") or kind == "line_continuation" or node.is_missing:
            continue
        elif kind == "preproc_arg":  # The grammar leaves a macro's body as plain text.
            body = parse_tree((node.text or b"").replace(b"\\\n", b"\n").replace(b"#", b" "), grammar)
            yield from read_tokens([body.root_node], grammar, line)
        elif kind == "parenthesized_expression" and not _OPERATION.search(around):
            pending += [(child, around) for child in node.children[-2:0:-1]]  # Formatters add and remove these.
        elif node.child_count and kind != "char_literal":
            pending += [(child, kind) for child in reversed(node.children)]
        elif text := text_of(node).strip():
            yield Token("name" if kind.endswith("identifier") else "other", text, line)


def _string(written: str, line: int) -> Token:
    quoted = _QUOTED.fullmatch(written)
    if quoted is None:
        return Token("string", written.strip("\"'"), line)
    prefix, value = quoted[1], quoted[4]
    if prefix.endswith("R") and (raw := _CPP_RAW.fullmatch(value)):
        value = raw[2]
    elif "r" not in prefix.lower() and quoted[3] != "`":
        value = _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[1], escape[0]), value)
    return Token("f-string" if "f" in prefix.lower() else "string", value, line)


def split_at(tokens: Sequence[Token], *separators: str) -> list[list[Token]]:
    """Splits at the separators that stand outside all brackets."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        sign = token.sign
        if depth == 0 and sign in separators:
            pieces.append([])
            continue
        depth += (sign in OPENING) - (sign in CLOSING)
        pieces[-1].append(token)
    return pieces


def until_closed(tokens: Sequence[Token], start: int) -> Sequence[Token]:
    """The tokens from `start` up to the bracket that closes the one around them."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at].sign in OPENING) - (tokens[at].sign in CLOSING)
        if depth < 0:
            return tokens[start:at]
    return tokens[start:]


def spell(tokens: Sequence[Token]) -> str:
    """Tokens as compact source text, such as `ml.get_arch_name()`."""
    text = ""
    for token in tokens:
        word = f'"{token.text}"' if token.is_string else token.text
        text += f" {word}" if text[-1:].isalnum() and word[:1].isalnum() else word
    return text
