"""Reads the text of `.github/fixtrail.yml`, and names the key and line of each mistake."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.settings.repository import RepositorySettings
from signatures.errors import FixtrailError

SETTINGS_PATH = ".github/fixtrail.yml"
MAX_BYTES = 64 * 1024
MAX_DEPTH = 10
MAX_MISTAKES = 10
Location = Sequence[str | int]


class InvalidSettings(FixtrailError):
    """Its message has one mistake a line, each as `line N: key: what is wrong`."""


def decode_settings(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise InvalidSettings(f"the file is over the limit of {MAX_BYTES // 1024} KiB")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidSettings(f"line {line}: this is not UTF-8; save the file as UTF-8") from None


def parse_settings(text: str) -> RepositorySettings:
    try:
        _check_shape(text)
        root = yaml.compose(text, yaml.SafeLoader)
        values = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InvalidSettings(f"line {line}: this is not valid YAML: {error.problem}") from None
    # A value that does not fit its tag escapes PyYAML as one of the others.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        raise InvalidSettings(f"this is not valid YAML: {str(error).splitlines()[0]}") from None
    if repeats := list(_repeated_keys(root, ())):
        raise InvalidSettings("\n".join(repeats[:MAX_MISTAKES]))
    try:
        return RepositorySettings.model_validate(_without_blanks(values if values is not None else {}))
    except ValidationError as error:
        mistakes = sorted((_line_of(root, found["loc"]), _explain(found)) for found in error.errors())
        raise InvalidSettings("\n".join(f"line {line}: {what}" for line, what in mistakes[:MAX_MISTAKES])) from None


def mistake_at(text: str, key: str, what: str) -> InvalidSettings:
    """Build the error for a top-level value that is well formed but cannot be used."""
    return InvalidSettings(f"line {_line_of(yaml.compose(text, yaml.SafeLoader), [key])}: {key}: {what}")


def _check_shape(text: str) -> None:
    """Reject aliases, which can expand to gigabytes, and nesting that would exhaust the stack."""
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            raise InvalidSettings(f"line {line}: aliases are not supported; put a pattern that starts with * in quotes")
        if depth > MAX_DEPTH:
            raise InvalidSettings(f"line {line}: nested more than {MAX_DEPTH} deep")


def _repeated_keys(node: yaml.Node | None, path: tuple[str, ...]) -> Iterator[str]:
    if not isinstance(node, yaml.MappingNode):
        return
    seen = set()
    for key, value in node.value:
        name = str(key.value)
        if name in seen:
            yield f"line {key.start_mark.line + 1}: {'.'.join((*path, name))}: this key is given twice"
        seen.add(name)
        yield from _repeated_keys(value, (*path, name))


def _without_blanks(values: Any) -> Any:
    """Drop null values, so that a section whose lines are all commented out counts as absent."""
    if not isinstance(values, dict):
        return values
    return {key: _without_blanks(value) for key, value in values.items() if value is not None}


def _line_of(node: yaml.Node | None, location: Location) -> int:
    line = node.start_mark.line if node else 0
    for step in location:
        if isinstance(node, yaml.MappingNode):
            key, node = next(((key, value) for key, value in node.value if key.value == str(step)), (None, None))
            line = key.start_mark.line if key else line
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
    return int(line) + 1


def _explain(found: ErrorDetails) -> str:
    location = found["loc"]
    if "[key]" in location:
        location = location[: location.index("[key]")]
    key = ".".join(map(str, location)) or "the file"
    if found["type"] == "extra_forbidden":
        known = _keys_beside(location)
        close = difflib.get_close_matches(str(location[-1]), known, n=1)
        return f"{key}: unknown key" + (f"; did you mean {close[0]}?" if close else "")
    if found["type"] in ("model_type", "dict_type"):
        return f"{key}: should hold lines of the form `key: value`"
    if found["type"] in ("tuple_type", "list_type"):
        return f"{key}: should be a list"
    return f"{key}: {found['msg'].removeprefix('Value error, ').removeprefix('Input ')}"


def _keys_beside(location: Location) -> list[str]:
    section: Any = RepositorySettings
    for step in location[:-1]:
        is_model = isinstance(section, type) and issubclass(section, BaseModel)
        inner = section.model_fields[step].annotation if is_model else (get_args(section) or [None])[-1]
        section = getattr(inner, "__origin__", inner) if hasattr(inner, "__metadata__") else inner
    return list(getattr(section, "model_fields", ()))
