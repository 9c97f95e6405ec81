"""Which accelerator a requirements file or a version is for."""

import re
import tomllib
from importlib.resources import files

DEFAULT = "default"
"""The platform of a requirements file that is chosen where no accelerator's own file is."""
_WORD = re.compile(r"[a-z]+")
_RULES = tomllib.loads((files(__package__) / "platforms.toml").read_text(encoding="utf-8"))
_PLATFORMS: dict[str, list[str]] = _RULES["platforms"]
_HARDWARE = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _RULES["hardware"].items()}
_DEVICE_BOUND = re.compile(_RULES["device_bound"], re.VERBOSE)


def platform_in(text: str) -> str | None:
    """The accelerator that a file name, a version or a title names."""
    words = set(_WORD.findall(text.lower().replace("amd64", "")))
    return next((platform for platform, names in _PLATFORMS.items() if not words.isdisjoint(names)), None)


def hardware_in(text: str) -> str | None:
    """The hardware that a text names, where an index's CUDA wheels do not run on it."""
    return next((name for name, pattern in _HARDWARE.items() if pattern.search(text)), None)


def is_device_bound(package: str) -> bool:
    return _DEVICE_BOUND.fullmatch(package) is not None
