"""Reads the times that tools other than GitHub write."""

import re
from datetime import UTC, datetime, timedelta

from dateutil import parser

_DOTNET = re.compile(r"/Date\((-?\d{1,15})(?:[+-]\d{4})?\)/")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-]\d\d:\d\d)?)?")
# Go's `time.Time.String` puts the zone's name, and at times a clock reading, after the offset.
_GO = re.compile(r"(\d{4}-\d\d-\d\d [\d:.]+) ([+-]\d\d)(\d\d) [\w+-]+(?: m=[+-][\d.]+)?")
_HAS_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[/.-](\d\d?)[/.-]\d{4}")
_LONGEST = 80
_DEFAULTS = datetime(1, 1, 1), datetime(2, 2, 2)  # noqa: DTZ001


class AmbiguousDate(ValueError):
    """Its day and its month cannot be told apart."""


def read_time(value: object) -> object:
    """A datetime for what needs reading. Anything else is returned for pydantic to accept or refuse."""
    if isinstance(value, dict):  # Windows PowerShell wraps some times in an object.
        value = value.get("value")
    if not isinstance(value, str) or len(value) > _LONGEST or _ISO.fullmatch(value):
        return value
    if found := _GO.fullmatch(value):
        return f"{found[1]}{found[2]}:{found[3]}"
    if found := _DOTNET.fullmatch(value):
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=min(abs(int(found[1])), 10**14))
    if not _HAS_YEAR.search(value):
        return value
    order = _YEAR_LAST.match(value)
    is_dotted = order is not None and "." in order[0]
    is_unclear = order and order[1] != order[2] and max(int(order[1]), int(order[2])) <= 12
    # Dots mean day first everywhere, and AM or PM means the American order.
    if is_unclear and not is_dotted and not value.endswith(("AM", "PM")):
        raise AmbiguousDate("its day and its month cannot be told apart")
    try:
        one, other = (parser.parse(value, default=each, dayfirst=is_dotted, tzinfos=_zone) for each in _DEFAULTS)
    except OverflowError:
        return value
    return one if one == other else value


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError("its time zone is not known")
    return offset
