"""Spell a statement without what a formatter may change: spaces, quotes, commas, comments, type hints and casts."""

import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from index.syntax import Token

Spelling = str
"""A statement's tokens, joined by NUL."""

_OTHER_TOKEN = re.compile(
    r"(?:(?<!\S)//|(?<!\S)# |^\s*\*[ /]).*|/\*.*?(?:\*/|$)"
    r"""|("(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|\d[\w.]*|\w+|[-+*/%&|^<>=!:]=|[^\s\\\0])"""
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d[\d.]*|[^\W\d_]+")
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_CAST = re.compile(r"(?:static|narrow)_cast|narrow")
_DEEPEST_TABLE = 3
_NATIVE_KEYWORDS = "auto bool case char const err float func int let mut nil nullptr static std struct this var void"
KEYWORDS = frozenset([*keyword.kwlist, "self", *_NATIVE_KEYWORDS.split()])


def spellings(tokens: Sequence[Token], *, is_python: bool, in_function: bool) -> list[Spelling]:
    """Spell a statement. A docstring gives nothing; an import or a table gives one spelling for each item."""
    words = _without_trailing_commas(_spelled_alike(tokens))
    if not is_python:
        words = _without_casts(words)
        pieces = [words[:-1] if words[-1:] in ([";"], ["else"]) else words]
    elif len(words) == 1 and (words[0].endswith('"') or words[0] == "pass"):
        return []
    else:
        start = next((at for at, word, depth in _with_depths(words) if word in ("async", "def", "class")), 0)
        start *= words[:1] == ["@"]
        pieces = [words[:start], _without_hints(words[start:]) if in_function else words[start:]]
    return ["\0".join(item) for piece in pieces if piece for item in _items(piece, in_function) if item]


def line_spelling(line: str) -> Spelling:
    """Spell a line of a language that has no grammar here."""
    return "\0".join(filter(None, _OTHER_TOKEN.findall(line)))


def text_spelling(line: str) -> Spelling:
    return line.rstrip().replace(" ", "\0")


def tokens_of(statement: Spelling) -> list[str]:
    return statement.split("\0")


def pairs_in(statements: Iterable[Spelling]) -> set[tuple[str, str]]:
    """Adjacent tokens. A statement's start and end count as tokens."""
    return {pair for statement in statements for pair in pairwise(tokens_of(f"\0{statement}\0"))}


def words_in(statements: Iterable[Spelling]) -> set[str]:
    """The words and numbers in names and strings: `require_file` has two."""
    return {word.lower() for statement in statements for word in _WORD.findall(statement)}


def is_name(token: str) -> bool:
    return token.isidentifier() and not keyword.iskeyword(token)


def _without_casts(words: list[str]) -> list[str]:
    """`size` for `gsl::narrow<int>(size)`. Sweeps against compiler warnings add and drop these all the time."""
    kept: list[str] = []
    is_cast: list[bool] = []
    at = 0
    while at < len(words):
        word = words[at]
        if words[at + 1 : at + 2] == ["<"] and _CAST.fullmatch(word) and "(" in words[at:]:
            while kept[-1:] == ["::"]:
                del kept[-2:]
            at = words.index("(", at)
            is_cast.append(True)
        elif not (word == ")" and is_cast and is_cast.pop()):
            kept.append(word)
            is_cast += [False] * (word == "(")
        at += 1
    return kept


def _spelled_alike(tokens: Sequence[Token]) -> list[str]:
    alike: list[str] = []
    for token in tokens:
        word = token.text
        if token.is_string:
            word = word.replace("'", '"').replace("\0", "") + '"'
            is_wrapped = bool(alike) and alike[-1].endswith('"') and len(alike[-1]) < 2000
            word = (alike.pop()[:-1] if is_wrapped else 'f"' if token.kind == "f-string" else '"') + word
        elif word[0].isdigit() and not word.isdigit():
            with suppress(ValueError):
                word = word.replace("_", "") if word.replace("_", "").isdigit() else repr(float(word))
        alike.append(word)
    return alike


def _without_trailing_commas(tokens: list[str]) -> list[str]:
    """The comma of `(x,)` stays, since it makes a tuple."""
    kept: list[str] = []
    commas: list[int] = []
    for token in tokens:
        if token in _OPENING:
            is_call = bool(kept) and (kept[-1] in _CLOSING or is_name(kept[-1]) or kept[-1] == "import")
            commas.append(int(token != "(" or is_call))
        elif token == "," and commas:
            commas[-1] += 1
        elif token in _CLOSING and commas and commas.pop() > 1 and kept[-1] == ",":
            kept.pop()
        kept.append(token)
    return kept


def _with_depths(tokens: list[str]) -> Iterator[tuple[int, str, int]]:
    """Each token's index, and the number of brackets around it."""
    depth = 0
    for index, token in enumerate(tokens):
        depth -= token in _CLOSING
        yield index, token, depth
        depth += token in _OPENING


def _without_hints(tokens: list[str]) -> list[str]:
    if tokens[1:2] == [":"] and "=" in tokens:
        return [tokens[0], *tokens[tokens.index("=") :]]
    if "def" not in tokens[:2]:
        return tokens
    kept, in_hint = [], False
    for _, token, depth in _with_depths(tokens):
        if (depth, token) in ((1, ":"), (0, "->")):
            in_hint = True
        elif (depth, token) in ((1, ","), (1, "="), (0, ")"), (0, ":")):
            in_hint = False
        if not in_hint:
            kept.append(token)
    return kept


def _items(tokens: list[str], in_function: bool, level: int = 0) -> Iterator[list[str]]:
    """Split an import, or a table outside functions, so that adding an item changes no other.

    Each item is spelled after what it is an item of: `from a import b`, or `SIZES = [ 8`.
    """
    if tokens[0] in ("from", "import") and "import" in tokens:
        start, end = tokens.index("import") + 1, None
        tokens = [token for token in tokens if token not in ("(", ")")]
    elif tokens[-1] in ("]", "}") and not in_function and level < _DEEPEST_TABLE:
        opened = [at for at, token, depth in _with_depths(tokens) if token in _OPENING and depth == 0]
        start, end = (opened[-1] + 1 if opened else 0), -1
        if start < 2 or (tokens[-1] == "]" and tokens[start - 2] not in ("=", ":")):  # A row, or an index.
            start = 0
    else:
        start, end = 0, None
    inside = tokens[start:end]
    if not start or not inside:
        yield tokens
        return
    commas = [at for at, token, depth in _with_depths(inside) if token == "," and depth == 0]
    for before, after in pairwise([-1, *commas, len(inside)]):
        if item := inside[before + 1 : after]:
            yield from ([*tokens[:start], *piece] for piece in _items(item, in_function, level + 1))
