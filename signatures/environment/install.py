"""Detect how the project was installed, which decides the upgrade advice."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from signatures.environment.artifacts import Image
from signatures.facts import Frame, InstallMethod, Package
from signatures.fingerprint.paths import import_names
from signatures.rules import read_pairs, read_pattern

_SIGNS = read_pairs("install_methods")
_VENDOR_BUILD = read_pattern("vendor_builds", re.MULTILINE)


def read_install_method(
    name: str | None, packages: Mapping[str, Package], image: Image | None, frames: Sequence[Frame], text: str
) -> InstallMethod | None:
    """In order of precedence: a vendor's build, an image, the traceback's paths, then what the reporter says."""
    version = packages[name].version if name and name in packages else None
    builds = [f"{other}=={package.version}" for other, package in packages.items()]
    builds += [f"own {version}", f"image {image.name}:{image.tag}" if image else ""]
    if _VENDOR_BUILD.search("\n".join(builds)):
        return "vendor"
    text = text.lower()
    signs = {method for pattern, method in _signs(name) if pattern.search(text)}
    if image or "image" in signs:
        return "image"
    folders = tuple(f"{folder}/" for folder in import_names(name)) if name else ()
    paths = [frame.path for frame in frames if frame.language == "python" and frame.file.startswith(folders)]
    if paths and "-packages/" not in paths[-1]:
        return "checkout"
    is_release = version and not re.search(r"dev|\+", version)
    if paths and is_release:
        return "pip"
    if "checkout" in signs:
        return "checkout"
    return "pip" if paths or "pip" in signs else "checkout" if "compiled" in signs else None


@lru_cache(maxsize=256)
def _signs(name: str | None) -> list[tuple[re.Pattern[str], str]]:
    spelling = "[-_.]".join(map(re.escape, name.split("-"))) if name else r"[\w-]{1,40}+"
    return [(re.compile(rule.replace("{package}", spelling)), method) for rule, method in _SIGNS]
