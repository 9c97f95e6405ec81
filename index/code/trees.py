"""A package's files at one release or commit, read from git or from a wheel."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import datetime

from index.code.facts import Build, Release
from index.code.layout import Layout
from index.code.package_code import PackageCode
from index.code.versions import version_of
from index.git.history import History
from index.git.search import Found, is_data, search_content
from index.git.submodules import Submodule, submodules_at
from index.syntax.source import MAX_FILE_BYTES, SourceFile
from index.wheels.archive import Wheel
from index.wheels.published import PublishedWheels


class Tree(ABC):
    """One version of the files. Nothing is read until it is asked for.

    A *path* counts from the top of the repository or the wheel, as `src/acme/engine.py`.
    A *module* counts from the import root, as `acme/engine.py`.
    """

    def __init__(self, layout: Layout, release: Release | None, commit: str | None) -> None:
        self.layout = layout
        self.release = release
        self.commit = commit
        """None for a wheel."""

    @abstractmethod
    def key(self, path: str) -> str | None:
        """Identifies a file's content without reading it. None if there is no such file."""

    @abstractmethod
    def read(self, path: str) -> SourceFile | None:
        """None if there is no such file, or if it is a submodule, absent from the clone or over the size limit."""

    @abstractmethod
    def files(self) -> Mapping[str, str]:
        """Every path, with its key."""

    @abstractmethod
    def search(self, text: str, within: Callable[[str], bool] | None = None) -> Found:
        """Find the text files, in any language, that have this text. `within` chooses the paths to look in."""

    def paths(self) -> list[str]:
        """Every file, sorted."""
        return sorted(self.files())

    def submodules(self) -> list[Submodule]:
        return []

    @abstractmethod
    def path_of(self, module: str) -> str | None:
        """None if this version has no such module."""

    @abstractmethod
    def modules(self) -> list[str]:
        """Every file of the package itself, sorted."""

    @abstractmethod
    def containing(self, text: str) -> list[str] | None:
        """The package's Python modules that have this text. None where that would mean downloading a whole wheel."""

    def read_module(self, module: str) -> SourceFile | None:
        path = self.path_of(module)
        return self.read(path) if path else None


class GitTree(Tree):
    commit: str

    def __init__(self, history: History, layout: Layout, commit: str, release: Release | None = None) -> None:
        super().__init__(layout, release, commit)
        self.history = history
        self._found: dict[tuple[str, ...], list[str]] = {}

    def key(self, path: str) -> str | None:
        return self.history.blob_at(self.commit, path)

    def read(self, path: str) -> SourceFile | None:
        return self.history.find_source(self.key(path))

    def files(self) -> Mapping[str, str]:
        return self.history.files(self.commit)

    def search(self, text: str, within: Callable[[str], bool] | None = None) -> Found:
        files = self.files()
        return self.history.blobs.search({path: files[path] for path in filter(within, files)}, text)

    def submodules(self) -> list[Submodule]:
        return submodules_at(self.history, self.commit)

    def path_of(self, module: str) -> str | None:
        return next(filter(self.key, sorted(self.layout.paths_of(module))), None)

    def modules(self) -> list[str]:
        return sorted(
            {module for path in self.history.paths if (module := self.layout.module_of(path)) and self.key(path)}
        )

    def containing(self, text: str) -> list[str]:
        patterns = [f"{prefix}{root}*.py" for prefix in self.layout.prefixes for root in self.layout.roots]
        modules = map(self.layout.module_of, self.grep(text, *patterns)) if patterns else ()
        return sorted(set(filter(None, modules)))

    def grep(self, text: str, *patterns: str) -> list[str]:
        """The paths that match one of the globs and have this text."""
        if (text, *patterns) not in self._found:
            command = ("--no-literal-pathspecs", "grep", "-l", "-z", "-F", "--no-color", "--no-textconv")
            listing = self.history.git.run(*command, "-e", text, self.commit, "--", *patterns, may_find_none=True)
            entries = listing.decode(errors="replace").split("\0")[:-1]
            self._found[text, *patterns] = [entry.partition(":")[2] for entry in entries]
        return self._found[text, *patterns]


class WheelTree(Tree):
    """Every method raises `WheelError` if the wheel is corrupt or its index is down."""

    def __init__(
        self, wheels: PublishedWheels, layout: Layout, wheel: Wheel, release: Release, lock: threading.RLock
    ) -> None:
        super().__init__(layout, release, None)
        self._wheels, self._wheel, self._lock = wheels, wheel, lock

    def key(self, path: str) -> str | None:
        with self._lock:
            return self._wheels.key(self._wheel, path)

    def read(self, path: str) -> SourceFile | None:
        with self._lock:
            checksum = self._wheels.listing(self._wheel).get(path)
            if checksum is None or int(checksum.rpartition("-")[2]) > MAX_FILE_BYTES:
                return None
            return self._wheels.read(self._wheel, path)

    def files(self) -> Mapping[str, str]:
        with self._lock:
            return {path: self.key(path) or "" for path in self._wheels.listing(self._wheel)}

    def search(self, text: str, within: Callable[[str], bool] | None = None) -> Found:
        """The files of a remote wheel are unseen, unless its source has fetched them: that is a large download."""
        found = Found([], [])
        paths = [path for path in filter(within, self.paths()) if not is_data(path)]
        fetched = self._python_files() if any(path.endswith(".py") for path in paths) else None
        for path in paths:
            content = self._content(path, fetched)
            answer = search_content(path, content, text.encode(errors="replace"))
            if answer is not False:
                (found.paths if answer else found.unseen).append(path)
        return found

    @property
    def _is_remote(self) -> bool:
        return self._wheel.location.lower().startswith(("http://", "https://"))

    def path_of(self, module: str) -> str | None:
        return module if self.key(module) else None

    def modules(self) -> list[str]:
        return [path for path in self.paths() if path.partition("/")[0].removesuffix(".py") in self.layout.roots]

    def containing(self, text: str) -> list[str] | None:
        fetched, wanted = self._python_files(), text.encode(errors="replace")
        if fetched is None and self._is_remote:
            return None
        contents = ((module, self._content(module, fetched)) for module in self.modules() if module.endswith(".py"))
        # A file that is too large to read may have anything.
        return [module for module, content in contents if content is None or wanted in content]

    def _python_files(self) -> Mapping[str, bytes] | None:
        with self._lock:
            return self._wheels.python_files(self._wheel)

    def _content(self, path: str, fetched: Mapping[str, bytes] | None) -> bytes | None:
        if fetched and path in fetched:
            return fetched[path]
        source = None if self._is_remote else self.read(path)
        return "\n".join(source.lines).encode() if source else None


class Trees:
    """The versions of one package that existed at a moment."""

    def __init__(self, code: PackageCode, moment: datetime | None, lock: threading.RLock) -> None:
        self._code, self._lock = code, lock
        self.moment = moment
        self.package = code.package
        self.title = code.title
        self.is_python_package = code.is_python_package
        self.history = code.history
        self.layout = code.layout
        self.may_miss_releases = code.may_miss_releases(moment)
        """The clone was not fetched lately, so nothing may be called unreleased or absent from the default branch."""
        self.releases = code.releases(moment)
        """Lowest version first."""

    def release(self, version: str) -> Tree | None:
        """From its tag if it has one, since that is cheaper than a wheel. None for an unknown version."""
        with self._lock:
            release = self._code.release(version_of(version), self.moment)
        if release and release.commit and self.history:
            return GitTree(self.history, self.layout, release.commit, release)
        return self.wheel(version)

    def wheel(self, version: str) -> WheelTree | None:
        """A release as it was published, with its metadata and its generated and compiled files."""
        with self._lock:
            release = self._code.release(version_of(version), self.moment)
            wheel = self._code.wheel(release) if release else None
        if release is None or wheel is None or self._code.wheels is None:
            return None
        return WheelTree(self._code.wheels, self.layout, wheel, release, self._lock)

    def commit(self, sha: str) -> GitTree | None:
        """Takes a full hash."""
        return GitTree(self.history, self.layout, sha) if self.history and sha in self.history else None

    def default_branch(self) -> GitTree | None:
        """None without git, or before the first commit."""
        length = self.history.length(self.moment) if self.history else 0
        return self.commit(self.history.trunk[length - 1].sha) if self.history and length else None

    def of_build(self, build: Build) -> list[Tree]:
        """The versions that a build can be: its releases, and both ends of each stretch of commits.

        Empty if the build is unknown, or may be code that could not be read.
        """
        if build.incomplete:
            return []
        releases = [tree for version in build.releases if (tree := self.release(version))]
        tagged = {tree.commit for tree in releases}
        stretches = build.stretches or ([build.commits] if build.commits else [])
        ends = dict.fromkeys(sha for stretch in stretches for sha in stretch if sha not in tagged)
        return [*releases, *filter(None, map(self.commit, ends))]
