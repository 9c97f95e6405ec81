"""Which accelerator a requirements file or a version is for."""

import re
import tomllib
from importlib.resources import files

DEFAULT = "default"
"""The platform of a requirements file that is chosen where no accelerator's own file is."""
_WORD = re.compile(r"[a-z]+")
_PLATFORMS: dict[str, list[str]] = tomllib.loads((files(__package__) / "platforms.toml").read_text(encoding="utf-8"))


def platform_in(text: str) -> str | None:
    """The accelerator that a file name, a version or a title names."""
    words = set(_WORD.findall(text.lower()))
    return next((platform for platform, names in _PLATFORMS.items() if not words.isdisjoint(names)), None)
