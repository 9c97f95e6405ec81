"""The `commands` section of a repository's settings."""

from pydantic import Field

from bot.settings.section import Section

TRIAGE_FACTOR = 10


class CommandSettings(Section):
    enabled: bool = True
    per_hour: int = Field(default=10, ge=1, le=1000)
    """For each person. Those with triage rights may give `TRIAGE_FACTOR` times as many."""
