"""Tokenize statements, leaving out what a formatter may change: spaces, quotes, brackets, comments and type hints."""

import keyword
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

Statement = str
"""Its tokens, joined by NUL."""

_STRING = (
    r'"""(?:[^"\\]|\\.?|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]|\\.?|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'(?:[^'\\\n]|\\.)*+'?"
)
_WORD_OR_SIGN = r"\d[\w.]*(?:(?<=[eE])[+-]\d+)?|\w+|[-+*/%&|^<>=!:@]=|\*\*|->|<<|>>|[^\s\\\0]"
_PYTHON_TOKEN = re.compile(rf"#[^\n]*|[rbfuRBFU]{{0,2}}(?:{_STRING})|//|{_WORD_OR_SIGN}", re.DOTALL)
_OTHER_TOKEN = re.compile(rf"(?:(?<!\S)//|(?<!\S)# |^\s*\*[ /]).*|/\*.*?(?:\*/|$)|({_STRING}|{_WORD_OR_SIGN})")
_STRING_OR_COMMENT = re.compile(rf"#.*|{_STRING}")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d[\d.]*|[^\W\d_]+")

_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_BLOCKS = frozenset(("if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class", "async"))
_BEFORE_A_VALUE = frozenset(
    ("=", "+=", "-=", "*=", "return", "yield", "if", "elif", "while", "assert", "import", "with")
)
KEYWORDS = frozenset([*keyword.kwlist, "self"])


@lru_cache(maxsize=1 << 17)
def scan_line(line: str, quote: str) -> tuple[int, int, str, bool]:
    """For a line that starts inside a string opened by `quote`, or outside any.

    Returns its indentation (-1 without code), the brackets that it opens, the quote that it leaves open, and whether
    it ends in a backslash.
    """
    code = line.lstrip()
    column = len(line) - len(code) if code and code[0] != "#" else -1
    code, quote = quote + code, ""
    if '"""' in code or "'''" in code:
        last = _STRING_OR_COMMENT.findall(code)[-1]
        if last[:3] in ('"""', "'''") and (len(last) < 6 or not last.endswith(last[:3])):
            quote = last[:3]
    code = _STRING_OR_COMMENT.sub("", code)
    return column, sum(map(code.count, "([{")) - sum(map(code.count, ")]}")), quote, line.endswith("\\")


@lru_cache(maxsize=1 << 16)
def python_statements(lines: tuple[str, ...], in_function: bool) -> tuple[tuple[Statement, int], ...]:
    """The statements of one logical line, each with its depth below the first. A docstring has none."""
    tokens = _without_trailing_commas(_spelled_alike(_PYTHON_TOKEN.findall("\n".join(lines))))
    statements, depth = [], 0
    for piece in _pieces(tokens):
        simple = _without_outer_brackets(_without_hints(piece) if in_function else piece)
        if simple and not (len(simple) == 1 and (simple[0].endswith('"') or simple[0] == "pass")):
            statements += [("\0".join(one), depth) for one in _single_imports(simple)]
        depth = depth or int(piece[-1:] == [":"])
    return tuple(statements)


@lru_cache(maxsize=1 << 16)
def code_statement(line: str) -> tuple[Statement, int]:
    """A line of another language, and the round brackets that it opens."""
    tokens = [token for token in _OTHER_TOKEN.findall(line) if token]
    return "\0".join(tokens), tokens.count("(") - tokens.count(")")


def text_statement(line: str) -> Statement:
    return line.rstrip().replace(" ", "\0")


def tokens_of(statement: Statement) -> list[str]:
    return statement.split("\0")


def pairs_in(statements: Iterable[Statement]) -> set[tuple[str, str]]:
    """Adjacent tokens. A statement's start and end count as tokens."""
    return {pair for statement in statements for pair in pairwise(tokens_of(f"\0{statement}\0"))}


def words_in(statements: Iterable[Statement]) -> set[str]:
    """The words and numbers in names and strings: `require_file` has two."""
    return {word.lower() for statement in statements for word in _WORD.findall(statement)}


def _spelled_alike(tokens: list[str]) -> list[str]:
    alike: list[str] = []
    for token in tokens:
        if token[0] == "#":
            continue
        if token[-1] in "\"'":
            start = len(token) - len(token.lstrip("rbfuRBFU"))
            text = token[start:].strip("\"'").replace("'", '"').replace('\\"', '"')
            token = f'{token[:start].lower().replace("u", "")}"{text}"'
            if alike and alike[-1].endswith('"') and len(alike[-1]) < 2000:  # A long string that was wrapped.
                token = alike.pop()[:-1] + token.partition('"')[2]
        elif token[0].isdigit() and not token.isdigit():
            with suppress(ValueError):
                token = token.replace("_", "") if token.replace("_", "").isdigit() else repr(float(token))
        alike.append(token)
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


def is_name(token: str) -> bool:
    return token.isidentifier() and not keyword.iskeyword(token)


def _with_depths(tokens: list[str]) -> Iterator[tuple[int, str, int]]:
    """Each token's index, and the number of brackets around it."""
    depth = 0
    for index, token in enumerate(tokens):
        depth -= token in _CLOSING
        yield index, token, depth
        depth += token in _OPENING


def _pieces(tokens: list[str]) -> Iterator[list[str]]:
    """`if a: b; c` is three statements."""
    start = 0
    if ";" in tokens or (tokens and tokens[0] in _BLOCKS and tokens[-1] != ":"):
        for index, token, depth in _with_depths(tokens):
            if depth == 0 and (token == ";" or (token == ":" and tokens[start] in _BLOCKS)):
                yield tokens[start : index + (token == ":")]
                start = index + 1
    yield tokens[start:]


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


def _without_outer_brackets(tokens: list[str]) -> list[str]:
    """Those that a formatter puts around a value to wrap it: `x = (a + b)`."""
    end = len(tokens) - 1 - (tokens[-1:] == [":"])
    if end < 2 or tokens[end] != ")":
        return tokens
    start = max((index for index, token, depth in _with_depths(tokens) if token == "(" and depth == 0), default=0)
    if start == 0 or not (tokens[start - 1] in _BEFORE_A_VALUE or (tokens[0], tokens[start - 1]) == ("assert", ",")):
        return tokens
    return [*tokens[:start], *tokens[start + 1 : end], *tokens[end + 1 :]]


def _single_imports(tokens: list[str]) -> list[list[str]]:
    """`from a import b, c` is two statements, so that importing one more name changes no other."""
    if tokens[0] not in ("from", "import") or "import" not in tokens:
        return [tokens]
    start = tokens.index("import") + 1
    return [[*tokens[:start], *name.split()] for name in " ".join(tokens[start:]).split(",")]
