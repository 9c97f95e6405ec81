"""Recognise the names of packages, however people spell them."""

import re
from collections.abc import Iterable

from signatures.environment.claims import PYTHON
from signatures.rules import read_pairs, read_patterns_by_value

_NOT_PACKAGES = read_patterns_by_value("not_packages")
# onnxruntime-gpu, mlc-llm-nightly-cu122
_FLAVOUR = re.compile(
    r"(?:-(?:gpu|cpu|nightly|cu\d+|cuda\d*|rocm\d*|directml|openvino|tensorrt|openmp|silicon|training|python"
    r"|web|node|android|mobile|objc|managed|win|linux|osx|x64|x86|arm64|aarch64))+$"
)


def normalize(name: str) -> str:
    """The form that PEP 503 gives a name."""
    return re.sub(r"[-_. ]+", "-", name.strip()).lower()


def without_flavour(name: str) -> str:
    """The project that a build belongs to: `onnxruntime` for `ort-nightly-gpu`."""
    base = _FLAVOUR.sub("", name)
    return name if base == name else _WELL_KNOWN.get(_squeezed(base), base)


def is_package(name: str) -> bool:
    return not is_platform(name) and not _NOT_PACKAGES["word"].fullmatch(name)


def is_platform(name: str) -> bool:
    return bool(_NOT_PACKAGES["platform"].fullmatch(name))


def _squeezed(name: str) -> str:
    return re.sub(r"[-_. ]", "", name.lower())


_WELL_KNOWN = {
    _squeezed(spelling): name for name, others in read_pairs("packages") for spelling in (name, *others.split())
} | {"python": PYTHON, "python3": PYTHON}
WELL_KNOWN_NAMES = frozenset(_WELL_KNOWN.values()) - {PYTHON}


class Names:
    """The packages that one report may speak of: well-known ones, the repository's own, and those in its frames."""

    def __init__(self, own: str | None, seen: Iterable[str] = ()) -> None:
        self.own = own
        local = [name for name in map(normalize, seen) if is_package(name)] + ([own] if own else [])
        self._local = {_squeezed(name): name for name in local}

    def find(self, spelling: str) -> str | None:
        key = _squeezed(spelling)
        if name := _WELL_KNOWN.get(key) or self._local.get(key):
            return name
        name = normalize(spelling)
        if self.own and (namespaced := spelling.lower().partition(f".{self.own}"))[1]:  # Vendor.ML.Project.Gpu
            name = normalize(self.own + namespaced[2])
            if name == self.own:
                return name
        base = without_flavour(name)
        return name if base != name and self.find(base) else None
