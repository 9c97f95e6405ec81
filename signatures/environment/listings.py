"""Read what package managers print: pip list, freeze, show and install, uv, conda."""

import re
from collections.abc import Iterator, Sequence

from signatures.environment.claims import COMMIT, NAME, PYTHON, VERSION, Origin, VersionClaim, commit_of, is_address
from signatures.environment.names import PackageNames, is_package, normalize
from signatures.text.line import Line

_BULLET = r"(?:\[(?:pip3?|conda)\] |[-*•] )?"
# numpy 1.26.4    numpy 1.26.4 py310_0 conda-forge    vllm 0.6.2 /src/vllm
_ROW = re.compile(
    rf"{_BULLET}(?P<name>{NAME})(?P<gap>\s++)v?(?P<version>{VERSION})\+?"
    r"(?:\s++(?:(?:\w*_\w+|\d+|<pip>)(?:\s++[\w:/.-]+)?|(?:/|[A-Z]:\\)\S*))?"
)
# numpy==1.26.4    - numpy=1.26.4=py310_0
_PIN = re.compile(
    rf"{_BULLET}(?P<name>{NAME})(?:\[[\w,-]+\])?(?P<sign> ?===? ?|=)(?P<version>{VERSION})(?P<build>=\w+)?"
)
_FROM_GIT = re.compile(rf"(?:(?P<name>{NAME}) @ |-e )git\+\S{{1,300}}@(?P<commit>{COMMIT})(?:#egg=(?P<egg>{NAME}))?")
# pywin32 306
_NUMBER_ROW = re.compile(rf"(?P<name>{NAME})\s++(?P<version>\d{{1,8}})")
_TABLE_HEADER = re.compile(r"Package\s+Version")
_PART_OF_LISTING = re.compile(rf"[- ]+$|{NAME}(?:\[[\w,-]+\])?(?: ?[<>~!]=? ?\d| @ )|[a-z][\w-]{{1,60}}$")
_REQUIREMENTS_FILE = re.compile(r"requirements[\w-]{0,40}\.(?:txt|in)\b|install_requires|pyproject\.toml")
_SHOWN_NAME = re.compile(rf"Name: (?P<name>{NAME})")
_SHOWN_VERSION = re.compile(rf"Version: (?P<version>{VERSION})")

_INSTALLED_ITEM = re.compile(rf"(?<!\S)(?P<name>{NAME}?)-(?P<version>{VERSION})(?!\S)")
_ADDED = re.compile(rf"\+ (?P<name>{NAME})==(?P<version>{VERSION})")
_INSTALLER_LINES = (
    re.compile(rf"Requirement already satisfied: (?P<name>{NAME}).* \((?P<version>{VERSION})\)$"),
    _ADDED,
)


def read_listings(lines: Sequence[Line], names: PackageNames) -> Iterator[VersionClaim]:
    # uv prints a replaced version with a minus, which is also how people begin an item of a list.
    replaced = {match["name"] for line in lines if (match := _ADDED.match(line.text))}
    introduction = ""
    for line in lines:
        text = line.text.strip("`")
        if row := _ROW.fullmatch(text):
            yield from _read_row(row, line, names, is_under_header=bool(_TABLE_HEADER.match(introduction)))
        elif (row := _NUMBER_ROW.fullmatch(text)) and _TABLE_HEADER.match(introduction):
            yield from _claim(row, line, "listing", names)
        elif pin := _PIN.fullmatch(text):
            is_pin = pin["sign"] != "=" or pin["build"] or names.find(pin["name"])
            if is_pin and not (text.startswith("- ") and pin["name"] in replaced):
                is_wish = _REQUIREMENTS_FILE.search(introduction) and "freeze" not in introduction
                yield from _claim(pin, line, "listing", names, "a requirement" if is_wish else "installed")
        elif (source := _FROM_GIT.match(text)) and (name := source["name"] or source["egg"]):
            yield VersionClaim(normalize(name), None, "listing", line.number, source["commit"])
        elif (shown := _SHOWN_VERSION.match(text)) and (named := _SHOWN_NAME.match(introduction)):
            yield VersionClaim(
                normalize(named["name"]), shown["version"], "listing", line.number, commit_of(shown["version"])
            )
        elif text and line.level != "I" and not _PART_OF_LISTING.match(text):
            introduction = text


def _read_row(row: re.Match[str], line: Line, names: PackageNames, *, is_under_header: bool) -> Iterator[VersionClaim]:
    is_printed = is_under_header or len(row["gap"]) > 1 or line.text.startswith("[")
    # "Epoch 0.5" is no listing, unless it is laid out as one.
    if is_printed or row["version"].count(".") > 1 or names.find(row["name"]):
        yield from _claim(row, line, "listing" if is_printed else "form", names)


def read_installer_output(lines: Sequence[Line], names: PackageNames) -> Iterator[VersionClaim]:
    """Read what pip and uv installed, last first, since a later installation replaces an earlier one."""
    for line in reversed(lines):
        if line.text.startswith("Successfully installed "):
            for item in _INSTALLED_ITEM.finditer(line.text):
                yield from _claim(item, line, "installer", names)
        for pattern in _INSTALLER_LINES:
            if match := pattern.match(line.text):
                yield from _claim(match, line, "installer", names)


def _claim(
    match: re.Match[str], line: Line, origin: Origin, names: PackageNames, status: str = "installed"
) -> Iterator[VersionClaim]:
    name, version = normalize(match["name"]), match["version"]
    name = names.find(name) or name if origin == "form" or name == "pytorch" else name
    if (name == PYTHON or is_package(name)) and not is_address(version):
        yield VersionClaim(name, version, origin, line.number, commit_of(version), status)
