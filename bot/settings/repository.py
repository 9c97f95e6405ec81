"""A repository's settings. Each behaviour declares its own section."""

from typing import Literal

from pydantic import Field

from bot.settings.commands import CommandSettings
from bot.settings.diagnosis import DiagnosisSettings, Replies
from bot.settings.digest import DigestSettings
from bot.settings.section import Section
from bot.settings.sources import PackageName, WheelsUrl
from bot.settings.stale import StaleSettings


class RepositorySettings(Section):
    mode: Literal["live", "shadow"] = "live"
    package: PackageName | None = None
    wheels: WheelsUrl | None = None
    diagnosis: DiagnosisSettings = DiagnosisSettings()
    replies: Replies = Field(default_factory=dict)
    stale: StaleSettings = StaleSettings()
    commands: CommandSettings = CommandSettings()
    digest: DigestSettings = DigestSettings()
