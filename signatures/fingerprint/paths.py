"""Tell whose code each frame is, and name its file as every machine would."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise

from signatures.facts import Frame


class Owner(Enum):
    INSTALLED = auto()
    CHECKOUT = auto()
    STANDARD_LIBRARY = auto()
    GENERATED = auto()
    USER = auto()
    UNKNOWN = auto()


PlacedFrame = tuple[Frame, Owner]

_INSTALLED = re.compile(r".*(?:(?:site|dist)-packages(?:/[^/]+\.egg)?|\.egg|/pip\.zip|/huggingface/modules)/(.+)")
_STANDARD_LIBRARY = re.compile(
    r".*?(?:/[Ll]ib(?:64)?/python ?\d[\d.]*t?|(?:^[A-Za-z]:|^~).*(?:conda|[Pp]ython|envs|forge)[^/]*(?:/[^/]+)?/[Ll]ib)/(.+)"
)
_GENERATED = re.compile(r"<|.*(?:/torchinductor_|/inductor_cache/|/torch_compile_cache/)")
_USER = re.compile(
    r"<(?:stdin|string|ipython|python-input)|In ?\[|.*(?:/ipykernel_\d+/|/ipython-input-|\.ipynb$|/(?:bin|Scripts)/[^/]+(?:/__main__\.py)?$)"
)
_SOURCE_FOLDERS = ("python", "src")
_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:home|Users)/[^/]+")


def place_frames(frames: Sequence[Frame], package: str | None, installed: Collection[str]) -> list[PlacedFrame]:
    """`package` and `installed` are distribution names, by which a checkout's package folder can be recognised."""
    placed = [_place_by_path(frame) for frame in frames]
    roots = _checkout_roots(placed, package, installed)
    placed = [_place_in_checkout(frame, roots) if owner == Owner.UNKNOWN else (frame, owner) for frame, owner in placed]
    return _mark_user_code(placed)


def import_names(package: str) -> tuple[str, ...]:
    """What `some-package` may be imported as: `some_package`, or a part of the namespace `some`."""
    name = package.replace("-", "_")
    return tuple(dict.fromkeys([name, name.removesuffix("_python"), name.partition("_")[0]]))


def _place_by_path(frame: Frame) -> PlacedFrame:
    if match := _INSTALLED.match(frame.path):
        return replace(frame, file=posixpath.normpath(match[1])), Owner.INSTALLED
    if frame.language == "native":
        return frame, Owner.INSTALLED
    if _USER.match(frame.path):
        return frame, Owner.USER
    if match := _STANDARD_LIBRARY.match(frame.path):
        return replace(frame, file=match[1]), Owner.STANDARD_LIBRARY
    if frame.path.startswith("<frozen"):
        return frame, Owner.STANDARD_LIBRARY
    if frame.path.endswith((".pyx", ".pxi")):  # Cython records paths relative to its build.
        return frame, Owner.INSTALLED
    return frame, Owner.GENERATED if _GENERATED.match(frame.path) else Owner.UNKNOWN


def _checkout_roots(placed: list[PlacedFrame], package: str | None, installed: Collection[str]) -> list[str]:
    """The package folders that were imported from source trees."""
    paths = [frame.path for frame, owner in reversed(placed) if owner == Owner.UNKNOWN]
    # A package that runs from site-packages does not also run from a folder of the same name.
    elsewhere = {frame.file.partition("/")[0] for frame, owner in placed if owner == Owner.INSTALLED}
    own_names = import_names(package) if package else ()
    roots: dict[str, str] = {}
    for folder in dict.fromkeys(map(posixpath.dirname, paths)):
        parts = folder.split("/")
        depth = _package_depth(parts, own_names, installed)
        if depth is not None and parts[depth] not in elsewhere and len(roots) < 10:
            roots.setdefault(parts[depth], "/".join(parts[: depth + 1]))
    if roots or elsewhere.intersection(own_names):
        return list(roots.values())
    return _shared_package_folder(frame for frame, owner in placed if owner == Owner.UNKNOWN)


def _package_depth(parts: list[str], own_names: Sequence[str], installed: Collection[str]) -> int | None:
    for name in own_names:
        if name in parts:
            return len(parts) - 1 - parts[::-1].index(name)
    for depth, (parent, name) in reversed(list(enumerate(pairwise(["", *parts])))):
        if not name.isidentifier() or parent in ("home", "Users") or name in _SOURCE_FOLDERS:
            continue
        # vllm-main/vllm, mlc-llm/mlc_llm, tvm/python/tvm
        repeats = len(name) > 2 and name.lower() in parent.lower().replace("-", "_")
        if repeats or (parent in _SOURCE_FOLDERS and depth > 2):
            return depth
    known = (depth for depth, name in enumerate(parts) if name.replace("_", "-") in installed)
    return next(known, None)


def _shared_package_folder(frames: Iterable[Frame]) -> list[str]:
    """With no name to go by, calls that cross the subfolders of one folder show it to be a package."""
    folders = {tuple(frame.path.split("/")[:-1]) for frame in frames if frame.function != "<module>"}
    shared = []
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1:
            break
        shared.append(names[0])
    root = "/".join(shared)
    is_package = len(folders) > 1 and len(shared) > 2 and shared[-1].isidentifier() and not _HOME.fullmatch(root)
    return [root] if is_package else []


def _place_in_checkout(frame: Frame, roots: list[str]) -> PlacedFrame:
    for root in roots:
        if frame.path.startswith(root + "/"):
            return replace(frame, file=posixpath.normpath(frame.path[root.rfind("/") + 1 :])), Owner.CHECKOUT
    return frame, Owner.UNKNOWN


def _mark_user_code(placed: list[PlacedFrame]) -> list[PlacedFrame]:
    """The user's are the script that was started, and unplaced code that calls into a package."""
    packaged = [
        index
        for index, (frame, owner) in enumerate(placed)
        if owner in (Owner.INSTALLED, Owner.CHECKOUT) and frame.language == "python"
    ]
    innermost_packaged = packaged[-1] if packaged else -1
    script = placed[0][0].path if placed and placed[0][0].function in ("<module>", None) else None
    marked = []
    for index, (frame, owner) in enumerate(placed):
        is_script = frame.path == script and owner in (Owner.UNKNOWN, Owner.CHECKOUT)
        is_caller = owner == Owner.UNKNOWN and index < innermost_packaged
        marked.append((frame, Owner.USER if is_script or is_caller else owner))
    return marked
