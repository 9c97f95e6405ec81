"""A repository's settings. Each behaviour declares its own section."""

from typing import Literal

from pydantic import Field

from bot.commands.settings import CommandSettings
from bot.diagnosis.settings import DiagnosisSettings, Replies
from bot.digest.settings import DigestSettings
from bot.settings.section import Section
from bot.settings.sources import PackageName, WheelsUrl
from bot.stale.settings import StaleSettings


class RepositorySettings(Section):
    mode: Literal["live", "shadow"] = "live"
    package: PackageName | None = None
    wheels: WheelsUrl | None = None
    diagnosis: DiagnosisSettings = DiagnosisSettings()
    replies: Replies = Field(default_factory=dict)
    stale: StaleSettings = StaleSettings()
    commands: CommandSettings = CommandSettings()
    digest: DigestSettings = DigestSettings()
