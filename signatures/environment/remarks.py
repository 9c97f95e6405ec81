"""Read versions that stand apart from their package's name: in a program's warning, or in a shell comment."""

import re
from collections.abc import Iterator, Sequence

from signatures.environment.claims import NAME, VERSION, VersionClaim, commit_of
from signatures.environment.names import PackageNames, is_package, normalize
from signatures.rules import WORDS
from signatures.text.line import Line

_WORD = re.compile(r"[A-Za-z]\w{0,60}+(?:-[A-Za-z]\w{0,60}+){0,5}")
_NUMBER = re.compile(r"\d\.[\dx]")
_DETECTED = re.compile(
    rf"(?:{WORDS['detected'].pattern}):? (?:(?P<name>{NAME}?)(?: |==))??"
    rf"(?:[Vv]ersion(?: is)?:? )?['\"v]?(?P<version>{VERSION})"
)
_COMMENT = re.compile(rf"(?P<code>[^#]{{3,300}}) # ?(?P<lead>[^#\d]{{0,40}}?)v?(?P<version>{VERSION})[^\d]{{0,60}}")


def read_warnings(lines: Sequence[Line], names: PackageNames) -> Iterator[VersionClaim]:
    """Read what a version check found: "requires X >= 2.0, but found version: 1.4"."""
    for line in lines:
        found = _DETECTED.search(line.text, 0, 500) if WORDS["version check"].search(line.text, 0, 500) else None
        if not found or not (line.is_logged or line.is_fenced or "Warning: " in line.text):
            continue
        if found["name"] and found["name"].lower() != "version":
            name = names.find(found["name"])
        else:
            name = _checked_package(line.text[: found.start()], names)
        if name:
            yield VersionClaim(name, found["version"], "banner", line.number, commit_of(found["version"]))


def _checked_package(requirement: str, names: PackageNames) -> str | None:
    """The package whose name stands right before the required version, or right before the finding."""
    requirement = requirement.rpartition("Warning: ")[2]
    words = _WORD.findall(_NUMBER.split(requirement, maxsplit=1)[0])
    last = next((word for word in reversed(words) if not WORDS["bound"].fullmatch(word.lower())), "")
    return names.find(last)


def read_shell_comments(lines: Sequence[Line], names: PackageNames) -> Iterator[VersionClaim]:
    """Read a result that is noted beside its command: `pip show X  # 1.2.0`."""
    for line in lines:
        comment = _COMMENT.fullmatch(line.text.strip("`")) if "#" in line.text else None
        if not comment or WORDS["result"].sub("", comment["lead"].lower()):
            continue
        if name := _queried_package(comment["code"], names):
            yield VersionClaim(name, comment["version"], "form", line.number, commit_of(comment["version"]))


def _queried_package(command: str, names: PackageNames) -> str | None:
    query = WORDS["version query"].search(command.strip())
    if not query or not query.lastindex:
        return None
    spelling = query[query.lastindex]
    return names.find(spelling) or (normalize(spelling) if "pip" in command and is_package(spelling) else None)
