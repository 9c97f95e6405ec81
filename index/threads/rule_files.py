"""Loads the TOML rule files that sit beside the code: phrase rules and word lists."""

import re
import tomllib
from functools import cached_property
from importlib import resources
from typing import Any

from signatures.rules import any_of


def read_rule_file(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(package).joinpath(f"{name}.toml").read_text("utf-8"))


class Phrases:
    """A file of phrase rules. Each kind is a table that maps an example to a regular expression that matches it."""

    def __init__(self, package: str, name: str = "phrases") -> None:
        self.rules: dict[str, dict[str, str]] = read_rule_file(package, name)

    def says(self, kind: str, text: str) -> bool:
        """Whether a rule of that kind matches the text, which must be in lower case."""
        return self.find(kind, text) is not None

    def find(self, kind: str, text: str) -> re.Match[str] | None:
        return self._patterns[kind].search(text)

    @cached_property
    def _patterns(self) -> dict[str, re.Pattern[str]]:
        # ASCII word boundaries: Chinese runs straight into the English words inside it.
        return {kind: any_of(rules.values(), re.ASCII) for kind, rules in self.rules.items()}
