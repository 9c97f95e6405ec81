"""A repository's settings. Each behaviour declares its own section."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from packaging.utils import InvalidName, canonicalize_name
from pydantic import AfterValidator, Field

from bot.settings.bisect import BisectSettings
from bot.settings.commands import CommandSettings
from bot.settings.diagnosis import Cause, DiagnosisSettings, Replies
from bot.settings.digest import DigestSettings
from bot.settings.section import Section
from bot.settings.stale import StaleSettings
from bot.settings.triage import TriageSettings


def _package_name(name: str) -> str:
    try:
        return canonicalize_name(name, validate=True)
    except InvalidName:
        raise ValueError("should be the name that pip installs, such as my-package") from None


def _wheels_url(url: str) -> str:
    """Accept only an HTTP URL. A folder would let whoever can push to a repository read the server's disk."""
    parts = urlsplit(url)
    is_plain = url.isascii() and url.isprintable() and "\\" not in url and " " not in url
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or not is_plain:
        raise ValueError("should be the URL of a package index, with no user or password")
    return url


PackageName = Annotated[str, AfterValidator(_package_name)]
WheelsUrl = Annotated[str, AfterValidator(_wheels_url)]


def _folder(folder: str) -> str:
    return "".join(f"{part}/" for part in folder.split("/") if part not in ("", "."))


class PackageSettings(Section):
    """For one of the repository's packages, what cannot be detected."""

    folder: Annotated[str, AfterValidator(_folder)] | None = None
    tag: PackageName | None = None
    wheels: WheelsUrl | None = None


class RepositorySettings(Section):
    mode: Literal["live", "shadow"] = "live"
    package: PackageName | None = None
    wheels: WheelsUrl | None = None
    packages: dict[PackageName, PackageSettings] = Field(default_factory=dict, max_length=50)
    dependencies: dict[PackageName, WheelsUrl] = Field(default_factory=dict, max_length=20)
    """The URL of each one's git repository or package index."""
    diagnosis: DiagnosisSettings = DiagnosisSettings()
    replies: Replies = Field(default_factory=dict)
    causes: dict[str, Cause] = Field(default_factory=dict)
    triage: TriageSettings = TriageSettings()
    stale: StaleSettings = StaleSettings()
    bisect: BisectSettings = BisectSettings()
    commands: CommandSettings = CommandSettings()
    digest: DigestSettings = DigestSettings()
