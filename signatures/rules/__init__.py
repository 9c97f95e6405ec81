"""Load the rule lists in this folder: one rule a line, `# ` for comments, `RULE => VALUE` for pairs."""

import re
from collections.abc import Iterable
from importlib.resources import files


def read_rules(name: str) -> list[str]:
    text = (files(__name__) / f"{name}.txt").read_text(encoding="utf-8")
    lines = (line.strip() for line in text.split("\n"))
    return [line for line in lines if line and line != "#" and not line.startswith("# ")]


def read_pairs(name: str) -> list[tuple[str, str]]:
    """Each rule with its value, which is empty where the line gives none."""
    parts = (line.partition(" =>") for line in read_rules(name))
    return [(rule.strip(), value.strip()) for rule, _, value in parts]


def any_of(patterns: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns), flags)


def read_pattern(name: str, flags: int = 0) -> re.Pattern[str]:
    """Compile a list into one expression that matches where any of its rules does."""
    return any_of(read_rules(name), flags)


def read_patterns_by_value(name: str, flags: int = 0) -> dict[str, re.Pattern[str]]:
    """Compile the rules that share a value into one expression each, in the order of the file."""
    grouped: dict[str, list[str]] = {}
    for pattern, value in read_pairs(name):
        grouped.setdefault(value, []).append(pattern)
    return {value: any_of(patterns, flags) for value, patterns in grouped.items()}


WORDS = read_patterns_by_value("words")
