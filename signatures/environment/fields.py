"""Read labelled values: the lines of environment dumps, the sections of issue forms, and table rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from signatures.environment.claims import (
    COMMIT,
    NAME,
    PYTHON,
    VERSION,
    Origin,
    VersionClaim,
    commit_of,
    is_address,
    join_post_release,
)
from signatures.environment.names import PackageNames, is_package, is_platform, normalize, without_flavour
from signatures.rules import WORDS
from signatures.text.line import Line

# A form that was copied from the rendered page has headings without marks.
_HEADING = re.compile(
    r"#{1,6} (?P<label>.{1,120})|\*\*(?P<bold>[^*]{1,120})\*\*:?"
    r"|(?:- )?(?P<plain>[A-Za-z -]{1,40} [Vv]ersion)(?: \([^()]{1,60}\))?:?"
)
_VERSION_QUERY = re.compile(r"\b(\w{1,60})(?:\.__version__\)?[\"']?| --version)$")
_RULER = re.compile(r"[-|: ]+")
# "1.9.0 works, 1.10.0 fails" and "2.4.0, numpy: 1.26.4" are left to the reader of sentences.
_SAYS_MORE = re.compile(
    r"\bwork|\bfine\b|正常|[,;，] ?[A-Za-z][\w-]{1,40}(?:[:：=]{1,2} ?| v?|版本[为是：]?)\d{1,4}\.\d"
)
_ASIDE = re.compile(r"\([^()]{0,200}\)|（[^（）]{0,200}）")
_LABELLED = re.compile(r"(?P<label>(?:[^:：(]|\([^()]{0,200}\)){1,120}+)[:：](?P<value>.*)")
_EMPHASIS = re.compile(r"[*`\"]|^[-•+] |^\d{1,2}\. ")
_VERSION_WORDS = re.compile(
    r"(?:^|[ ._-])_{0,2}versions?_{0,2}\b(?: or commit(?: id)?| of| number| used| info\w*)?|的?版本号?", re.IGNORECASE
)
_FILLER = re.compile(r"^(?:what|which|your|my|the|installed|current)\b|\b(?:are you (?:using|running)|installed)|\?")
_COMMIT_WORDS = re.compile(r"\b(?:git )?(?:commit|revision)(?: id| hash| sha)?\b|\bgit (?:hash|sha)\b")
_VALUE = re.compile(
    rf"""["'\[(]?(?:(?P<name>{NAME}(?: [A-Za-z]{{1,20}})??)(?: ?==? ?|[ @:-] ?))??"""
    rf"""(?:version |[vV]\.?)?(?P<version>{VERSION})"""
)
_VERSION_IN_ANSWER = re.compile(rf"(?<!\d)(?<!\d\.)(?P<version>{VERSION})")
_WORD = re.compile(r"[A-Za-z][A-Za-z\d]{0,60}+(?:[-.][A-Za-z][A-Za-z\d]{0,60}+){0,8}")
_UNSURE = re.compile(r"[<>~^]=? ?$|\b(?:post|after|before|since|between|e\.g)\b|\bwork", re.IGNORECASE)
_COMMIT_VALUE = re.compile(rf"(?:^|[\s/@(\[])({COMMIT})")


@dataclass(frozen=True, slots=True)
class FormField:
    label: str
    """In lower case, without emphasis and remarks in brackets."""
    value: str
    line: int
    origin: Origin


def find_fields(lines: Sequence[Line]) -> list[FormField]:
    fields: list[FormField] = []
    heading = None
    written = (line for line in lines if line.text and not _RULER.fullmatch(line.text))
    for is_table, group in groupby(written, key=lambda line: line.text.startswith("|")):
        if is_table:
            fields += _table_fields(list(group))
            heading = None
            continue
        for line in group:
            if heading and not line.level and not _HEADING.fullmatch(line.text):
                fields.append(_field(heading, line.text, line, "form"))
            heading = _heading(line.text)
            fields += _labelled_field(line)
    return fields


def _heading(text: str) -> str | None:
    """If the line is a heading or a query for a version or a commit, the label of the value on the next line."""
    if title := _HEADING.fullmatch(text):
        return title["label"] or title["bold"] or title["plain"]
    if text.endswith("git rev-parse HEAD"):
        return "commit"
    query = _VERSION_QUERY.search(text) if "version" in text else None
    return query and f"{query[1]} version"


def _table_fields(rows: list[Line]) -> Iterator[FormField]:
    """Read labels from the first column, and from the header if the table has only one row."""
    table = [row.text.strip("|").split("|") for row in rows]
    for row, cells in zip(rows, table, strict=True):
        if len(cells) > 1:
            yield _field(cells[0], cells[1], row, "form")
    if len(table) == 2:
        for label, value in zip(*table, strict=False):
            yield _field(label, value, rows[1], "form")


def _labelled_field(line: Line) -> Iterator[FormField]:
    text = line.text
    if (":" in text or "：" in text) and (labelled := _LABELLED.match(text)):
        is_typed = text[0] in "-*•#" or not labelled["value"].startswith(" ")
        yield _field(labelled["label"], labelled["value"], line, "form" if is_typed else "dump")


def _field(label: str, value: str, line: Line, origin: Origin) -> FormField:
    label = _EMPHASIS.sub("", _ASIDE.sub("", label))
    return FormField(" ".join(label.lower().split()), value.replace("`", "").strip("* \t"), line.number, origin)


def read_fields(fields: Sequence[FormField], names: PackageNames) -> Iterator[VersionClaim]:
    for field in fields:
        value = _VALUE.match(join_post_release(field.value))
        is_about_commit = "commit" in field.label or "version" in field.label or "git " in field.label
        if value and _SAYS_MORE.search(field.value):
            continue
        claims = list(_read_version(field, value, names)) if value and not is_address(value["version"]) else []
        if claims := claims or list(_read_free_answer(field, names)):
            yield from claims
        elif not value and is_about_commit and (commit := _COMMIT_VALUE.search(field.value[:200])):
            subject = _subject(_COMMIT_WORDS.sub("", _VERSION_WORDS.sub("", field.label)))
            if name := names.find(subject) if subject else names.own:
                yield VersionClaim(name, None, field.origin, field.line, commit[1])


def _subject(label: str) -> str:
    return _FILLER.sub("", label).strip()


def _read_version(field: FormField, value: re.Match[str], names: PackageNames) -> Iterator[VersionClaim]:
    version = value["version"]
    label, says_version = _VERSION_WORDS.subn("", field.label)
    if WORDS["environment label"].fullmatch(label) and value[0] == value.string and version.count(".") > 1:
        label, says_version = "", 1
    name = _package_named(_subject(label), version, names, says_version=bool(says_version))
    if not name:
        return
    # "ONNX Runtime version: onnxruntime-gpu 1.9.0" names the package twice; "torch: CUDA 12.1" names another thing.
    if value["name"] and not WORDS["build word"].fullmatch(value["name"].lower()):
        named = names.find(value["name"])
        if not named or without_flavour(named) != without_flavour(name):
            return
    origin = field.origin if _subject(label) else "form"
    yield VersionClaim(name, version, origin, field.line, commit_of(version, value.string[value.end() :]))


def _read_free_answer(field: FormField, names: PackageNames) -> Iterator[VersionClaim]:
    """Read loose answers to a form's version question: "latest (1.2.0)", "project-win-x64-1.2.0.zip"."""
    if (
        not names.own
        or "version" not in field.label
        or names.find(_subject(_VERSION_WORDS.sub("", field.label))) != names.own
    ):
        return
    found = _VERSION_IN_ANSWER.search(field.value, 0, 200)
    if not found or is_address(found["version"]) or _SAYS_MORE.search(field.value):
        return
    before = field.value[: found.start()]
    words = _WORD.findall(before)
    named = [without_flavour(name) for word in words if (name := names.find(word))]
    is_of_another = named[-1] != names.own if named else any(is_platform(normalize(word)) for word in words)
    if not is_of_another and not _UNSURE.search(before):
        yield VersionClaim(names.own, found["version"], "form", field.line, commit_of(found["version"]))


def _package_named(subject: str, version: str, names: PackageNames, *, says_version: bool) -> str | None:
    if not subject:
        return names.own if says_version else None
    if known := names.find(subject):
        return known
    # Only a word that is called a version, or has three numbers, can be told from `temperature: 0.7`.
    is_version = says_version or version.count(".") > 1
    name = normalize(subject)
    return name if is_version and re.fullmatch(NAME, subject) and name != PYTHON and is_package(name) else None
