"""Weeks, by the repository's calendar."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from bot.settings.digest import DigestSettings
from signatures.errors import FixtrailError

WEEK = timedelta(days=7)
_EARLIEST = date(1970, 1, 1)


@dataclass(frozen=True, slots=True)
class Week:
    first_day: date
    zone: ZoneInfo

    @property
    def last_day(self) -> date:
        return self.first_day + timedelta(days=6)

    @property
    def start(self) -> datetime:
        return self._at(self.first_day, hour=0)

    @property
    def end(self) -> datetime:
        """The first moment of the next week."""
        return self.due_at(hour=0)

    def due_at(self, hour: int) -> datetime:
        return self._at(self.first_day + WEEK, hour)

    def earlier(self, weeks: int) -> "Week":
        return Week(self.first_day - weeks * WEEK, self.zone)

    def __str__(self) -> str:
        first, last = self.first_day, self.last_day
        shown = "" if first.month == last.month else f" {first:%B}" if first.year == last.year else f" {first:%B %Y}"
        return f"{first.day}{shown} to {last.day} {last:%B %Y}"

    def _at(self, day: date, hour: int) -> datetime:
        return datetime.combine(day, time(hour), self.zone).astimezone(UTC)


def week_to_show(day: date | None, settings: DigestSettings, now: datetime) -> Week:
    """Without a day, the last seven days: on the first morning of a week there would be nothing to see."""
    if day is None:
        return Week(now.astimezone(settings.zone).date() - timedelta(days=6), settings.zone)
    if day < _EARLIEST:
        raise FixtrailError(f"{day} is earlier than any tracker")
    if (week := _week_of(day, settings)).start > now:
        raise FixtrailError(f"the week of {day} has not begun")
    return week


def last_week_due(settings: DigestSettings, now: datetime) -> Week:
    ended = _week_of(now.astimezone(settings.zone).date(), settings).earlier(1)
    return ended if ended.due_at(settings.hour) <= now else ended.earlier(1)


def _week_of(day: date, settings: DigestSettings) -> Week:
    return Week(day - timedelta(days=(day.weekday() - settings.weekday) % 7), settings.zone)
