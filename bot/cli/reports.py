"""Read the report files that commands are given."""

import json
import re
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from index.encoding import decode_text
from index.threads.dates import read_time
from signatures.errors import FixtrailError
from signatures.parser import MAX_REPORT_SIZE
from signatures.text.line_ends import unify_line_ends

_PACKED = {
    b"\x1f\x8b": "a gzip archive",
    b"PK\x03\x04": "a zip archive",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"%PDF": "a PDF",
}


@dataclass(frozen=True)
class ReportFile:
    name: str
    title: str
    body: str
    created_at: datetime | None = None
    """In UTC."""
    number: int | None = None


def read_report(name: str) -> ReportFile:
    """Read text or Markdown, or a GitHub issue object from a `.json` file. `-` is standard input, in either form."""
    text = unify_line_ends(decode_text(_read_bytes(name)))
    if name.lower().endswith(".json"):
        return _from_issue(name, _load_json(name, text))
    if name == "-" and (issue := _issue_in(text)):
        return _from_issue(name, issue)
    return ReportFile(name, title="", body=text)


def _read_bytes(name: str) -> bytes:
    try:
        if name == "-":
            data = sys.stdin.buffer.read(MAX_REPORT_SIZE + 1)
        else:
            with Path(name).open("rb") as file:
                data = file.read(MAX_REPORT_SIZE + 1)
    except OSError as error:
        raise FixtrailError(f"Cannot read {name}: {error.strerror}.") from error
    for signature, kind in _PACKED.items():
        if data.startswith(signature):
            raise FixtrailError(f"{name} is {kind}. Give the report as text, Markdown or a JSON issue.")
    if len(data) > MAX_REPORT_SIZE:
        limit = MAX_REPORT_SIZE // 1_000_000
        raise FixtrailError(f"{name} is larger than {limit} MB. Keep the part around the first error.")
    return data


def _load_json(name: str, text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise FixtrailError(
            f"{name} is not valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from error
    except (RecursionError, ValueError) as error:
        raise FixtrailError(f"{name} is nested too deeply, or holds too long a number, to be an issue.") from error


def _issue_in(text: str) -> dict[str, Any] | None:
    """The issue that `gh issue view --json title,body` piped in. Other JSON is a log like any other."""
    try:
        value = _load_json("-", text)
    except FixtrailError:
        return None
    return value if isinstance(value, dict) and {"title", "body"} <= value.keys() else None


def _from_issue(name: str, issue: object) -> ReportFile:
    if not isinstance(issue, dict):
        raise FixtrailError(f'{name} must hold one issue: a JSON object with "title" and "body".')
    number = _number(name, issue.get("number"))
    created_at = _moment(name, issue.get("created_at") or issue.get("createdAt"))
    return ReportFile(name, _text(name, issue, "title"), _text(name, issue, "body"), created_at, number)


def _text(name: str, issue: dict[str, Any], key: str) -> str:
    if key not in issue:
        raise FixtrailError(f'{name} has no "{key}". An issue needs "title" and "body".')
    value = issue[key]
    if value is None:  # GitHub's spelling of an empty body.
        return ""
    if not isinstance(value, str):
        raise FixtrailError(f'"{key}" in {name} must be a string.')
    # JSON can spell half of a surrogate pair, which no terminal or database accepts.
    return value.encode(errors="replace").decode()


def _number(name: str, value: object) -> int | None:
    """Spreadsheets and data frames export 7 as "7" or 7.0."""
    if value is None:
        return None
    if digits := re.fullmatch(r"([0-9]{1,18})(?:\.0)?", str(value)):
        return int(digits[1])
    raise FixtrailError(f'"number" in {name} must be a whole number.')


def _moment(name: str, value: object) -> datetime | None:
    if value is None:
        return None
    try:
        moment = datetime.fromisoformat(str(read_time(value)))
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise FixtrailError(f'"created_at" in {name} must be a time such as 2024-07-24T09:30:00Z.') from error
