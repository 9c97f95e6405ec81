"""Reads the messages that a statement can print, and matches printed text against them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from index.syntax.tokens import CLOSING, OPENING, Token, spell, split_at, until_closed

_MAX_TOKENS = 1000
"""A longer statement is a table. Each of its strings stands alone."""
_PRINTF = r"%(?:\((?P<key>\w+)\))?[-+#0]*(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlzjtL])?[diuoxXeEfFgGcspqrvwTt]"
_BRACES = r"\{(?P<field>%s)(?:![rsa])?(?::(?:[^{}\n]|\{\w+\}){0,30})?\}"
_ESCAPED = r"%%|\{\{|\}\}"
_PLACEHOLDER = re.compile("|".join([_ESCAPED, _PRINTF, _BRACES % r"[\w.]*"]))
_F_PLACEHOLDER = re.compile("|".join([_ESCAPED, _PRINTF, _BRACES % r"(?:[^{}:!]|!=){1,200}"]))
LABEL = re.compile(r"(?:\(\))?: (?:(?:error|fatal): )?|\s*(?:error|fatal): ", re.IGNORECASE)
_NAME = re.compile(r"[A-Za-z_]\w*")
_BEFORE_A_VALUE = frozenset((",", ";", "=", ":=", "+=", "=>", ":", "?", "return", "throw", "raise", "if", "else"))


@dataclass(frozen=True, slots=True)
class Placeholder:
    expression: str
    """The source text whose value is printed here, such as `name.c_str()`. Empty where that cannot be told."""

    @property
    def identifiers(self) -> list[str]:
        return _NAME.findall(self.expression)


TemplatePart = str | Placeholder


@dataclass(frozen=True, slots=True)
class TemplateMatch:
    values: tuple[tuple[Placeholder, str], ...]
    """What stood in each placeholder. One that opens the template gets one word, and one that ends it the line."""
    fixed: str
    """The template's own text that was found, without the placeholders."""
    span: tuple[int, int]
    """From the first to the last of that text, in the message."""
    is_delimited: bool
    """Whether it is a message of its own there, and not a few words from the middle of another sentence."""


@dataclass(frozen=True, slots=True)
class Template:
    """A message as the code builds it: with printf or `{}` placeholders, `+`, `<<`, or from a list of arguments."""

    parts: tuple[TemplatePart, ...]
    line: int

    @property
    def placeholders(self) -> list[Placeholder]:
        return [part for part in self.parts if isinstance(part, Placeholder)]

    def match(self, message: str) -> TemplateMatch | None:
        """Finds the template anywhere in a message. Of a template with several lines, one whole line is enough."""
        lines = _lines(self.parts)
        options = [self.parts, *lines] if len(lines) > 1 else [self.parts]
        options += list(filter(None, map(_without_label, options[:2])))
        matches = filter(None, (_match(parts, message) for parts in options))
        return max(matches, key=lambda match: len(match.fixed), default=None)


def read_templates(tokens: Sequence[Token]) -> Iterator[Template]:
    if len(tokens) > _MAX_TOKENS:
        yield from (Template(_parts([[token]], []), token.line) for token in tokens if token.is_string)
        return
    used: set[int] = set()
    for at, token in enumerate(tokens):
        if token.is_string and id(token) not in used:
            start = _start_of_value(tokens, at)
            value, *arguments = split_at(until_closed(tokens, start), ",", ";")
            value, *formatted = split_at(split_at(value, ":", "if", "else", "=>")[0], "%")
            operands = split_at(value, "+", "<<")
            if formatted:
                arguments = _arguments(formatted[0])
            elif len(operands) == 1 and (call := _format_call(value)):
                operands, arguments = [value[:call]], _arguments(value[call + 2 :])
            elif _is_joined_with_arguments(operands, arguments) and not (start and tokens[start - 1].sign in "{["):
                operands, arguments = [*operands, *filter(None, arguments)], []
            if not any(token is each for operand in operands if _is_text(operand) for each in operand):
                operands, arguments = [[token]], []
            used.update(id(each) for operand in operands if _is_text(operand) for each in operand)
            yield Template(_parts(operands, arguments), token.line)


def _start_of_value(tokens: Sequence[Token], at: int) -> int:
    """Where the expression starts that holds the token."""
    depth = 0
    for before in range(at - 1, -1, -1):
        sign = tokens[before].sign
        depth += (sign in CLOSING) - (sign in OPENING)
        if depth < 0 or (depth == 0 and sign in _BEFORE_A_VALUE):
            return before + 1
    return 0


def _format_call(value: Sequence[Token]) -> int | None:
    """Where `.format(` follows the strings."""
    at = next((at for at, token in enumerate(value) if not token.is_string), 0)
    return at if [token.text for token in value[at : at + 3]] == [".", "format", "("] else None


def _arguments(tokens: Sequence[Token]) -> list[list[Token]]:
    return split_at(until_closed(tokens, 1) if tokens and tokens[0].sign == "(" else tokens, ",")


def _is_joined_with_arguments(operands: list[list[Token]], arguments: list[list[Token]]) -> bool:
    """`THROW("Unknown type: ", type)` prints its arguments one after the other."""
    if not any(arguments) or not _is_text(operands[-1]):
        return False
    text = "".join(token.text for token in operands[-1])
    return text.endswith(tuple(" :='\"([")) and not _PLACEHOLDER.search(text)


def _is_text(operand: Sequence[Token]) -> bool:
    """Whether it is only adjacent strings, perhaps with macros such as `PRId64` between them."""
    has_string = any(token.is_string for token in operand)
    return has_string and all(token.is_string or token.kind == "name" for token in operand)


def _parts(operands: list[list[Token]], arguments: list[list[Token]]) -> tuple[TemplatePart, ...]:
    named = {each[0].text: spell(each[2:]) for each in arguments if len(each) > 2 and each[1].sign == "="}
    in_order = [spell(each) for each in arguments]
    unused = iter(in_order)
    parts: list[TemplatePart] = []
    for operand in filter(None, operands):
        if not _is_text(operand):
            parts.append(Placeholder(spell(operand)))
            continue
        text = "".join(map(_as_format, operand))
        pattern = _F_PLACEHOLDER if any(token.kind == "f-string" for token in operand) else _PLACEHOLDER
        end = 0
        for found in pattern.finditer(text):
            parts.append(text[end : found.start()])
            end, field = found.end(), found["key"] or found["field"]
            if found[0] in ("%%", "{{", "}}"):
                parts.append(found[0][0])
            elif not field:
                parts.append(Placeholder(next(unused, "")))
            elif field.isdigit():
                parts.append(Placeholder("".join(in_order[int(field) : int(field) + 1])))
            else:
                parts.append(Placeholder(named.get(field, field)))
        parts.append(text[end:])
    return _merged(parts)


def _as_format(token: Token) -> str:
    if token.is_string:
        return token.text
    return "d" if token.text.startswith("PRI") else f"{{{token.text}}}"


def _merged(parts: Sequence[TemplatePart]) -> tuple[TemplatePart, ...]:
    merged: list[TemplatePart] = []
    for part in filter(None, parts):
        if isinstance(part, str) and merged and isinstance(merged[-1], str):
            merged[-1] += part
        else:
            merged.append(part)
    return tuple(merged)


def _lines(parts: Sequence[TemplatePart]) -> list[tuple[TemplatePart, ...]]:
    lines: list[list[TemplatePart]] = [[]]
    for part in parts:
        first, *others = part.split("\n") if isinstance(part, str) else [part]
        lines[-1].append(first)
        lines += [[other] for other in others]
    return [merged for line in lines if (merged := _merged(line))]


def _without_label(parts: Sequence[TemplatePart]) -> tuple[TemplatePart, ...]:
    """`%s: error: bad type` as `bad type`, since people and parsers drop such prefixes. Empty if there is none."""
    at = int(bool(parts) and isinstance(parts[0], Placeholder))
    text = parts[at] if at < len(parts) else None
    label = LABEL.match(text) if isinstance(text, str) else None
    return (label.string[label.end() :], *parts[at + 1 :]) if label else ()


def _match(parts: Sequence[TemplatePart], message: str) -> TemplateMatch | None:
    """Looks for each text in turn, so that time is linear in the message. Any whitespace matches any other."""
    found: list[tuple[int, int]] = []
    waiting: list[list[Placeholder]] = [[]]
    for part in parts:
        if isinstance(part, Placeholder):
            waiting[-1].append(part)
        elif words := part.split():
            start, end = (r"(?<![A-Za-z_])" * (not found and not waiting[0] and part[0].isalnum())), ""
            if part is parts[-1] and part[-1].isalnum():
                end = r"(?!\w)"
            pattern = re.compile(start + r"\s+".join(map(re.escape, words)) + end)
            hit = pattern.search(message, found[-1][1] if found else 0)
            if hit is None:
                return None
            found.append(hit.span())
            waiting.append([])
    if not found:
        return None
    between = [message[left[1] : right[0]] for left, right in pairwise(found)]
    gaps = ["".join(message[: found[0][0]].split()[-1:]), *between, message[found[-1][1] :].strip().partition("\n")[0]]
    values = tuple(pair for holes, gap in zip(waiting, gaps, strict=True) for pair in _filled(holes, gap.strip()))
    first, last = found[0][0], found[-1][1]
    opens = waiting[0] or not message[:first].rstrip(" ")[-1:].islower()
    closes = waiting[-1] or not message[last - 1].isalnum() or not message[last:].lstrip(" ")[:1].islower()
    fixed = " ".join(message[start:end] for start, end in found)
    return TemplateMatch(values, fixed, (first, last), bool(opens and closes))


def _filled(placeholders: Sequence[Placeholder], text: str) -> Iterator[tuple[Placeholder, str]]:
    """Placeholders with only spaces between them get a word each, and the last one the rest."""
    words = text.split(maxsplit=len(placeholders) - 1) if placeholders else []
    return zip(placeholders, [*words, *[""] * len(placeholders)], strict=False)
