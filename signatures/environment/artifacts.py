"""Read versions from the names of images and wheels, and from what engines print as they start."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from signatures.environment.claims import COMMIT, NAME, VERSION, VersionClaim, commit_of
from signatures.environment.names import WELL_KNOWN_NAMES, PackageNames, normalize
from signatures.rules import WORDS, read_pairs
from signatures.text.line import Line

_IMAGE = re.compile(
    r"(?<![\w./:@-])(?P<image>(?:[a-z0-9][\w.-]{0,80}+(?::\d{2,5})?/){1,4}[a-z][a-z0-9_.-]{0,80}+)"
    r":(?P<tag>v?\d{1,4}\.\d[\w.+-]{0,100}|(?:latest|nightly|main|dev|rocm|cu|server|full|light|b\d{3})[\w.-]{0,100})"
)
_TAG = re.compile(rf"v?(?P<version>{VERSION})")
_BUILD_IN_TAG = re.compile(r"(?:^|-)(b\d{3,5})$")
_DATE = re.compile(r"[12]\d\.[01]\d")
_NAMED_IN_TAG = re.compile(r"(?P<name>[a-z]{2,30})[_-]?v?(?P<version>\d{1,4}(?:\.\d{1,4}){2,3}(?:\.post\d)?)")
_WHEEL = re.compile(
    rf"(?<![\w.-])(?P<name>[A-Za-z][\w.]{{0,80}}+)-(?P<version>{VERSION})(?:-[\w.]{{1,120}}+){{3,4}}(?<=\.whl)"
)
_BUILD_NAME = re.compile(
    rf"(?<![\w.])(?P<name>[A-Za-z][\w.]{{1,40}}+)-(?:(?P<build>b\d{{3,5}})\b|(?:master|main)-(?P<commit>{COMMIT}))"
)
_FAILED_DOWNLOAD = re.compile(r"not a supported wheel|Downloading|Using cached|404")
_BANNERS = [
    (re.compile(rule.replace("{version}", f"(?P<version>{VERSION})").replace("{name}", f"(?P<name>{NAME})")), name)
    for rule, name in read_pairs("banners")
]


@dataclass(frozen=True, slots=True)
class Image:
    name: str
    tag: str
    line: int
    package: str | None
    """The package that the image is named after."""


def find_images(lines: Sequence[Line], names: PackageNames) -> list[Image]:
    return [
        Image(match["image"], match["tag"].rstrip("."), line.number, _package_of(match["image"], names))
        for line in lines
        if "/" in line.text and ":" in line.text
        for match in _IMAGE.finditer(line.text)
    ]


def _package_of(image: str, names: PackageNames) -> str | None:
    words = normalize(WORDS["image variant"].sub("", image).rpartition("/")[2]).split("-")[:6]
    leading_parts = ("-".join(words[:count]) for count in range(len(words), 0, -1))
    return next(filter(None, map(names.find, leading_parts)), None)


def read_image_tags(images: Sequence[Image], names: PackageNames) -> Iterator[VersionClaim]:
    for image in images:
        tag = _TAG.match(image.tag)
        # 24.01-py3 is the date of a vendor's bundle, and no version of the library in it.
        is_dated = tag and _DATE.fullmatch(tag["version"]) and not WORDS["dated image"].fullmatch(image.package or "")
        if image.package and tag and not is_dated:
            yield VersionClaim(image.package, tag["version"], "image", image.line)
        elif image.package and (build := _BUILD_IN_TAG.search(image.tag)):
            yield VersionClaim(image.package, build[1], "image", image.line)
        for part in _NAMED_IN_TAG.finditer(image.tag):
            if name := names.find(part["name"]):
                yield VersionClaim(name, part["version"], "image", image.line)


def read_wheel_names(lines: Sequence[Line], names: PackageNames) -> Iterator[VersionClaim]:
    for line in lines:
        if ".whl" in line.text and not _FAILED_DOWNLOAD.search(line.text):
            for match in _WHEEL.finditer(line.text.replace("%2B", "+")):
                version = match["version"]
                # A built wheel always numbers its `dev`. Without one, the name is a link to whatever is newest.
                if not version.endswith("dev"):
                    yield VersionClaim(normalize(match["name"]), version, "wheel", line.number, commit_of(version))


def read_build_names(lines: Sequence[Line], names: PackageNames) -> Iterator[VersionClaim]:
    """Read a build from the name of a download or its folder: `engine-b4514-bin.zip`, `engine-master-1a2b3c4`."""
    for line in lines:
        for found in _BUILD_NAME.finditer(line.text):
            word = normalize(found["name"])
            name = names.find(word) or (names.own if (names.own or "").startswith(f"{word}-") else None)
            if name:
                yield VersionClaim(name, found["build"], "wheel", line.number, found["commit"], is_implied=True)


def read_banners(lines: Sequence[Line], names: PackageNames) -> Iterator[VersionClaim]:
    for line in lines:
        for pattern, implied in _BANNERS:
            match = pattern.search(line.text, 0, 300)
            if match and (name := implied or names.find(match["name"])):
                if version := match.groupdict().get("version"):
                    yield VersionClaim(name, version, "banner", line.number, commit_of(version))
                else:
                    yield from _read_build(match, name, line, names)


def _read_build(banner: re.Match[str], name: str, line: Line, names: PackageNames) -> Iterator[VersionClaim]:
    # The number counts commits, so a shallow clone prints 1, and a build without git 0.
    version = f"b{int(banner['build'])}" if int(banner["build"]) > 1 else None
    if (commit := banner.groupdict().get("commit")) or version:
        yield VersionClaim(name, version, "banner", line.number, commit)
        if names.own and names.own not in WELL_KNOWN_NAMES:
            yield VersionClaim(names.own, version, "banner", line.number, commit, is_implied=True)
