"""Read what package managers print: pip list, freeze, show and install, uv, conda."""

import re
from collections.abc import Iterator, Sequence

from signatures.environment.claims import COMMIT, NAME, PYTHON, VERSION, Claim, Origin, commit_of, is_address
from signatures.environment.names import Names, is_package, normalize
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
_SHOWN_NAME = re.compile(rf"Name: (?P<name>{NAME})")
_SHOWN_VERSION = re.compile(rf"Version: (?P<version>{VERSION})")

_INSTALLED_ITEM = re.compile(rf"(?<!\S)(?P<name>{NAME}?)-(?P<version>{VERSION})(?!\S)")
_INSTALLER_LINES = (
    re.compile(rf"Requirement already satisfied: (?P<name>{NAME}).* \((?P<version>{VERSION})\)$"),
    re.compile(rf"\+ (?P<name>{NAME})==(?P<version>{VERSION})"),
)


def read_listings(lines: Sequence[Line], names: Names) -> Iterator[Claim]:
    for index, line in enumerate(lines):
        text = line.text.strip("`")
        if match := _ROW.fullmatch(text):
            name = normalize(match["name"])
            # "Epoch 0.5" is no listing, unless it is laid out as one.
            is_sure = len(match["gap"]) > 1 or match["version"].count(".") > 1
            if is_sure or names.find(name):
                is_typed = len(match["gap"]) == 1 and not text.startswith("[")
                yield from _claim(match, line, "form" if is_typed else "listing", names)
        elif match := _PIN.fullmatch(text):
            if match["sign"] != "=" or match["build"] or names.find(match["name"]):
                yield from _claim(match, line, "listing", names)
        elif (match := _FROM_GIT.match(text)) and (name := match["name"] or match["egg"]):
            yield Claim(normalize(name), None, "listing", line.number, match["commit"])
        elif (match := _SHOWN_VERSION.match(text)) and index and (shown := _SHOWN_NAME.match(lines[index - 1].text)):
            version = match["version"]
            yield Claim(normalize(shown["name"]), version, "listing", line.number, commit_of(version))


def read_installer_output(lines: Sequence[Line], names: Names) -> Iterator[Claim]:
    """The last installation first, since it replaced the earlier ones."""
    for line in reversed(lines):
        if line.text.startswith("Successfully installed "):
            for item in _INSTALLED_ITEM.finditer(line.text):
                yield from _claim(item, line, "installer", names)
        for pattern in _INSTALLER_LINES:
            if match := pattern.match(line.text):
                yield from _claim(match, line, "installer", names)


def _claim(match: re.Match[str], line: Line, origin: Origin, names: Names) -> Iterator[Claim]:
    name, version = normalize(match["name"]), match["version"]
    name = names.find(name) or name if origin == "form" or name == "pytorch" else name
    if (name == PYTHON or is_package(name)) and not is_address(version):
        yield Claim(name, version, origin, line.number, commit_of(version))
