"""Probes for a module, and for a name in a module."""

import re
from collections.abc import Sequence

from index.code.trees import Tree
from index.names.probe import NO_OWNER, UNKNOWN, NameSighting, NameState, UnreadableSource, lines_with
from index.names.python.built import builds_module, compiles
from index.names.python.moves import home_of, new_home_of, new_module_of, path_to
from index.names.python.outline import Binding, Import, Outline
from index.names.python.scope import PackageScope, PythonProbe, module_of, real_ones

_MOST_STARS = 30
_IMPORT_HOOK = re.compile(
    r"__path__\s*(?:\+?=|\.(?:append|extend|insert))|meta_path"
    r"|sys\.modules(?:\[(?!__name__\]).*\] *=[^=]|\.(?:update|setdefault))"
)


class ModuleProbe(PythonProbe):
    def may_be_in(self, tree: Tree) -> bool:
        return PackageScope(tree).file_of(self.name.dotted) is not None

    def is_built(self, tree: Tree) -> bool:
        return builds_module(tree, self.name.dotted)

    def may_supply(self, tree: Tree) -> bool:
        """It is built, or a package around it installs modules at run time."""
        scope, parts = PackageScope(tree), self.name.dotted.split(".")
        around = filter(None, (scope.file_of(".".join(parts[:depth])) for depth in range(1, len(parts))))
        if any(_IMPORT_HOOK.search(line) for file in around for line in scope.source(file).lines):
            return True
        aliases = lines_with(tree, "sys.modules[", lambda path: tree.layout.module_of(path) is not None)
        return any(f".{self.word}" in line for _, line in aliases) or self.is_built(tree)

    def gaps(self, tree: Tree) -> set[str]:
        """A wheel may leave a subpackage out."""
        file = PackageScope(tree).file_of(self.name.dotted) or ""
        return {"packaging"} if tree.commit and file.endswith("__init__.py") else set()

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        """Other distributions can add to a folder with no `__init__.py`, and private modules are often generated."""
        is_closed = PackageScope(tree).file_of(self.name.module or "") is not None and not self.word.startswith("_")
        return is_closed and super().is_nowhere_in(tree, build)

    def neighbours(self, tree: Tree) -> set[str]:
        folder = f"{self.name.module}.".replace(".", "/")
        inside = (file.removeprefix(folder) for file in tree.modules() if file.startswith(folder))
        return {file.partition("/")[0].removesuffix(".py") for file in inside if file.endswith(".py")} - {"__init__"}

    def usable(self, tree: Tree, word: str) -> str | None:
        scope = PackageScope(tree)
        found = next(
            (each for each in (word, f"{self.name.module}.{word}") if "." in each and scope.file_of(each)), None
        )
        has_members = found and all(scope.resolve(found, member) for member in self.name.members)
        return found if has_members and found != self.name.dotted else None

    def elsewhere(self, tree: Tree, before: Tree | None) -> str | None:
        """Where the whole module went, or else the one name that the failing line imports from it."""
        scope, members = PackageScope(tree), self.name.members
        if before:
            moved = new_module_of(scope, PackageScope(before), self.name.dotted)
        else:
            namesakes = [each for each in map(module_of, tree.modules()) if each.endswith(f".{self.word}")]
            moved = namesakes[0] if len(namesakes) == 1 and members else None
        if found := moved and self.usable(tree, moved):
            return found
        if len(members) != 1:
            return None
        home = new_home_of(scope, PackageScope(before), self.name.dotted, members[0]) if before else None
        home = home or home_of(scope, members[0])
        return home and path_to(scope, home)

    def _look(self, scope: PackageScope) -> NameSighting:
        parent = self.name.module
        if not parent:
            return self._top_level(scope)
        if file := scope.file_of(self.name.dotted):
            # A folder with no `__init__.py` is often left out of the wheel.
            return NameSighting(
                "present" if scope.tree.commit is None or scope.file_of(parent) else "conditional", file
            )
        folder = parent.replace(".", "/") + "/"
        inside = [module.removeprefix(folder) for module in scope.tree.modules() if module.startswith(folder)]
        if file := next((each for each in inside if each.startswith(f"{self.word}/") and each.endswith(".py")), None):
            return NameSighting("conditional", folder + file)
        if any(each.startswith(f"{self.word}.") for each in inside):
            return UNKNOWN  # A binary, or its source or its stub.
        file = scope.file_of(parent)
        return NameSighting("absent", file) if file or inside else NO_OWNER

    def _top_level(self, scope: PackageScope) -> NameSighting:
        """Look for a top-level package, which may have been renamed whole."""
        layout, family = scope.tree.layout, self.word.partition("_")[0]
        if self.word in layout.roots or not any(root.partition("_")[0] == family for root in layout.roots):
            return NO_OWNER
        is_there = any(scope.tree.key(f"{prefix}{self.word}/__init__.py") for prefix in layout.prefixes)
        return NameSighting("conditional" if is_there else "absent")


class ExportProbe(PythonProbe):
    """For `from module import name` and for `module.name`."""

    @property
    def _module(self) -> str:
        return self.name.module or ""

    def is_built(self, tree: Tree) -> bool:
        if self.look(tree).state == "unseen" and compiles(tree, self.word):
            return True
        is_package = (PackageScope(tree).file_of(self._module) or "").endswith("__init__.py")
        return is_package and builds_module(tree, self.name.dotted)

    def may_supply(self, tree: Tree) -> bool:
        """Names that cannot be listed, a submodule that is built, or an assignment from outside."""
        last = self._module.rpartition(".")[2]
        if self.look(tree).state == "unseen" or self.is_built(tree):
            return True
        assigned = re.compile(rf"\b{re.escape(last)}(?:\.{self.word} *=[^=]|, *['\"]{self.word}['\"] *,)")
        lines = lines_with(tree, self.word, lambda path: tree.layout.module_of(path) is not None)
        return any(assigned.search(line) and "getattr" not in line for _, line in lines)

    def gaps(self, tree: Tree) -> set[str]:
        scope = PackageScope(tree)
        is_lazy = (scope.outline(self._module) or Outline()).finds_any
        return {"computed"} if is_lazy or not scope.bindings(self._module, self.word)[1] else set()

    def neighbours(self, tree: Tree) -> set[str]:
        scope = PackageScope(tree)
        outline = scope.outline(self._module) or Outline()
        stars = [each.value.module for each in outline.names.get("*", ()) if isinstance(each.value, Import)]
        starred = [scope.outline(scope.absolute(star, self._module)) or Outline() for star in stars[:_MOST_STARS]]
        return {name for each in (outline, *starred) for name, bound in each.names.items() if bound and name != "*"}

    def definition(self, tree: Tree, word: str) -> Sequence[str]:
        scope = PackageScope(tree)
        return next((scope.text(each) for each in real_ones(scope.resolve(self._module, word))), ())

    def usable(self, tree: Tree, word: str) -> str | None:
        scope = PackageScope(tree)
        module, _, last = word.rpartition(".")
        for each in filter(scope.file_of, (module, self._module)):
            outline, bound = scope.outline(each) or Outline(), scope.bindings(each, last)[0]
            if any(outline.is_lazy or not binding.is_for_typing for _, binding in bound):
                return None if all(binding.is_switched for _, binding in bound) else f"{each}.{last}"
        if scope.file_of(word):  # "Import it from this module."
            return f"{word}.{self.word}" if scope.bindings(word, self.word)[0] else None
        home = home_of(scope, last) if last != self.word else None
        return home and path_to(scope, home)

    def elsewhere(self, tree: Tree, before: Tree | None) -> str | None:
        scope = PackageScope(tree)
        home = (
            new_home_of(scope, PackageScope(before), self._module, self.word) if before else home_of(scope, self.word)
        )
        return home and path_to(scope, home)

    def _look(self, scope: PackageScope) -> NameSighting:
        file, outline = scope.file_of(self._module), scope.outline(self._module)
        if file is None or outline is None:
            return NO_OWNER
        bindings, is_complete = scope.bindings(self._module, self.word)
        bound = [(home, binding) for home, binding in bindings if outline.is_lazy or not binding.is_for_typing]
        if bound:
            state: NameState = "present" if _is_always_bound(bound) else "conditional"
            return NameSighting(state, scope.file_of(bound[0][0]), all(binding.is_switched for _, binding in bound))
        if outline.is_lazy and self.word in scope.mentions(file).strings:
            return NameSighting("conditional", file)
        if file.endswith("__init__.py") and (submodule := ModuleProbe(self.name)._look(scope)).state != "absent":
            if submodule.has and self.name.kind == "module-attribute":
                return self._unimported(scope, file, outline)
            return submodule
        return NameSighting("absent" if is_complete and not outline.finds_any else "unseen", file)

    def _unimported(self, scope: PackageScope, file: str, outline: Outline) -> NameSighting:
        """Look for a submodule, which is an attribute of its package only once something has imported it."""
        imports = [each.value for bindings in outline.names.values() for each in bindings]
        modules = [scope.absolute(each.module, self._module) for each in imports if isinstance(each, Import)]
        if any(f"{module}.".startswith(f"{self.name.dotted}.") for module in modules):
            return NameSighting("conditional", file)
        raise UnreadableSource(self.name.dotted)


def _is_always_bound(bound: list[tuple[str, Binding]]) -> bool:
    """Whether some binding is neither conditional nor only declared for type checkers."""
    return any(not binding.is_conditional and not binding.is_for_typing for _, binding in bound)
