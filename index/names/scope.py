"""Resolves names in one version of a package as Python would, through imports, re-exports and base classes."""

import re
from typing import NamedTuple

from index.code.source import SourceFile
from index.code.trees import Tree
from index.names.mentions import Mentions, mentions_in
from index.names.outline import Alias, Binding, Class, Function, Import, Outline, outline_of

_MOST_STEPS = 40
_MOST_STARS = 30
_MOST_STARRED_FILES = 120
_MOST_DEFINING_FILES = 40


class Unreadable(Exception):
    """The answer depends on a file that does not parse or is too large, or on a search that cannot be made."""


class Definition(NamedTuple):
    module: str
    name: str
    value: Function | Class | None = None
    line: int | None = None
    is_foreign: bool = False
    """It is imported from `module`, which belongs to another package."""


class Scope:
    """Modules are named with dots here. Every method may raise `Unreadable`."""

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
            raise Unreadable(file)
        return source

    def outline(self, module: str) -> Outline | None:
        """None if there is no such module."""
        file = self.file_of(module)
        outline = outline_of(self.source(file)) if file else None
        if file and outline is None:
            raise Unreadable(file)
        return outline

    def mentions(self, file: str) -> Mentions:
        mentions = mentions_in(self.source(file))
        if mentions is None:
            raise Unreadable(file)
        return mentions

    def containing(self, text: str) -> list[str]:
        files = self.tree.containing(text)
        if files is None:
            raise Unreadable(text)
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
        waiting, seen = [(module, Binding(0))], {module}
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
                    found.append(Definition(home, name, value, binding.line))
        if not found and rest and self.file_of(f"{module}.{name}"):
            return self.resolve(f"{module}.{name}", rest, steps - 1)
        return list({(each.module, each.name, each.line): each for each in found}.values())

    def defining(self, name: str) -> list[Definition]:
        """Every top-level class or function of that name in the package."""
        found = []
        for module in self.modules_defining(name):
            bindings = (self.outline(module) or Outline()).names.get(name, ())
            found += [
                Definition(module, name, binding.value, binding.line)
                for binding in bindings
                if isinstance(binding.value, Class | Function)
            ]
        return found

    def modules_defining(self, name: str) -> list[str]:
        """The modules with a `class` or a `def` of that name, at any depth."""
        files = [file for file in self.containing(f" {name}") if self._defines(file, name)]
        if len(files) > _MOST_DEFINING_FILES:
            raise Unreadable(name)
        return list(map(module_of, files))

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
            raise Unreadable(start.name)
        return list(line.values())

    def _defines(self, file: str, name: str) -> bool:
        source = self.tree.read_module(file)
        return source is None or source.defines(name)


def module_of(file: str) -> str:
    """`acme.core` for `acme/core.py` and for `acme/core/__init__.py`."""
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def letters(name: str) -> str:
    """A name without case or punctuation, for comparing its spellings."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _is_exported(name: str, outline: Outline) -> bool:
    if outline.exported is not None:
        return name in outline.exported
    return not name.startswith("_") or "__all__" in outline.names


def _through(route: Binding, binding: Binding) -> Binding:
    """A binding as seen through an `import *`, whose conditions it inherits."""
    is_conditional = route.is_conditional or binding.is_conditional
    return Binding(binding.line, binding.value, is_conditional, route.is_for_typing or binding.is_for_typing)
