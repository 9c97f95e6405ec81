"""Find the product of a repository that builds a native program, with Python as a helper at most."""

import re
from collections.abc import Mapping

from packaging.utils import canonicalize_name

from index.code.layout import Layout, letters_of
from index.git.history import History

_NAME = r"[A-Za-z0-9](?:[\w.-]{0,80}[A-Za-z0-9])?"
_MANIFESTS = {
    "go.mod": re.compile(rf"^module\s+\"?(?:\S*?/)??({_NAME})(?:/v\d+)?\"?\s*$", re.MULTILINE | re.ASCII),
    "Cargo.toml": re.compile(rf"^\[package\][^\[]*?^name\s*=\s*[\"']({_NAME})[\"']", re.MULTILINE | re.ASCII),
    "CMakeLists.txt": re.compile(rf"^[ \t]*(?i:project)\s*\(\s*\"?({_NAME})[\"\s)]", re.MULTILINE | re.ASCII),
    "meson.build": re.compile(rf"^project\s*\(\s*'({_NAME})'", re.MULTILINE | re.ASCII),
}
_BUILDS_AN_EXTENSION = re.compile(r"maturin|scikit.build|skbuild|mesonpy|setuptools.rust|ext_modules")


def native_product(history: History, distributions: Mapping[str, str]) -> str | None:
    """Return the name that the top folder's build file gives, as it is spelled there, or "" if it gives none.

    Return None if there is no such file, or if one of the Python `distributions` is what the repository ships.
    """
    if not history.trunk:
        return None
    tip = history.trunk[-1].sha
    manifests = [file for file in _MANIFESTS if history.blob_at(tip, file)]
    if not manifests:
        return None
    # Where there are several, the one that changes most builds the product.
    manifests.sort(key=lambda file: -len(history.touching(file)))
    names = (found[1] for file in manifests if (found := _MANIFESTS[file].search(history.text(tip, file))))
    name = next(names, "")
    return None if _is_shipped_as_python(history, tip, name, distributions) else name


def _is_shipped_as_python(history: History, tip: str, name: str, distributions: Mapping[str, str]) -> bool:
    """Whether a distribution has the product's name, or is at the top and has more than scripts to install."""
    paths = list(history.files(tip))
    if name and letters_of(name) in map(letters_of, [*distributions, *Layout(paths, canonicalize_name(name)).roots]):
        return True
    if "" not in distributions.values():
        return False
    others = tuple(filter(None, distributions.values()))
    packaging = history.text(tip, "pyproject.toml") + history.text(tip, "setup.py")
    own = [path for path in paths if not path.startswith(others)]
    return bool(Layout(own, None).packages or _BUILDS_AN_EXTENSION.search(packaging))
