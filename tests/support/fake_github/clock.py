"""The time that stamps issues, comments and events. Tokens and rate limits follow real time, as their clients do."""

from datetime import UTC, datetime, timedelta


class Clock:
    """Follows real time until it is set or advanced, and stands still from then on."""

    def __init__(self):
        self._fixed = None

    def now(self) -> datetime:
        return (self._fixed or datetime.now(UTC)).replace(microsecond=0)

    def set(self, moment: datetime | str) -> None:
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        self._fixed = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    def advance(self, **duration: float) -> None:
        self._fixed = self.now() + timedelta(**duration)


def stamp(moment: datetime | None) -> str | None:
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")
