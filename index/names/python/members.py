"""Probes for a class's attribute, and what they share with those for a function's arguments."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from sys import stdlib_module_names
from typing import NamedTuple

from index.code.trees import Tree
from index.names.probe import NO_OWNER, NameSighting, UnreadableSource, agreed, lines_with
from index.names.python.built import compiles
from index.names.python.outline import Class, Outline
from index.names.python.scope import Definition, PackageScope, PythonProbe, module_of, real_ones
from index.names.reading import RULES, Name
from index.names.spelling import letters, whole_word

_INERT = frozenset(RULES["classes"]["inert"])
WITH_FIELDS = frozenset(RULES["classes"]["with_fields"])


class MemberOwner(NamedTuple):
    definition: Definition
    """A top-level class or function."""
    method: str = ""


class MemberProbe(PythonProbe):
    """An error names the owner but not its module. The first version looked at settles which one is meant."""

    def __init__(self, name: Name) -> None:
        super().__init__(name)
        self.owners: list[MemberOwner] = []

    @abstractmethod
    def _look_in(self, scope: PackageScope, owner: MemberOwner) -> NameSighting: ...

    def _look(self, scope: PackageScope) -> NameSighting:
        if self.owners:
            return agreed([self._look_in(scope, owner) for owner in self._owners_in(scope)])
        sightings = [(owner, self._look_in(scope, owner)) for owner in self._candidates(scope)]
        # Of several namesakes, the error came from one that lacks the name.
        suspects = [(owner, sighting) for owner, sighting in sightings if sighting.lacks] or sightings
        likely = {each[:2] for each in self._exported(scope)}
        suspects = [(owner, sighting) for owner, sighting in suspects if owner.definition[:2] in likely] or suspects
        self.owners = [owner for owner, _ in suspects]
        is_class = (self.name.owner or "")[:1].isupper()
        self.is_owner_certain = is_class or any(owner.definition[:2] in likely for owner in self.owners)
        return agreed([sighting for _, sighting in suspects])

    def is_in_a_namesake(self, tree: Tree) -> bool:
        scope = PackageScope(tree)
        return any(self._look_in(scope, owner).has for owner in self._candidates(scope))

    def _owners_in(self, scope: PackageScope) -> list[MemberOwner]:
        return [found for owner in self.owners for found in _followed(scope, owner)]

    def _ancestry(self, scope: PackageScope) -> list[Definition]:
        return [each for owner in self._owners_in(scope) for each in scope.ancestry(owner.definition)]

    def _candidates(self, scope: PackageScope) -> list[MemberOwner]:
        top, _, method = (self.name.owner or "").partition(".")
        if not _may_be_own(self.name.qualifier, scope):
            return [] if top[:1].isupper() or scope.tree.containing(f" {top}") is None else _classes_with(scope, top)
        if self.name.module or scope.tree.containing(f" {top}") is None:
            return [MemberOwner(each, method) for each in self._exported(scope)]
        if definitions := scope.defining(top):
            return [MemberOwner(each, method) for each in definitions]
        # Before Python 3.10 the message names a method without its class.
        return [] if method or self.name.kind == "attribute" else _classes_with(scope, top)

    def _exported(self, scope: PackageScope) -> list[Definition]:
        """The owner as the caller imports it, or else as the package or a file of the traceback has it."""
        top = (self.name.owner or "").partition(".")[0]
        likely = [*filter(None, [self.name.imported_from]), *scope.roots(), *map(module_of, self.name.files)]
        modules = [self.name.module] if self.name.module else likely
        return next(filter(None, (_defined(scope, module, top) for module in modules)), [])


class AttributeProbe(MemberProbe):
    def may_supply(self, tree: Tree) -> bool:
        """A compiled base class has it, or code that computes attributes has its name or a pattern for it."""
        scope = PackageScope(tree)
        line = self._ancestry(scope)
        if any(each.is_foreign and each.module.partition(".")[0] in tree.layout.roots for each in line):
            return tree.commit is None or compiles(tree, self.word)
        if not any(isinstance(each.value, Class) and (each.value.is_dynamic or wrappers(each.value)) for each in line):
            return False
        patterns = {each for file in files_of(scope, line) for each in scope.mentions(file).patterns if letters(each)}
        return bool(self._uses(tree)) or any(fnmatchcase(self.word, pattern) for pattern in patterns)

    def gaps(self, tree: Tree) -> set[str]:
        """Foreign bases, decorators, computed attributes, and assignments from outside the class."""
        line = self._ancestry(PackageScope(tree))
        classes = [each.value for each in line if isinstance(each.value, Class)]
        is_patched = any(tree.containing(f"setattr({each.name},") for each in line)
        computed = {"computed" for each in classes if each.is_dynamic or is_patched}
        assigns = re.compile(rf"(?<!\bself)\.{self.word} *=[^=]|setattr\((?!self\b).*['\"]{self.word}['\"]")
        from_outside = {found[0] for each in self._uses(tree) if (found := assigns.search(each))}
        return {each.name for each in foreign(line)}.union(computed, from_outside, *map(wrappers, classes))

    def _uses(self, tree: Tree) -> list[str]:
        lines = lines_with(tree, self.word, lambda path: tree.layout.module_of(path) is not None)
        return [line for _, line in lines if whole_word(self.word).search(line)]

    def neighbours(self, tree: Tree) -> set[str]:
        line = self._ancestry(PackageScope(tree))
        return {member for each in line if isinstance(each.value, Class) for member in each.value.members}

    def usable(self, tree: Tree, word: str) -> str | None:
        """A member that only some platforms or settings get is not offered."""
        classes = (each.value for each in self._ancestry(PackageScope(tree)) if isinstance(each.value, Class))
        bindings = (binding for each in classes for binding in each.members.get(word, ()))
        return word if any(not binding.is_switched for binding in bindings) else None

    def definition(self, tree: Tree, word: str) -> Sequence[str]:
        scope = PackageScope(tree)
        for each in self._ancestry(scope):
            if isinstance(each.value, Class) and (bound := each.value.members.get(word)):
                return scope.text(Definition(each.module, word, None, bound[0].lines))
        return ()

    def _look_in(self, scope: PackageScope, owner: MemberOwner) -> NameSighting:
        if not isinstance(owner.definition.value, Class):
            return NO_OWNER
        line = scope.ancestry(owner.definition)
        classes = [(each, each.value) for each in line if isinstance(each.value, Class)]
        for definition, value in classes:
            if bindings := value.members.get(self.word):
                # A property or another descriptor whose own code fails can raise this very error.
                is_sure = not bindings[0].is_conditional and not wrappers(bindings[0].value)
                file, is_switched = scope.file_of(definition.module), all(each.is_switched for each in bindings)
                return NameSighting("present" if is_sure else "conditional", file, is_switched)
        is_open = foreign(line) or any(value.is_dynamic or wrappers(value) for _, value in classes)
        return NameSighting("unseen" if is_open else "absent", scope.file_of(owner.definition.module))


class FeatureProbe(MemberProbe):
    """For "X does not support LoRA": a base class or a class attribute such as `SupportsLoRA`."""

    def __init__(self, name: Name) -> None:
        super().__init__(replace(name, owner=name.subject))
        self._marker = re.compile(rf"support(?:s|ed)?{letters(name.feature or '')}")

    def _look_in(self, scope: PackageScope, owner: MemberOwner) -> NameSighting:
        for each in scope.ancestry(owner.definition):
            members = each.value.members if isinstance(each.value, Class) else {}
            if any(self._marker.match(letters(word)) for word in (each.name, *members)):
                return NameSighting("conditional", scope.file_of(owner.definition.module))
        return NameSighting("unseen", scope.file_of(owner.definition.module))


def _may_be_own(qualifier: str | None, scope: PackageScope) -> bool:
    """Whether what stands before the owner's name can be one of the package's modules."""
    first = (qualifier or "").partition(".")[0]
    if first in ("", "self", "cls", *scope.tree.layout.roots):
        return True
    return first not in stdlib_module_names and any(
        module_of(file).endswith(f".{first}") for file in scope.tree.modules()
    )


def _followed(scope: PackageScope, owner: MemberOwner) -> list[MemberOwner]:
    """The same owner in another version, where it may have moved."""
    module, name = owner.definition[:2]
    if scope.file_of(module) and any(each.is_foreign for each in scope.resolve(module, name)):
        raise UnreadableSource(name)
    found = next(filter(None, (_defined(scope, each, name) for each in (module, *scope.roots()))), None)
    return [MemberOwner(definition, owner.method) for definition in found or scope.defining(name)]


def _defined(scope: PackageScope, module: str, name: str) -> list[Definition]:
    return real_ones([each for each in scope.resolve(module, name) if each.value is not None])


def _classes_with(scope: PackageScope, method: str) -> list[MemberOwner]:
    return [
        MemberOwner(Definition(module, name, binding.value, binding.lines), method)
        for module in scope.modules_defining(method)
        for name, bindings in (scope.outline(module) or Outline()).names.items()
        for binding in bindings
        if isinstance(binding.value, Class) and method in binding.value.members
    ]


def foreign(line: list[Definition]) -> list[Definition]:
    """The bases whose members cannot be seen."""
    return [each for each in line if not isinstance(each.value, Class) and each.name not in _INERT | WITH_FIELDS]


def wrappers(value: object) -> set[str]:
    """The decorators and the metaclass that may change a class or a function."""
    return {each for each in getattr(value, "decorators", ()) if each.rpartition(".")[2] not in _INERT}


def files_of(scope: PackageScope, definitions: list[Definition]) -> set[str]:
    return set(filter(None, (scope.file_of(each.module) for each in definitions)))
