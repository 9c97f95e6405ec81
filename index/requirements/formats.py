"""Parsers for the declarative formats: requirements files, `pyproject.toml`, `setup.cfg` and wheel metadata.

A file that does not parse declares nothing.
"""

import configparser
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from packaging.metadata import parse_email

from index.requirements.needs import PYTHON, Need, read_need

_COMMENT = re.compile(r"(?:^|\s)#")
_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")
_PIP_OPTIONS = re.compile(r"\s--\w.*|\\$")
_EXTRA = re.compile(r"""(?:\sand\s)?\bextra\s*==\s*["']([^"']+)["'](?:\s+and\s)?""")
_POETRY_CLAUSE = re.compile(r"(\^|~(?!=))?\s*(\d+(?:\.\d+)*)")


@dataclass(frozen=True, slots=True)
class Include:
    """Another file of requirements, named from the folder of the file that includes it. The name may be a glob."""

    path: str
    extra: str | None = None
    conditional: bool = False


RequirementsEntry = Need | Include


def read_requirements_file(text: str, path: str) -> Iterator[RequirementsEntry]:
    for number, line in enumerate(text.split("\n"), start=1):
        requirement, *comment = _COMMENT.split(line.strip(), maxsplit=1)
        if included := _INCLUDE.match(requirement):
            yield Include(included[1])
        elif need := read_need(_PIP_OPTIONS.sub("", requirement), path, number, "".join(comment).strip()):
            yield need


def read_pyproject(text: str, path: str) -> Iterator[RequirementsEntry]:
    settings = read_toml(text)
    project, dynamic = table_at(settings, "project"), table_at(settings, "tool", "setuptools", "dynamic")
    yield from _listed(_strings(project.get("dependencies")), text, path)
    for extra, listed in table_at(project, "optional-dependencies").items():
        yield from _listed(_strings(listed), text, path, extra)
    yield from _python(project.get("requires-python"), text, path)
    yield from map(Include, _strings(table_at(dynamic, "dependencies").get("file")))
    for extra in (extras := table_at(dynamic, "optional-dependencies")):
        yield from (Include(file, extra) for file in _strings(table_at(extras, extra).get("file")))
    yield from _poetry(table_at(settings, "tool", "poetry", "dependencies"), path)


def read_setup_cfg(text: str, path: str) -> Iterator[RequirementsEntry]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError):  # The latter for a continued line that has no key.
        return
    lists: list[tuple[str | None, str]] = [(None, parser.get("options", "install_requires", fallback=""))]
    if parser.has_section("options.extras_require"):
        lists += parser.items("options.extras_require")
    for extra, listed in lists:
        if listed.startswith("file:"):
            yield from (Include(file.strip(), extra) for file in listed.removeprefix("file:").split(","))
        else:
            yield from _listed(listed.split("\n"), text, path, extra)
    yield from _python(parser.get("options", "python_requires", fallback=None), text, path)


def read_metadata(text: str, path: str) -> Iterator[RequirementsEntry]:
    metadata, _ = parse_email(text)
    for requirement in metadata.get("requires_dist", []):
        extra = _EXTRA.search(requirement)
        yield from _listed([_EXTRA.sub("", requirement).rstrip("; ")], "", path, extra[1] if extra else None)
    yield from _python(metadata.get("requires_python"), "", path)


def _listed(requirements: Iterable[str], text: str, path: str, extra: str | None = None) -> Iterator[Need]:
    for requirement in requirements:
        if need := read_need(requirement, path, _line_of(requirement, text)):
            yield replace(need, extra=extra)


def _python(specifier: object, text: str, path: str) -> Iterator[Need]:
    if isinstance(specifier, str) and (need := read_need(f"{PYTHON} {specifier}", path, _line_of(specifier, text))):
        yield need


def _line_of(piece: str, text: str) -> int | None:
    """None unless the text has it exactly once."""
    return text.count("\n", 0, text.find(piece)) + 1 if text.count(piece) == 1 else None


def _poetry(dependencies: dict[str, Any], path: str) -> Iterator[Need]:
    for name, value in dependencies.items():
        table = value if isinstance(value, dict) else {"version": value}
        clauses = (_poetry_clause(clause.strip()) for clause in str(table.get("version", "*")).split(","))
        if need := read_need(f"{name} {','.join(filter(None, clauses))}", path):
            yield replace(need, conditional=not table.keys().isdisjoint({"optional", "markers", "python", "platform"}))


def _poetry_clause(clause: str) -> str:
    """`^1.2` is `>=1.2,<2`, `~1.2` is `>=1.2,<1.3`, and a bare version is exact."""
    found = _POETRY_CLAUSE.fullmatch(clause) if len(clause) < 50 else None
    if found is None:
        return "" if clause == "*" else clause
    if not found[1]:
        return f"=={clause}"
    parts = [int(part) for part in found[2].split(".")]
    last = len(parts) - 1
    at = next((at for at, part in enumerate(parts) if part), last) if found[1] == "^" else min(1, last)
    return f">={found[2]},<{'.'.join(map(str, [*parts[:at], parts[at] + 1]))}"


@lru_cache(maxsize=64)
def read_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def table_at(settings: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings if isinstance(settings, dict) else {}


def _strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
