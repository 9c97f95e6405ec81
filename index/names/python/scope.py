"""Resolves names in one version of a package as Python would, through imports, re-exports and base classes."""

from abc import abstractmethod
from dataclasses import replace
from typing import NamedTuple

from index.code.trees import Tree
from index.names.probe import UNKNOWN, NameSighting, Probe, UnreadableSource, is_shipped
from index.names.python.mentions import Mentions, mentions_in
from index.names.python.outline import Alias, Binding, Class, Function, Import, Outline, outline_of
from index.names.reading import Name
from index.names.spelling import letters
from index.syntax import SourceFile

_MOST_STEPS = 40
_MOST_STARS = 30
_MOST_STARRED_FILES = 120
_MOST_DEFINING_FILES = 40


class Definition(NamedTuple):
    module: str
    name: str
    value: Function | Class | None = None
    lines: range = range(0)
    is_foreign: bool = False
    """It is imported from `module`, which belongs to another package."""


class PackageScope:
    """Modules are named with dots here. Every method may raise `UnreadableSource`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.consulted: set[str] = set()
        """The files that were read."""

    def file_of(self, module: str) -> str | None:
        start = module.replace(".", "/")
        return next(filter(self.tree.path_of, (f"{start}/__init__.py", f"{start}.py")), None)

    def source(self, file: str) -> SourceFile:
        self.consulted.add(file)
        source = self.tree.read_module(file)
        if source is None:
            raise UnreadableSource(file)
        return source

    def outline(self, module: str) -> Outline | None:
        """None if there is no such module."""
        file = self.file_of(module)
        outline = outline_of(self.source(file)) if file else None
        if file and outline is None:
            raise UnreadableSource(file)
        return outline

    def mentions(self, file: str) -> Mentions:
        mentions = mentions_in(self.source(file))
        if mentions is None:
            raise UnreadableSource(file)
        return mentions

    def containing(self, text: str) -> list[str]:
        files = self.tree.containing(text)
        if files is None:
            raise UnreadableSource(text)
        return files

    def absolute(self, imported: str, module: str) -> str:
        """The name that a relative import in a module stands for."""
        level = len(imported) - len(imported.lstrip("."))
        if not level:
            return imported
        is_package = (self.file_of(module) or "").endswith("__init__.py")
        parts = module.split(".")
        return ".".join(filter(None, [*parts[: len(parts) - level + is_package], imported[level:]]))

    def bindings(self, module: str, name: str) -> tuple[list[tuple[str, Binding]], bool]:
        """Where a module binds a name, itself or through `import *`, and whether all its stars could be followed."""
        found: list[tuple[str, Binding]] = []
        is_complete = True
        waiting, seen = [(module, Binding(range(0)))], {module}
        for current, route in waiting:
            outline = self.outline(current) if len(waiting) <= _MOST_STARRED_FILES else None
            if outline is None:
                is_complete = False
                continue
            if current != module and not _is_exported(name, outline):
                continue
            is_complete &= not outline.is_dynamic
            found += [(current, _through(route, binding)) for binding in outline.names.get(name, ())]
            stars = {
                self.absolute(star.value.module, current): _through(route, star)
                for star in outline.names.get("*", ())
                if isinstance(star.value, Import)
            }
            if len(stars) > _MOST_STARS:  # One for each model: only the one that it is named after is worth reading.
                stars = {star: way for star, way in stars.items() if letters(star.split(".")[-1]) in letters(name)}
                is_complete = False
            waiting += [(star, way) for star, way in stars.items() if star not in seen]
            seen.update(stars)
        return found, is_complete

    def resolve(self, module: str, dotted: str, steps: int = _MOST_STEPS) -> list[Definition]:
        """The definitions that a name such as `ops.Engine` can have in a module."""
        name, _, rest = dotted.partition(".")
        if steps <= 0 or not name:
            return []
        if self.file_of(module) is None and not self.file_of(f"{module}.{name}"):
            home, _, last = f"{module}.{dotted}".rpartition(".")
            return [Definition(home, last, is_foreign=True)]
        found = []
        for home, binding in self.bindings(module, name)[0][:3]:
            match binding.value:
                case Import(module=source, name=original):
                    target = self.absolute(source, home), ".".join(filter(None, (original, rest)))
                    found += [] if target == (module, dotted) else self.resolve(*target, steps // 2)
                case Alias(dotted=original):
                    found += self.resolve(home, ".".join(filter(None, (original, rest))), steps // 2)
                case value if not rest:
                    found.append(Definition(home, name, value, binding.lines))
        if not found and rest and self.file_of(f"{module}.{name}"):
            return self.resolve(f"{module}.{name}", rest, steps - 1)
        return list({(each.module, each.name, each.lines): each for each in found}.values())

    def defining(self, name: str) -> list[Definition]:
        """Every top-level class or function of that name in the package."""
        found = []
        for module in self.modules_defining(name):
            bindings = (self.outline(module) or Outline()).names.get(name, ())
            found += [
                Definition(module, name, binding.value, binding.lines)
                for binding in bindings
                if isinstance(binding.value, Class | Function)
            ]
        return found

    def modules_defining(self, name: str) -> list[str]:
        """The modules with a `class` or a `def` of that name, at any depth."""
        files = [file for file in self.containing(f" {name}") if self._defines(file, name)]
        if len(files) > _MOST_DEFINING_FILES:
            raise UnreadableSource(name)
        return list(map(module_of, files))

    def text(self, definition: Definition) -> tuple[str, ...]:
        lines = definition.lines
        return (
            self.source(self.file_of(definition.module) or "").lines[lines.start - 1 : lines.stop - 1] if lines else ()
        )

    def roots(self) -> list[str]:
        """The topmost packages."""
        layout = self.tree.layout
        modules = (layout.module_of(f"{folder}/__init__.py") for folder in layout.packages)
        return sorted({module_of(module) for module in modules if module})

    def ancestry(self, start: Definition) -> list[Definition]:
        """A class and its bases, depth first. A base that cannot be found counts as foreign."""
        line: dict[tuple[str, str], Definition] = {}
        waiting = [start]
        while waiting and len(line) < _MOST_STEPS:
            current = waiting.pop()
            if line.setdefault((current.module, current.name), current) is current and isinstance(current.value, Class):
                for base in reversed(current.value.bases):
                    others = [each for each in self.resolve(current.module, base) if each[:2] != current[:2]]
                    waiting += others or [Definition("builtins", base, is_foreign=True)]
        if waiting:
            raise UnreadableSource(start.name)
        return list(line.values())

    def _defines(self, file: str, name: str) -> bool:
        source = self.tree.read_module(file)
        return source is None or source.defines(name)


class PythonProbe(Probe):
    def __init__(self, name: Name) -> None:
        super().__init__(name)
        self.consulted: set[str] = set()

    @abstractmethod
    def _look(self, scope: PackageScope) -> NameSighting:
        """Look for the name. The result's `file` is a module, which `look` turns into a path."""

    def look(self, tree: Tree) -> NameSighting:
        scope = PackageScope(tree)
        try:
            found = self._look(scope)
        except UnreadableSource:
            return UNKNOWN
        finally:
            self.consulted |= scope.consulted
        return replace(found, file=found.file and tree.path_of(found.file))

    def may_be_in(self, tree: Tree) -> bool:
        """Whether any file that was consulted so far spells the name."""
        sources = filter(None, map(tree.read_module, self.consulted))
        return any(self.word in "\n".join(source.lines) for source in sources)

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        return self._is_unspelt(self.word, tree)

    def _is_unspelt(self, text: str, tree: Tree) -> bool:
        """Whether no file has the text, and every file inside the package could be read."""
        found = tree.search(text, is_shipped)
        return not found.paths and not any(map(tree.layout.module_of, found.unseen))


def real_ones(definitions: list[Definition]) -> list[Definition]:
    """Leaves out the stand-ins that a package defines for when a dependency is missing. They accept any call."""

    def is_stand_in(value: object) -> bool:
        if isinstance(value, Class):
            methods = [each.value for bound in value.members.values() for each in bound]
            functions = [each for each in methods if isinstance(each, Function)]
            return bool(functions) and all(map(is_stand_in, functions))
        return isinstance(value, Function) and value.takes_any_count and len(value.positional) <= 1

    return [each for each in definitions if not is_stand_in(each.value)] or definitions


def module_of(file: str) -> str:
    """`acme.core` for `acme/core.py` and for `acme/core/__init__.py`."""
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _is_exported(name: str, outline: Outline) -> bool:
    if outline.exported is not None:
        return name in outline.exported
    return not name.startswith("_") or "__all__" in outline.names


def _through(route: Binding, binding: Binding) -> Binding:
    """A binding as seen through an `import *`, whose conditions it inherits."""
    is_conditional = route.is_conditional or binding.is_conditional
    is_for_typing, is_switched = route.is_for_typing or binding.is_for_typing, route.is_switched or binding.is_switched
    return Binding(binding.lines, binding.value, is_conditional, is_for_typing, is_switched)
