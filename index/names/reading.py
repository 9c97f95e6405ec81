"""Reads the name that a failure complains of. The patterns are in `errors.toml`."""

import re
import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import product
from typing import Any, Literal

from signatures.facts import Failure, Frame, Report

NameKind = Literal[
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
    "value",
]
IMPORTS = ("module", "import", "module-attribute")
MEMBERS = ("attribute", "keyword", "argument-count", "required-argument")
VALUES = ("choice", "architecture", "model-type", "value")

RULES = tomllib.loads(files(__package__).joinpath("errors.toml").read_text("utf-8"))

_PATTERNS = [(re.compile(rule["pattern"], re.ASCII), rule) for rule in RULES["error"]]
_LONGEST_MESSAGE = 8000
_LONGEST_NAME = 120
_MOST_FLAGS = 3
_FLAG = re.compile(r"(?<![\w-])--[A-Za-z][\w-]*", re.ASCII)
_VALUE = re.compile(r"[\w.-]+")
_PROGRAM = re.compile(
    r"^(?:\S*/)?([\w.-]+)[\w .<>\[\]-]{0,80}: error: (.{10})|^Usage(?: of|:) (?:\S*/)?([\w.-]*\w)", re.M
)
_REFUSES = re.compile(RULES["refusal"]["pattern"], re.IGNORECASE)
_POSSIBLE_VALUES = re.compile(r"\[possible values: ([^\]]+)\]")
_COMMAND_LINE = re.compile(
    r"(?P<prompt>.{0,80}?[$>#%] +|\s*)(?:\w+=\S+ +|sudo +)*(?P<folder>\S*[/\\])?"
    r"(?P<program>[A-Za-z][\w.-]*?)(?:\.exe)? +(?:(?P<command>[a-z][\w-]*) )?",
    re.ASCII,
)
_PASSES_ON = re.compile(r"\*\*_?(?:kwargs|kwds|kw|k)\b")
_IMPORT = re.compile(
    r"^[ \t>`]{0,40}(?:from (?P<module>[\w.]+) )?import (?:\((?P<bracketed>[^()]{1,4000})\)|(?P<names>[\w., ]+))", re.M
)
_CALLED_CLASS = re.compile(r"\b([A-Z]\w*)\(")
_MODEL_CONFIG = re.compile(r"([A-Z]\w{2,})Config")


@dataclass(frozen=True, slots=True)
class Name:
    """Something that a program asked for and did not get."""

    kind: NameKind
    subject: str
    """As the error spells it. Of a module, its last part."""
    module: str | None = None
    """The module that it was looked for in, with dots."""
    owner: str | None = None
    """The class, the function (`Engine.step`) or the flag that it was looked for in."""
    imported_from: str | None = None
    """The module from which the crashing file imports the owner. A remote wheel cannot be searched for it."""
    qualifier: str | None = None
    """The module that the reporter's code takes the owner from, where the report shows that."""
    listed: frozenset[str] = frozenset()
    """The values that the error offers in its place."""
    given: int = 0
    """The number of positional arguments in the call."""
    feature: str | None = None
    program: str | None = None
    """The program that refused a flag."""
    command: str | None = None
    """Its subcommand."""
    is_native: bool = False
    """A library for native programs printed the error."""
    path: str | None = None
    """The file that a failed import was looked for in."""
    members: tuple[str, ...] = ()
    """What was to be imported from a missing module."""
    package: str | None = None
    """The distribution that the error blames, if it does."""
    files: tuple[str, ...] = ()
    """Modules that are likely to list it."""
    context: str = ""
    """The report's words, where only they can tell the owner. Of a refusal, its message."""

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
    # Rich breaks a long message at the terminal's width.
    for text, (pattern, rule) in product(dict.fromkeys([message, " ".join(message.split())]), _PATTERNS):
        if found := pattern.search(text):
            names = _completed(_read(found, rule), failure, report)
            names = [_with_qualifier(name, failure, report) if name.kind in MEMBERS else name for name in names]
            return [name for name in names if len(name.dotted) + len(name.owner or "") <= _LONGEST_NAME]
    return []


def refusal_in(report: Report) -> Name | None:
    """A failure that says in general words that something is unknown. Only the code can tell which name it means."""
    failure = report.failure
    if failure is None or failure.is_wrapper or not _REFUSES.search(failure.message[:_LONGEST_MESSAGE]):
        return None
    message = failure.message[:_LONGEST_MESSAGE]
    flag = _FLAG.search(message)
    # A format string often starts with the `error: ` that the parser took off.
    label = re.search(rf"[A-Za-z]{{1,20}}: (?={re.escape(message[:40])})", report.prose) if not failure.frames else None
    refusal = Name("value", flag[0] if flag else "", context=(label[0] if label else "") + message, is_native=True)
    return _with_program(refusal, failure, report)


def asking_frame(failure: Failure, name: Name) -> Frame | None:
    """The frame whose code asks for a name. One that only passes `**kwargs` on does not."""
    frames = _calling_frames(failure)
    while name.kind == "keyword" and len(frames) > 1:
        line = frames[-1].source or ""
        if name.subject in line or not _PASSES_ON.search(line):
            break
        frames.pop()
    return frames[-1] if frames else None


def imported_as(word: str, text: str) -> str | None:
    """The dotted name that an import in a text binds to a word. The text may be prose with pieces of code."""
    for found in _IMPORT.finditer(text):
        for each in (found["bracketed"] or found["names"]).split(","):
            imported, _, alias = each.strip().partition(" as ")
            if word and word == (alias or imported.partition(".")[0]):
                return f"{found['module']}.{imported}" if found["module"] else imported if alias else word
    return None


def _calling_frames(failure: Failure) -> list[Frame]:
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
        listed=frozenset(_VALUE.findall(groups.get("listed") or "")) - {"None", "or"},
        given=int(groups.get("given") or 0),
        feature=groups.get("feature"),
        package=rule.get("package"),
        files=tuple(rule.get("files", ())),
        is_native=rule.get("native", False),
        path=(groups.get("path") or "").replace("\\", "/") or None,
    )


def _completed(name: Name, failure: Failure, report: Report) -> list[Name]:
    """Adds what the message leaves out, from the calling line and the rest of the report."""
    frames = _calling_frames(failure)
    line = (frames[-1].source if frames else None) or ""
    match name.kind:
        case "module":
            parent, _, last = name.subject.rpartition(".")
            imported = re.search(rf"from {re.escape(name.subject)} import ([\w, ]+)", f"{line}\n{report.prose}")
            members = tuple(each.split()[0] for each in imported[1].split(",") if each.strip()) if imported else ()
            return [replace(name, subject=last, module=parent or None, members=members)]
        case "attribute" if family := _MODEL_CONFIG.fullmatch(name.owner or ""):
            return [name, Name("model-family", family[1])]
        case "keyword" | "argument-count" | "required-argument" if name.owner == "__init__":
            called = _CALLED_CLASS.findall(line)  # Before Python 3.10 the message does not name the class.
            return [replace(name, owner=f"{called[0]}.__init__")] if len(called) == 1 else []
        case "request-field":
            return [replace(name, context=report.prose)]
        case "flag":
            flags = [f"--{name.subject}"] if name.is_native else list(dict.fromkeys(_FLAG.findall(name.subject)))
            return [_with_program(replace(name, subject=flag), failure, report) for flag in flags[:_MOST_FLAGS]]
        case "choice" | "command":
            offered = _POSSIBLE_VALUES.search(report.prose) if name.is_native and not name.listed else None
            listed = frozenset(_VALUE.findall(offered[1])) if offered else name.listed
            return [_with_program(replace(name, listed=listed), failure, report)]
    return [name]


def _with_qualifier(name: Name, failure: Failure, report: Report) -> Name:
    """Reads `other.Config(...)`, `from other import Config` and `class Config` in the failing line and the report."""
    top = (name.owner or "").partition(".")[0]
    owner = re.escape(top)
    line = next((frame.source or "" for frame in _calling_frames(failure)[-1:]), "")
    text = f"{line}\n{report.prose}"
    called = re.search(rf"(?<![\w.)\]])(\w[\w.]{{0,80}})\.{owner}(?:\(|\.\w+\()", line if owner.islower() else text)
    if called is None:
        is_defined = re.search(rf"^(?:class|def) {owner}\b", text, re.MULTILINE)
        source = "__main__" if is_defined else (imported_as(top, text) or "").rpartition(".")[0]
        return replace(name, qualifier=source or None)
    first, dot, rest = called[1].partition(".")
    return replace(name, qualifier=(imported_as(first, text) or first) + dot + rest)


def _with_program(name: Name, failure: Failure, report: Report) -> Name:
    """The program as the error names it, or else as a command line that has the refused flag does."""
    named = (each for each in _PROGRAM.finditer(report.prose) if each[3] or failure.message.startswith(each[2]))
    program = next((each[1] or each[3] for each in named), None)
    lines = report.prose.replace("\\\n", " ").split("\n") if name.is_native and name.subject else []
    typed = (
        line[:_LONGEST_MESSAGE] for line in lines if f" {name.subject}" in line and failure.message[:20] not in line
    )
    for line in typed:
        found = _COMMAND_LINE.match(line)
        is_command = found and (found["prompt"].strip() or found["folder"] or line[found.end() :].startswith("-"))
        if found and is_command and found["program"] not in RULES["refusal"]["launchers"]:
            return replace(name, program=program or found["program"], command=found["command"])
    return replace(name, program=program)


def _key_of_table(failure: Failure) -> Name | None:
    file = failure.frames[-1].file if failure.frames else ""
    key = re.fullmatch(r"'([\w-]{1,60})'", failure.message, re.ASCII)
    if failure.type == "KeyError" and key and (package := RULES["tables"].get(file)):
        return Name("model-type", key[1], package=package, files=(file,))
    return None
