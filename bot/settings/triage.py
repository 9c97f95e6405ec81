"""The `triage` section of a repository's settings."""

from pydantic import Field

from bot.settings.diagnosis import CheckName
from bot.settings.section import Section
from bot.settings.stale import Label


class Route(Section):
    label: Label | None = None
    people: tuple[Label, ...] = Field(default=(), max_length=20)


class TriageSettings(Section):
    card: bool = False
    """Whether each new bug report gets its card as a comment."""
    paths: dict[str, Label] = Field(default_factory=dict, max_length=200)
    """For a crash in a file that matches the pattern, written as in CODEOWNERS."""
    findings: dict[CheckName, Label] = Field(default_factory=dict)
    setups: dict[Label, Route] = Field(default_factory=dict, max_length=200)
    """For a report whose hardware, backend, model or quantisation has a word that begins with the key."""
