"""The `digest` section of a repository's settings."""

from difflib import get_close_matches
from functools import cache
from typing import Annotated, Literal, get_args
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field

from bot.settings.section import Section

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def _check_zone(name: str) -> str:
    if known := _zones().get(name.lower().replace(" ", "_")):
        return known
    cities = {key.rpartition("/")[2]: zone for key, zone in sorted(_zones().items()) if not key.startswith("etc/")}
    close = get_close_matches(name.lower().rpartition("/")[2], cities, n=1, cutoff=0.8)
    hint = f"did you mean {cities[close[0]]}?" if close else "use a name such as Asia/Shanghai"
    raise ValueError(f"unknown time zone; {hint}")


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


class DigestSettings(Section):
    enabled: bool = True
    day: Annotated[Weekday, BeforeValidator(_lower)] = "monday"
    """Weeks begin on this day, and the digest of the one just ended is posted on it."""
    hour: int = Field(default=8, ge=0, le=23)
    timezone: Annotated[str, Field(max_length=100), AfterValidator(_check_zone)] = "UTC"

    @property
    def weekday(self) -> int:
        return get_args(Weekday).index(self.day)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
