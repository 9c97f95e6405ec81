"""Classify each frame by who owns its code, and make its path relative to the import root."""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise

from signatures.facts import Frame
from signatures.rules import WORDS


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
    r".*?/lib(?:64)?/python ?\d[\d.]*t?/(.+)|(?:[a-z]:|~)(?=.*(?:conda|python|envs|forge)).*?/lib/(.+)", re.IGNORECASE
)
_GENERATED = re.compile(rf"<|.*(?:{WORDS['generated folder'].pattern})")
_USER = re.compile(
    r"<(?:stdin|string|ipython|python-input)|In ?\["
    r"|.*(?:/ipykernel_\d+/|/ipython-input-|\.ipynb$|/(?:bin|Scripts)/[^/]+(?:/__main__\.py)?$)"
)
_MAX_ROOTS = 10
_HOME = re.compile(r"(?:[A-Za-z]:)?/(?:home|Users)/[^/]+")


def place_frames(frames: Sequence[Frame], package: str | None, known: Collection[str]) -> list[PlacedFrame]:
    """Give each frame its owner and relative file. The distribution names identify a checkout's package folder."""
    own_names = import_names(package) if package else ()
    placed = [_place_by_path(frame) for frame in frames]
    roots = _checkout_roots(placed, own_names, known)
    placed = [_place_in_checkout(frame, roots) if owner == Owner.UNKNOWN else (frame, owner) for frame, owner in placed]
    return _mark_user_code(placed, own_names)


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
        return replace(frame, file=match[1] or match[2]), Owner.STANDARD_LIBRARY
    if frame.path.startswith("<frozen"):
        return frame, Owner.STANDARD_LIBRARY
    if frame.path.endswith((".pyx", ".pxi")):  # Cython records paths relative to its build.
        return frame, Owner.INSTALLED
    return frame, Owner.GENERATED if _GENERATED.match(frame.path) else Owner.UNKNOWN


def _checkout_roots(placed: list[PlacedFrame], own_names: Sequence[str], known: Collection[str]) -> list[str]:
    """The package folders that were imported from source trees."""
    unplaced = [frame for frame, owner in placed if owner == Owner.UNKNOWN]
    folders = [frame.path.split("/")[:-1] for frame in reversed(unplaced)]
    # A package that runs from site-packages does not also run from a folder of the same name.
    installed = {_top_folder(frame) for frame, owner in placed if owner == Owner.INSTALLED}
    present = installed.union(*folders)
    own_name = next((name for name in own_names if name in present), None)
    roots: dict[str, str] = {}
    for parts in folders:
        name = own_name if own_name in parts else _package_folder(parts, known)
        if name and name not in installed and len(roots) < _MAX_ROOTS:
            roots.setdefault(name, "/".join(parts[: len(parts) - parts[::-1].index(name)]))
    return list(roots.values()) if roots or own_name else _shared_package_folder(unplaced)


def _package_folder(parts: list[str], known: Collection[str]) -> str | None:
    """The part of a path that is a package folder, judged by its position or its name."""
    if "python" in parts[1:-1] and (name := parts[parts.index("python", 1) + 1]).replace("_", "-") in known:
        return name
    for project, name in pairwise(part for part in parts if part not in ("python", "src")):
        # vllm-main/vllm, mlc-llm/mlc_llm, tvm/python/tvm
        if name.isidentifier() and len(name) > 2 and name.lower() in project.lower().replace("-", "_"):
            return name
    return next((name for name in parts if name.replace("_", "-") in known and name.isidentifier()), None)


def _top_folder(frame: Frame) -> str:
    return frame.file.partition("/")[0]


def _shared_package_folder(frames: Iterable[Frame]) -> list[str]:
    """Fallback when no name is known: a folder is a package if the frames span several of its subfolders."""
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


def _mark_user_code(placed: list[PlacedFrame], own_names: Sequence[str]) -> list[PlacedFrame]:
    """Mark as the user's code the entry script and any unpackaged code that calls into a package."""
    packaged = [
        index
        for index, (frame, owner) in enumerate(placed)
        if owner in (Owner.INSTALLED, Owner.CHECKOUT) and frame.language == "python"
    ]
    innermost_packaged = packaged[-1] if packaged else 0
    outermost_own = next((index for index in packaged if _top_folder(placed[index][0]) in own_names), 0)
    script = placed[0][0].path if placed and placed[0][0].function in ("<module>", None) else None
    marked = []
    for index, (frame, owner) in enumerate(placed):
        is_caller = index < (innermost_packaged if owner == Owner.UNKNOWN else outermost_own)
        is_users = owner in (Owner.UNKNOWN, Owner.CHECKOUT) and (is_caller or frame.path == script)
        marked.append((frame, Owner.USER if is_users else owner))
    return marked
