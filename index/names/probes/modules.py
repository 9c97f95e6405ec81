"""Probes for a module, and for a name in a module."""

from index.code.trees import GitTree, Tree
from index.names.outline import Binding, Import, Outline
from index.names.probes.base import NO_OWNER, UNKNOWN, Probe, Sighting
from index.names.scope import Scope, Unreadable

_SMALLEST_LAZY_TABLE = 2
_CODE_AND_BUILD_FILES = ("*.py", "*.pyi", "*.pyx", "*CMakeLists.txt", "*.cmake", "*.toml", "*.cpp", "*.cc", "*.rs")


class ModuleProbe(Probe):
    def may_be_in(self, tree: Tree) -> bool:
        return Scope(tree).file_of(self.name.dotted) is not None

    def is_nowhere_in(self, tree: Tree) -> bool:
        """Generated and compiled modules are not in git, but the build files or the code that imports them are."""
        if not isinstance(tree, GitTree):
            return True
        is_generated = self.word.startswith("_") or self.word.endswith(("_pb2", "_grpc"))
        return not is_generated and not tree.grep(self.word, *_CODE_AND_BUILD_FILES)

    def _look(self, scope: Scope) -> Sighting:
        if not self.name.module:
            return self._top_level(scope)
        if file := scope.file_of(self.name.dotted):
            return Sighting("present" if self._is_packaged(scope) else "conditional", file)
        parent = self.name.module
        folder = parent.replace(".", "/") + "/"
        inside = [module.removeprefix(folder) for module in scope.tree.modules() if module.startswith(folder)]
        if file := next((each for each in inside if each.startswith(f"{self.word}/") and each.endswith(".py")), None):
            return Sighting("conditional", folder + file)
        if any(each.startswith(f"{self.word}.") for each in inside):
            return UNKNOWN  # A binary, or its source or its stub.
        file = scope.file_of(parent)
        if file is None:  # Other distributions can add to a folder with no `__init__.py`.
            return Sighting("unseen") if inside else NO_OWNER
        text = "\n".join(scope.source(file).lines)
        is_open = "__path__" in text or ("sys.modules" in text and self.word in text)
        return Sighting("unseen" if is_open else "absent", file)

    def _top_level(self, scope: Scope) -> Sighting:
        """Sees a package that was renamed whole. A module of an unrelated name is just not installed."""
        layout, family = scope.tree.layout, self.word.partition("_")[0]
        if self.word in layout.roots or not any(root.partition("_")[0] == family for root in layout.roots):
            return NO_OWNER
        is_there = any(scope.tree.key(f"{prefix}{self.word}/__init__.py") for prefix in layout.prefixes)
        return Sighting("conditional" if is_there else "unseen")

    def _is_packaged(self, scope: Scope) -> bool:
        """A folder with no `__init__.py` is often left out of the wheel."""
        return scope.tree.commit is None or scope.file_of(self.name.module or "") is not None


class ExportProbe(Probe):
    """For `from module import name` and for `module.name`."""

    def is_nowhere_in(self, tree: Tree) -> bool:
        """A module's names are all in its source, so the word may well occur elsewhere."""
        return not self.word.startswith("_")

    def neighbours(self, tree: Tree) -> set[str]:
        return set((Scope(tree).outline(self.name.module or "") or Outline()).names)

    def _look(self, scope: Scope) -> Sighting:
        module = self.name.module or ""
        file, outline = scope.file_of(module), scope.outline(module)
        if file is None or outline is None:
            return NO_OWNER
        bindings, is_complete = scope.bindings(module, self.word)
        bound = [(home, binding) for home, binding in bindings if outline.is_lazy or not binding.is_for_typing]
        if bound:
            home, binding = bound[0]
            is_sure = _is_always_bound(bound) and (not outline.is_lazy or self._is_in_table(scope, file, bound))
            return Sighting("present" if is_sure else "conditional", scope.file_of(home), binding.line)
        if outline.is_lazy and (line := scope.mentions(file).strings.get(self.word)):
            return Sighting("conditional", file, line)
        if file.endswith("__init__.py") and (submodule := ModuleProbe(self.name).look(scope.tree)).state != "absent":
            if submodule.has and self.name.kind == "module-attribute":
                return self._unimported(scope, file, outline)
            if not submodule.lacks:
                return submodule
        return Sighting("absent" if is_complete and not _is_open(scope, file, outline) else "unseen", file)

    def _is_in_table(self, scope: Scope, file: str, bound: list[tuple[str, Binding]]) -> bool:
        return self.word in scope.mentions(file).strings or not any(binding.is_for_typing for _, binding in bound)

    def _unimported(self, scope: Scope, file: str, outline: Outline) -> Sighting:
        """A submodule is an attribute of its package only once something has imported it."""
        imports = [each.value for bindings in outline.names.values() for each in bindings]
        modules = [scope.absolute(each.module, self.name.module or "") for each in imports if isinstance(each, Import)]
        if any(f"{module}.".startswith(f"{self.name.dotted}.") for module in modules):
            return Sighting("conditional", file)
        raise Unreadable(self.name.dotted)


def _is_always_bound(bound: list[tuple[str, Binding]]) -> bool:
    """Bound outright, or in two branches: the real thing, and a stand-in for when its dependency is missing."""
    return len(bound) > 1 or not bound[0][1].is_conditional


def _is_open(scope: Scope, file: str, outline: Outline) -> bool:
    """A lazy module with no table of names may find any."""
    tables = scope.mentions(file).tables if outline.is_lazy else None
    return tables is not None and sum(len(table.values) for table in tables) < _SMALLEST_LAZY_TABLE
