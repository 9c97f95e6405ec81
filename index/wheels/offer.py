"""What is published of one version, and who can install it."""

import re
from dataclasses import dataclass, replace

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.tags import Tag
from packaging.utils import parse_wheel_filename

from index.wheels.archive import Wheel

_CPYTHON_TAG = re.compile(r"cp3(\d+)")
_MINOR = re.compile(r"3\.(\d{1,2})(\.\d{1,3})?")
_PLATFORM_WORDS = {"linux": "linux", "win32": "win", "darwin": "macosx"}
_HIGHEST_PATCH = 99


@dataclass(frozen=True, slots=True)
class Offer:
    files: tuple[Wheel, ...]

    @property
    def is_yanked(self) -> bool:
        return all(file.yanked for file in self.files)

    @property
    def requires_python(self) -> str | None:
        return next((file.requires_python for file in self.files if file.requires_python), None)

    @property
    def is_compiled(self) -> bool:
        """Whether it has a wheel for one platform alone."""
        return any(not (file.is_source or file.filename.endswith("-any.whl")) for file in self.files)

    @property
    def plainest(self) -> Wheel | None:
        """The wheel to read: those of one version differ in their binaries, not in their Python."""
        wheels = [file for file in self.files if not file.is_source]
        if not wheels:
            return None
        plainest = min(wheels, key=lambda wheel: (wheel.yanked, bool(wheel.version.local), wheel.filename))
        return replace(plainest, date=min((wheel.date for wheel in wheels if wheel.date), default=None))

    def suits(self, python: str | None, system: str | None) -> bool:
        """Whether pip would take one of its files, on this Python and `sys_platform`. None stands for any."""
        files = (file for file in self.files if not file.yanked and admits_python(file.requires_python, python))
        return any(
            file.is_source or any(_fits(tag, python, system) for tag in parse_wheel_filename(file.filename)[3])
            for file in files
        )


def admits_python(specifier: str | None, python: str | None) -> bool:
    """False only where `requires-python` surely excludes this version. `3.9` stands for any of its patch releases."""
    found = _MINOR.match(python or "")
    if not (specifier and found):
        return True
    versions = [found[0]] if found[2] else [f"{found[0]}.0", f"{found[0]}.{_HIGHEST_PATCH}"]
    try:
        return any(SpecifierSet(specifier).filter(versions))
    except InvalidSpecifier:
        return True  # pip ignores it too.


def _fits(tag: Tag, python: str | None, system: str | None) -> bool:
    if system and tag.platform != "any" and _PLATFORM_WORDS[system] not in tag.platform:
        return False
    built_for, theirs = _CPYTHON_TAG.fullmatch(tag.interpreter), _MINOR.match(python or "")
    if not (built_for and theirs):
        return True
    return int(built_for[1]) <= int(theirs[1]) if tag.abi == "abi3" else built_for[1] == theirs[1]
