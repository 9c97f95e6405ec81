"""Reads the loosely typed YAML that stale bots are configured in."""

import math
from typing import Any

import yaml

LONGEST_DAYS = 36_500
_MAX_DEPTH = 30


class Unreadable(ValueError):
    """A configuration that its own bot could not use either."""


def load_mapping(text: str) -> dict[str, Any]:
    """Every value stays text, as a workflow's inputs do; so does the key `on`."""
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_DEPTH:
                raise Unreadable(f"nested more than {_MAX_DEPTH} deep")
        return mapping(yaml.load(text, yaml.BaseLoader))
    except yaml.YAMLError:
        raise Unreadable("not valid YAML") from None


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def names(value: object) -> tuple[str, ...]:
    """From a list, or from text with commas."""
    items = value.split(",") if isinstance(value, str) else value if isinstance(value, list) else []
    return tuple(item.strip() for item in items if isinstance(item, str) and item.strip())


def is_true(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() == "true"


def days(value: object, default: float) -> float | None:
    """None for "never", which actions/stale spells as a negative number or as false."""
    if not isinstance(value, str) or not value.strip():
        return default
    if value.strip().lower() == "false":
        return None
    try:
        number = float(value)
    except ValueError:
        raise Unreadable("a number of days is not a number") from None
    return number if math.isfinite(number) and 0 <= number <= LONGEST_DAYS else None
