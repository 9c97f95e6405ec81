"""Find what the reporter runs, with a reader for each format."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from signatures.environment import machine
from signatures.environment.artifacts import (
    Image,
    find_images,
    read_banners,
    read_build_names,
    read_image_tags,
    read_wheel_names,
)
from signatures.environment.claims import PYTHON, VersionClaim
from signatures.environment.fields import FormField, find_fields, read_fields
from signatures.environment.install import read_install_method
from signatures.environment.listings import read_installer_output, read_listings
from signatures.environment.names import PackageNames, without_flavour
from signatures.environment.ranking import (
    choose_installed,
    choose_last_good,
    explain_passed_over,
    without_echoes,
    without_foreign_builds,
    without_planned,
)
from signatures.environment.remarks import read_shell_comments, read_warnings
from signatures.environment.sentences import read_sentences
from signatures.facts import Environment, Frame, Package
from signatures.isolation import isolated
from signatures.text.line import Line

T = TypeVar("T")

_LINE_READERS = (
    read_installer_output,
    read_banners,
    read_wheel_names,
    read_build_names,
    read_warnings,
    read_shell_comments,
)
_HAS_VERSION = re.compile(r"\d\.\d|[0-9a-f]{7}|b\d{4}")
_PLATFORM_FIELD = re.compile(r"(?:os|target platform|compiler|.{0,30}(?:library|driver))(?: version)?")
_PYTHON_IN_PATH = re.compile(r"[/\\][Pp]ython(?:(3)\.?(\d{1,2})|(2)\.?(7))t?[/\\]")
_PYTHON_VERSION = re.compile(r"2\.7|3\.(?:[4-9]|[12]\d)(?!\d)")


class EnvironmentReader:
    """Reads in two steps: `read_versions`, whose result the prose extraction needs, and then `describe`."""

    def __init__(self, lines: Sequence[Line], names: PackageNames, notes: list[str]) -> None:
        self._lines, self._names, self._notes = lines, names, notes
        self._fields: list[FormField] = []
        self._images: list[Image] = []
        self.claims: list[VersionClaim] = []

    def read_versions(self, title: Sequence[Line]) -> None:
        names = self._names
        lines = [line for line in self._lines if _HAS_VERSION.search(line.text)]
        with isolated("find_fields", self._notes):
            self._fields = find_fields(self._lines)
        with isolated("find_images", self._notes):
            self._images = find_images(self._lines, names)
        self._run(read_listings, self._lines)
        for reader in _LINE_READERS:
            self._run(reader, lines)
        self._run(read_fields, self._unclaimed(self._fields))
        self._run(read_image_tags, self._images)
        claimed = {claim.line for claim in self.claims if claim.origin not in ("image", "wheel")}
        claimed |= {
            field.line for field in self._fields if _PLATFORM_FIELD.fullmatch(field.label) and field.value[:1].isdigit()
        }
        self._run(read_sentences, [line for line in lines if line.number not in claimed])
        with isolated("title", self._notes):
            self.claims += read_sentences(title, names, "title")

    def _run(self, reader: Callable[[T, PackageNames], Iterable[VersionClaim]], material: T) -> None:
        with isolated(reader.__name__, self._notes):
            self.claims += reader(material, self._names)

    def _unclaimed(self, fields: list[FormField]) -> list[FormField]:
        claimed = {claim.line for claim in self.claims if claim.origin in ("listing", "banner")}
        return [field for field in fields if field.line not in claimed]

    def describe(self, title: str, prose: str, frames: Sequence[Frame]) -> Environment:
        text = "\n".join([title, *(line.text for line in self._lines)])
        prose = f"{title}\n{prose}"
        claims = [claim for claim in self.claims if claim.name != PYTHON or _PYTHON_VERSION.match(claim.version or "")]
        claims = without_planned(without_echoes(without_foreign_builds(claims)))
        installed = choose_installed(claims, self._names.own)
        passed_over = explain_passed_over(claims, installed)
        python = _python_version(installed.pop(PYTHON, None), frames, text)
        project = self._names.own or self._guess_project(frames)
        image = next((i for i in self._images if i.package and without_flavour(i.package) == project), None)
        model = machine.read_model(text, prose)
        return Environment(
            packages=installed,
            last_good=choose_last_good(claims, installed),
            python=python,
            os=machine.read_os(self._fields, prose),
            gpu=machine.read_gpu(self._fields, text),
            cuda=machine.read_cuda(self._fields, text),
            model=model,
            quantization=machine.read_quantization(text, model, title),
            install=read_install_method(project, installed, image, frames, text),
            image=image.name if image else None,
            passed_over=passed_over,
        )

    def _guess_project(self, frames: Sequence[Frame]) -> str | None:
        """With no package given, the project is the one that most frames, or else the image, belong to."""
        in_frames = (self._names.find(frame.file.partition("/")[0]) for frame in frames)
        counts = Counter(filter(None, in_frames)) or Counter(image.package for image in self._images if image.package)
        return counts.most_common(1)[0][0] if counts else None


def _python_version(stated: Package | None, frames: Sequence[Frame], text: str) -> str | None:
    """The stated Python version, unless it comes from prose and the traceback's paths show another."""
    in_frames = _PYTHON_IN_PATH.search("\n".join(frame.path for frame in reversed(frames)))
    in_path = in_frames or _PYTHON_IN_PATH.search(text)
    from_path = ".".join(filter(None, in_path.groups())) if in_path else None
    if not stated or not stated.version:
        return from_path
    is_doubtful = in_frames and stated.origin in ("prose", "command", "title")
    return from_path if is_doubtful and not f"{stated.version}.".startswith(f"{from_path}.") else stated.version
