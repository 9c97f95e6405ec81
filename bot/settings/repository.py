"""A repository's settings. Each behaviour declares its own section."""

from typing import Literal

from bot.diagnosis.settings import DiagnosisSettings, Reply
from bot.settings.section import Section


class RepositorySettings(Section):
    mode: Literal["live", "shadow"] = "live"
    diagnosis: DiagnosisSettings = DiagnosisSettings()
    replies: dict[str, Reply] = {}
