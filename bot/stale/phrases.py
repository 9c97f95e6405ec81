"""Applies the rules in `phrases.toml` to sentences, labels and titles."""

import re
import tomllib
from functools import cache
from importlib import resources


def says(kind: str, text: str) -> bool:
    """`text` must be in lower case."""
    return _rules()["speech"][kind].search(text) is not None


def label_means(meaning: str, label: str) -> bool:
    words = re.sub(r"[\W_]+", " ", label.lower().replace("'", "")).strip()
    return _rules()["labels"][meaning].search(words) is not None


@cache
def _rules() -> dict[str, dict[str, re.Pattern[str]]]:
    tables = tomllib.loads(resources.files(__package__).joinpath("phrases.toml").read_text("utf-8"))
    return {name: {kind: _any_of(phrases) for kind, phrases in table.items()} for name, table in tables.items()}


def _any_of(phrases: list[str]) -> re.Pattern[str]:
    # ASCII word boundaries: Chinese runs straight into the English words inside it.
    return re.compile("|".join(f"(?:{phrase})" for phrase in phrases), re.ASCII)
