"""Reads the name that a failure complains of. The patterns are in `errors.toml`."""

import re
import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, Literal

from signatures.facts import Failure, Frame, Report

Kind = Literal[
    "module",
    "import",
    "module-attribute",
    "attribute",
    "keyword",
    "argument-count",
    "required-argument",
    "request-field",
    "flag",
    "choice",
    "command",
    "architecture",
    "model-type",
    "model-family",
    "feature",
]

RULES = tomllib.loads(files(__package__).joinpath("errors.toml").read_text("utf-8"))

_PATTERNS = [(re.compile(rule["pattern"], re.ASCII), rule) for rule in RULES["error"]]
_LONGEST_MESSAGE = 8000
_LONGEST_NAME = 120
_MOST_FLAGS = 3
_FLAG = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*", re.ASCII)
_VALUE = re.compile(r"[\w.-]+")
_PROGRAM = re.compile(r"^(?:\S*/)?([\w.-]+)[\w .<>\[\]-]{0,80}: error: (.{10})|^Usage: (?:\S*/)?([\w.-]+)", re.M)
_FROM_IMPORT = re.compile(r"from (\w[\w.]*) import\b")
_CALLED_CLASS = re.compile(r"\b([A-Z]\w*)\(")
_MODEL_CONFIG = re.compile(r"([A-Z]\w{2,})Config")


@dataclass(frozen=True, slots=True)
class Name:
    """Something that a program asked for and did not get."""

    kind: Kind
    subject: str
    """As the error spells it. Of a module, its last part."""
    module: str | None = None
    """The module that it was looked for in, with dots."""
    owner: str | None = None
    """The class, the function (`Engine.step`) or the flag that it was looked for in."""
    listed: frozenset[str] = frozenset()
    """The values that the error offers in its place."""
    given: int = 0
    """The number of positional arguments in the call."""
    feature: str | None = None
    program: str | None = None
    """The command that refused a flag."""
    package: str | None = None
    """The distribution that the error blames, if it does."""
    files: tuple[str, ...] = ()
    """Modules that are likely to list it."""
    context: str = ""
    """The report's words, where only they can tell the owner."""

    @property
    def dotted(self) -> str:
        return ".".join(filter(None, (self.module, self.subject)))


def names_in(report: Report) -> list[Name]:
    """What the root cause complains of. Several for unknown flags, or where the error can be read in two ways."""
    failure = report.failure
    if failure is None or failure.is_wrapper:
        return []
    if name := _key_of_table(failure):
        return [name]
    message = failure.message[:_LONGEST_MESSAGE]
    for pattern, rule in _PATTERNS:
        if found := pattern.search(message):
            names = _completed(_read(found, rule), failure, report)
            return [name for name in names if len(name.dotted) + len(name.owner or "") <= _LONGEST_NAME]
    return []


def calling_frames(failure: Failure) -> list[Frame]:
    """The Python frames up to the one that asked for the name."""
    frames = [frame for frame in failure.frames if frame.language == "python"]
    while frames and (frames[-1].function in RULES["frames"]["plumbing"] or frames[-1].file.startswith("<frozen")):
        frames.pop()
    return frames


def _read(found: re.Match[str], rule: dict[str, Any]) -> Name:
    groups = found.groupdict()
    return Name(
        rule["kind"],
        groups["name"],
        module=groups.get("module"),
        owner=groups.get("owner"),
        listed=frozenset(_VALUE.findall(groups.get("listed") or "")) - {"None"},
        given=int(groups.get("given") or 0),
        feature=groups.get("feature"),
        package=rule.get("package"),
        files=tuple(rule.get("files", ())),
    )


def _completed(name: Name, failure: Failure, report: Report) -> list[Name]:
    """Adds what the message leaves out, from the calling line and the rest of the report."""
    frames = calling_frames(failure)
    line = (frames[-1].source if frames else None) or ""
    match name.kind:
        case "module":
            parent, _, last = name.subject.rpartition(".")
            return [replace(name, subject=last, module=parent or None)]
        case "import" if name.module is None:  # Python 3.6 does not name the module.
            imported = _FROM_IMPORT.match(line)
            return [replace(name, module=imported[1])] if imported else []
        case "attribute" if family := _MODEL_CONFIG.fullmatch(name.owner or ""):
            return [name, Name("model-family", family[1])]
        case "keyword" | "argument-count" | "required-argument" if name.owner == "__init__":
            called = _CALLED_CLASS.findall(line)  # Before Python 3.10 the message does not name the class.
            return [replace(name, owner=f"{called[0]}.__init__")] if len(called) == 1 else []
        case "request-field":
            return [replace(name, context=report.prose)]
        case "flag":
            flags = list(dict.fromkeys(_FLAG.findall(name.subject)))[:_MOST_FLAGS]
            return [replace(name, subject=flag, program=_program(failure, report)) for flag in flags]
        case "choice" | "command":
            return [replace(name, program=_program(failure, report))]
    return [name]


def _program(failure: Failure, report: Report) -> str | None:
    for found in _PROGRAM.finditer(report.prose):
        if found[3] or failure.message.startswith(found[2]):
            return found[1] or found[3]
    return None


def _key_of_table(failure: Failure) -> Name | None:
    file = failure.frames[-1].file if failure.frames else ""
    key = re.fullmatch(r"'([\w-]{1,60})'", failure.message, re.ASCII)
    if failure.type == "KeyError" and key and (package := RULES["tables"].get(file)):
        return Name("model-type", key[1], package=package, files=(file,))
    return None
