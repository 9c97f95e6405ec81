"""Where a package's modules lie in a repository or a wheel, and which of them a frame's path means."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache
from pathlib import PurePosixPath

from index.syntax import language_of
from signatures.facts import Frame

_SOURCE_FOLDERS = {"src", "python", "lib", "source", "py"}
_AUXILIARY_FOLDERS = {
    *("test", "tests", "testing", "autotest", "benchmark", "benchmarks", "doc", "docs"),
    *("example", "examples", "samples", "notebooks", "third_party", "3rdparty", "vendor"),
}
_INSTALLED = re.compile(r".*/(?:site|dist)-packages/(?:[^/]+\.egg/)?", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def is_auxiliary(path: str) -> bool:
    """Whether a file is a test, a document or tooling, which no user runs."""
    *folders, name = path.split("/")
    if name.endswith((".md", ".rst")) or name.startswith("test_") or path.startswith("."):
        return True
    if folders[:1] == ["examples"] and language_of(path) not in (None, "python"):
        folders = folders[1:]  # Engines keep their server and their other programs there.
    return not _AUXILIARY_FOLDERS.isdisjoint(folders[:2]) or "tests" in folders


def is_installed(folder: str) -> bool:
    """Whether pip put the code there, as opposed to a checkout."""
    return _INSTALLED.match(f"/{folder}/") is not None


class Layout:
    """A *module* is a file named from its import root, as `optimum/intel/utils.py`.

    It is the same in a wheel, in site-packages and in a checkout, wherever the repository keeps it.
    """

    def __init__(self, paths: Iterable[str], package: str | None, folder: str = "") -> None:
        self._paths = set(paths)
        self.folder = folder
        """For a repository's further packages, the folder that all of these paths are in."""
        roots = {top: _split_at_root(top, package, folder) for top in _top_packages(self._paths)}
        # Beside the package, a repository may keep importable tools that are not shipped.
        named = {top: root for top, root in roots.items() if package and _is_named_after(root[1], package)}
        roots = named or roots
        self.packages = sorted(roots)
        """The topmost folders with an `__init__.py`."""
        self.prefixes = sorted({prefix for prefix, _ in roots.values()})
        """What stands before a module in the repository, such as `src/`."""
        self.roots = sorted({name for _, name in roots.values()})
        self._modules: defaultdict[str, list[str]] = defaultdict(list)
        self._module_by_path: dict[str, str] = {}
        for prefix, name in sorted(set(roots.values())):
            self._add_modules(prefix, f"{prefix}{name}/")
        if package and not roots:
            self._add_lone_module(package)

    def paths_of(self, module: str) -> list[str]:
        """More than one where the package has moved."""
        return self._modules.get(module, [])

    def module_of(self, path: str) -> str | None:
        return self._module_by_path.get(path)

    def find_module(self, frame: Frame) -> str | None:
        """The module that a frame ran in. None for other packages, even in a namespace shared with this one."""
        path = frame.path or frame.file
        installed = _INSTALLED.match(f"/{path}")
        endings = [path[installed.end() - 1 :]] if installed else _endings(path)
        return next((ending for ending in endings if ending in self._modules), None)

    def find_script(self, frame: Frame) -> str | None:
        """The Python file of a checkout that a frame may have run in. A user's own file may have the same name."""
        path = frame.path or frame.file
        return longest_ending(path, self._paths) if frame.language == "python" and not is_installed(path) else None

    def find_path(self, frame: Frame) -> str | None:
        """The file of a frame outside the package's modules: C++ code, or a script in a checkout."""
        path = frame.path or frame.file
        if frame.language == "python" and is_installed(path):
            return None
        in_a_folder = (ending for ending in _endings(path) if "/" in ending and ending in self._paths)
        if found := next(in_a_folder, None):
            return found
        if frame.language == "python" or not path:
            return None
        # Compilers are often given a bare file name, or a path from the build folder.
        tail = "/" + path.rpartition("../")[2]
        namesakes = [known for known in self._paths if f"/{known}".endswith(tail)]
        return namesakes[0] if len(namesakes) == 1 else None

    def _add_modules(self, prefix: str, start: str) -> None:
        for path in self._paths:
            if path.startswith(start):
                module = path.removeprefix(prefix)
                self._modules[module].append(path)
                self._module_by_path[path] = module

    def _add_lone_module(self, package: str) -> None:
        name = package.replace("-", "_")
        for prefix in (self.folder, f"{self.folder}src/"):
            self._add_modules(prefix, f"{prefix}{name}.py")
            self._add_modules(prefix, f"{prefix}{name}/")


def longest_ending(path: str, known: Container[str]) -> str | None:
    """The known path that a path from somebody's machine ends in."""
    return next((ending for ending in _endings(path) if ending in known), None)


def _endings(path: str) -> list[str]:
    """`a/b/c.py`, `b/c.py` and `c.py`."""
    parts = path.split("/")[-32:]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _top_packages(paths: set[str]) -> list[str]:
    folders = {
        path.removesuffix("/__init__.py") for path in paths if path.endswith("/__init__.py") and not is_auxiliary(path)
    }
    folders -= _SOURCE_FOLDERS  # A stray src/__init__.py does not make `src` the package.
    return [folder for folder in folders if folders.isdisjoint(map(str, PurePosixPath(folder).parents))]


def _split_at_root(folder: str, package: str | None, project: str) -> tuple[str, str]:
    """`src/acme` is the root `acme` under `src/`. `optimum/intel` is in the namespace `optimum`."""
    parts = folder.split("/")
    start = max((depth for depth, part in enumerate(parts[:-1], start=1) if part in _SOURCE_FOLDERS), default=0)
    start = min(max(start, project.count("/")), len(parts) - 1)
    if package and letters_of(parts[-1]) == letters_of(package):
        start = len(parts) - 1
    return "".join(f"{part}/" for part in parts[:start]), parts[start]


def _is_named_after(root: str, package: str) -> bool:
    return letters_of(package).startswith(letters_of(root))


def letters_of(name: str) -> str:
    """Return a name without case and punctuation, which differ between a package, its folder and its build file."""
    return re.sub(r"[-_.]", "", name.lower())
