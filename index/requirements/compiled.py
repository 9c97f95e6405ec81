"""Tells whether a package has code that must be compiled."""

import re

from index.code.trees import Tree
from index.requirements.read import project_folders

_PACKAGING_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_NATIVE_BUILD_FILES = ("CMakeLists.txt", "Cargo.toml", "meson.build")
_NATIVE_BUILD = re.compile(
    r"\b(?:ext[_-]modules|rust_extensions|cffi_modules|cythonize|scikit[_-]build|skbuild|maturin|mesonpy|cmake)\b"
)


def is_compiled(tree: Tree) -> bool:
    """Goes by the files beside the package's own `pyproject.toml` or `setup.py`."""
    for folder in project_folders(tree):
        if sources := [source for name in _PACKAGING_FILES if (source := tree.read(folder + name))]:
            lines = (line.partition("#")[0] for source in sources for line in source.lines)
            return any(tree.key(folder + name) for name in _NATIVE_BUILD_FILES) or any(map(_NATIVE_BUILD.search, lines))
    return False
