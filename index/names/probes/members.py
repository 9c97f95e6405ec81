"""Probes for a class's attribute and for a function's arguments."""

import re
from abc import abstractmethod
from typing import NamedTuple

from index.code.trees import Tree
from index.names.outline import Class, Function, Outline
from index.names.probes.base import NO_OWNER, UNKNOWN, Probe, Sighting, agreed
from index.names.reading import RULES, Name
from index.names.scope import Definition, Scope, Unreadable, letters, module_of

_INERT = frozenset(RULES["classes"]["inert"])
_WITH_FIELDS = frozenset(RULES["classes"]["with_fields"])


class Owner(NamedTuple):
    definition: Definition
    """A top-level class or function."""
    method: str = ""


class MemberProbe(Probe):
    """An error names the owner but not its module. The first version looked at settles which one is meant."""

    def __init__(self, name: Name) -> None:
        super().__init__(name)
        self.owners: list[Owner] = []
        self.is_public = False
        """Whether the owner is a class, or a function that the package exports: unlikely to be a foreign namesake."""

    @abstractmethod
    def _look_in(self, scope: Scope, owner: Owner) -> Sighting: ...

    def _look(self, scope: Scope) -> Sighting:
        if self.owners:
            return agreed([self._look_in(scope, found) for owner in self.owners for found in _followed(scope, owner)])
        sightings = [(owner, self._look_in(scope, owner)) for owner in self._candidates(scope)]
        # Of several namesakes, the error came from one that lacks the name.
        suspects = [(owner, sighting) for owner, sighting in sightings if sighting.lacks] or sightings
        likely = {each[:2] for each in self._exported(scope)}
        suspects = [(owner, sighting) for owner, sighting in suspects if owner.definition[:2] in likely] or suspects
        self.owners = [owner for owner, _ in suspects]
        is_class = (self.name.owner or "")[:1].isupper()
        self.is_public = is_class or any(owner.definition[:2] in likely for owner in self.owners)
        return agreed([sighting for _, sighting in suspects])

    def is_in_a_namesake(self, tree: Tree) -> bool:
        scope = Scope(tree)
        return any(self._look_in(scope, owner).has for owner in self._candidates(scope))

    def _candidates(self, scope: Scope) -> list[Owner]:
        top, _, method = (self.name.owner or "").partition(".")
        if self.name.module or scope.tree.containing(f" {top}") is None:
            return [Owner(each, method) for each in self._exported(scope)]
        if definitions := scope.defining(top):
            return [Owner(each, method) for each in definitions]
        # Before Python 3.10 the message names a method without its class.
        return [] if method or self.name.kind == "attribute" else _classes_with(scope, top)

    def _exported(self, scope: Scope) -> list[Definition]:
        """The owner as the caller imports it, or else as the package or a file of the traceback has it."""
        top = (self.name.owner or "").partition(".")[0]
        modules = [self.name.module] if self.name.module else [*_roots(scope), *map(module_of, self.name.files)]
        return next(filter(None, (_defined(scope, module, top) for module in modules)), [])


class AttributeProbe(MemberProbe):
    def neighbours(self, tree: Tree) -> set[str]:
        scope = Scope(tree)
        line = [each for owner in self.owners for found in _followed(scope, owner) for each in scope.ancestry(found[0])]
        return {member for each in line if isinstance(each.value, Class) for member in each.value.members}

    def _look_in(self, scope: Scope, owner: Owner) -> Sighting:
        if not isinstance(owner.definition.value, Class):
            return NO_OWNER
        line = scope.ancestry(owner.definition)
        classes = [(each, each.value) for each in line if isinstance(each.value, Class)]
        for definition, value in classes:
            if bindings := value.members.get(self.word):
                # A property whose own code fails can raise this very error.
                is_sure = not bindings[0].is_conditional and not self._is_property(scope, definition, bindings[0].line)
                return Sighting("present" if is_sure else "conditional", _file(scope, definition), bindings[0].line)
        foreign = _foreign(line)
        is_open = bool(foreign) or any(value.is_dynamic or _is_decorated(value) for _, value in classes)
        return Sighting("unseen" if is_open else "absent", _file(scope, owner.definition), foreign_bases=foreign)

    def _is_property(self, scope: Scope, owner: Definition, line: int) -> bool:
        return scope.source(_file(scope, owner)).line(line - 1).endswith("property")


class FeatureProbe(MemberProbe):
    """For "X does not support LoRA": a base class or a class attribute such as `SupportsLoRA`."""

    def __init__(self, name: Name) -> None:
        super().__init__(Name(name.kind, name.subject, owner=name.subject, feature=name.feature))
        self._marker = re.compile(rf"support(?:s|ed)?{letters(name.feature or '')}")

    def _look_in(self, scope: Scope, owner: Owner) -> Sighting:
        for each in scope.ancestry(owner.definition):
            members = each.value.members if isinstance(each.value, Class) else {}
            if any(self._marker.match(letters(word)) for word in (each.name, *members)):
                return Sighting("conditional", _file(scope, owner.definition), owner.definition.line)
        return Sighting("unseen", _file(scope, owner.definition))


class CallProbe(MemberProbe):
    """Has the name where the failing call would fit the signature."""

    def may_be_in(self, tree: Tree) -> bool:
        return self.name.kind == "keyword" and super().may_be_in(tree)

    def is_nowhere_in(self, tree: Tree) -> bool:
        """A signature is all in its source, so the word may well occur elsewhere."""
        return self.name.kind == "keyword"

    def neighbours(self, tree: Tree) -> set[str]:
        scope = Scope(tree)
        called = [_signatures(scope, found) for owner in self.owners for found in _followed(scope, owner)]
        return {keyword for signatures, _ in called for _, function in signatures for keyword in function.keywords}

    def _look_in(self, scope: Scope, owner: Owner) -> Sighting:
        signatures, foreign = _signatures(scope, owner)
        if not signatures:
            return UNKNOWN if foreign else NO_OWNER
        sightings = [self._fit(scope, home, function) for home, function in signatures]
        best = next((sighting for sighting in sightings if sighting.has), None)
        if best is None and foreign:
            return Sighting("unseen", sightings[0].file, foreign_bases=foreign)
        return best or agreed(sightings)

    def _fit(self, scope: Scope, home: Definition, function: Function) -> Sighting:
        file, word = _file(scope, home), self.word
        if self.name.kind == "argument-count":
            fits = function.takes_any_count or len(function.positional) >= self.name.given
        elif self.name.kind == "required-argument":
            fits = word not in function.required
        else:
            fits = word in function.keywords
            # An old spelling lives on as a string: in `kwargs.pop("old")`, or in a decorator that renames it.
            end = function.lines.stop if function.takes_any_keyword else function.body_line
            lines = scope.source(file).lines[function.lines.start - 1 : end - 1]
            head = lines if function.takes_any_keyword else _before_def(lines)
            if not fits and any(f'"{word}"' in line or f"'{word}'" in line for line in head):
                return Sighting("conditional", file, function.lines.start)
            if not fits and function.takes_any_keyword:
                return UNKNOWN
        return Sighting("present" if fits else "absent", file, function.lines.start)


class RequestFieldProbe(CallProbe):
    """A server refused a field of a request, and only the report's words tell which kind of request it was."""

    def __init__(self, name: Name, newest: Tree) -> None:
        scope, said = Scope(newest), letters(name.context)
        try:
            outlines = [scope.outline(module_of(file)) or Outline() for file in scope.containing(name.subject)]
        except Unreadable:
            outlines = []
        requests = [each for outline in outlines for each in outline.names if each.endswith("Request")]
        named = [each for each in requests if (stem := letters(each.removesuffix("Request"))) and stem in said]
        super().__init__(Name("keyword", name.subject, owner=max(named, key=len, default="")))

    def _look(self, scope: Scope) -> Sighting:
        return super()._look(scope) if self.name.owner else NO_OWNER


def _followed(scope: Scope, owner: Owner) -> list[Owner]:
    """The same owner in another version, where it may have moved."""
    module, name = owner.definition[:2]
    if scope.file_of(module) and any(each.is_foreign for each in scope.resolve(module, name)):
        raise Unreadable(name)
    found = next(filter(None, (_defined(scope, each, name) for each in (module, *_roots(scope)))), None)
    return [Owner(definition, owner.method) for definition in found or scope.defining(name)]


def _defined(scope: Scope, module: str, name: str) -> list[Definition]:
    found = [each for each in scope.resolve(module, name) if each.value is not None]
    return [each for each in found if "dummy" not in each.module] or found


def _roots(scope: Scope) -> list[str]:
    layout = scope.tree.layout
    modules = (layout.module_of(f"{folder}/__init__.py") for folder in layout.packages)
    return sorted({module_of(module) for module in modules if module})


def _classes_with(scope: Scope, method: str) -> list[Owner]:
    return [
        Owner(Definition(module, name, binding.value, binding.line), method)
        for module in scope.modules_defining(method)
        for name, bindings in (scope.outline(module) or Outline()).names.items()
        for binding in bindings
        if isinstance(binding.value, Class) and method in binding.value.members
    ]


def _signatures(scope: Scope, owner: Owner) -> tuple[list[tuple[Definition, Function]], tuple[Definition, ...]]:
    """What a call runs, overloads included, and the foreign bases that may add to it or replace it."""
    definition = owner.definition
    if isinstance(definition.value, Function):
        return [] if owner.method else [(definition, definition.value)], ()
    line = scope.ancestry(definition)
    method = owner.method or "__init__"
    for position, each in enumerate(line):
        value = each.value if isinstance(each.value, Class) else Class([], [])
        if functions := [bound.value for bound in value.members.get(method, ()) if isinstance(bound.value, Function)]:
            return [(each, function) for function in functions], ()
        makers = {dotted.rpartition(".")[2] for dotted in (*value.decorators, *value.bases)}
        if method in ("__init__", "__new__") and makers & _WITH_FIELDS:
            start = position if _WITH_FIELDS & {dotted.rpartition(".")[2] for dotted in value.decorators} else 0
            return [(line[start], _from_fields(line[start:]))], _foreign(line)
        if _foreign([each]):
            break
    return [], _foreign(line)


def _from_fields(line: list[Definition]) -> Function:
    """The constructor that a dataclass gets."""
    classes = [each.value for each in reversed(line) if isinstance(each.value, Class)]
    fields = {name: has_default for value in classes for name, has_default in value.fields.items()}
    required = frozenset(name for name, has_default in fields.items() if not has_default)
    start = line[0].line or 1
    return Function(("self", *fields), frozenset(fields), required, False, False, range(start, start), start)


def _before_def(lines: tuple[str, ...]) -> tuple[str, ...]:
    end = next((at for at, line in enumerate(lines) if line.lstrip().startswith(("def ", "async def "))), 0)
    return lines[:end]


def _foreign(line: list[Definition]) -> tuple[Definition, ...]:
    """The bases whose members cannot be seen."""
    return tuple(each for each in line if not isinstance(each.value, Class) and each.name not in _INERT | _WITH_FIELDS)


def _is_decorated(value: Class) -> bool:
    return any(dotted.rpartition(".")[2] not in _INERT for dotted in value.decorators)


def _file(scope: Scope, definition: Definition) -> str:
    return scope.file_of(definition.module) or ""
