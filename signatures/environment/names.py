"""Recognise the names of packages, however people spell them."""

import re
from collections.abc import Iterable

from signatures.environment.claims import PYTHON
from signatures.rules import WORDS, read_pairs, read_patterns_by_value

_NOT_PACKAGES = read_patterns_by_value("not_packages")
_FLAVOUR = re.compile(rf"(?:-(?:{WORDS['flavour'].pattern}))+$")


def normalize(name: str) -> str:
    """Normalise a name as in PEP 503."""
    return re.sub(r"[-_. ]+", "-", name.strip()).lower()


def without_flavour(name: str) -> str:
    """Strip a build's suffixes: `onnxruntime` for `ort-nightly-gpu`."""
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


class PackageNames:
    """The packages that a report may mention: well-known ones, the repository's own, and those in its frames."""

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
