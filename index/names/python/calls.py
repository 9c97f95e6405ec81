"""Probes for the arguments of a function or a constructor."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product, zip_longest

from index.code.trees import Tree
from index.names.probe import NO_OWNER, UNKNOWN, NameSighting, UnreadableSource, agreed
from index.names.python.members import WITH_FIELDS, MemberOwner, MemberProbe, files_of, foreign, wrappers
from index.names.python.outline import Class, Function, Outline
from index.names.python.scope import Definition, PackageScope, module_of
from index.names.reading import Name
from index.names.spelling import letters, quoted, whole_word

_ATTRS = ("define", "frozen", "s", "attrs")
_VALIDATING_BASES = ("BaseModel", "BaseSettings")


class CallProbe(MemberProbe):
    """Has the name where the failing call would fit the signature."""

    def may_be_in(self, tree: Tree) -> bool:
        return self.name.kind in ("keyword", "request-field") and super().may_be_in(tree)

    def may_supply(self, tree: Tree) -> bool:
        """Whether the keyword may be an alias of one of the fields that the constructor is made from."""
        scope = PackageScope(tree)
        if any(function.lines for _, function in self._called(scope)):
            return False
        text = "\n".join(line for each in self._ancestry(scope) for line in scope.text(each))
        return any(spelling in text for spelling in quoted(self.word))

    def gaps(self, tree: Tree) -> set[str]:
        scope = PackageScope(tree)
        line, called = self._ancestry(scope), self._called(scope)
        found = {name for _, function in called for name in wrappers(function)}
        found |= {name for each in line for name in wrappers(each.value)} - _field_makers(line)
        if not all(function.lines for _, function in called):
            found |= {each.name for each in foreign(line)}
            text = "\n".join(each for file in files_of(scope, line) for each in scope.source(file).lines)
            is_lenient = any(each.name in _VALIDATING_BASES for each in line) and "forbid" not in text
            found |= {"extra fields"} if is_lenient or "alias_generator" in text else set()
        for owner in self._owners_in(scope):  # As in `load = retry(load)`.
            bound = (scope.outline(owner.definition.module) or Outline()).names[owner.definition.name]
            found |= {"rebound" for each in bound if each.value is None}
        return found

    def may_have_hidden(self, before: Tree, after: Tree) -> bool:
        """Whether a decorator that could not be read may have taken the keyword before."""
        return self.look(before).state == "unseen" and super().may_have_hidden(before, after)

    def neighbours(self, tree: Tree) -> set[str]:
        return {word for _, function in self._called(PackageScope(tree)) for word in function.keywords} - {
            "self",
            "cls",
        }

    def definition(self, tree: Tree, word: str) -> Sequence[str]:
        scope, spelt = PackageScope(tree), whole_word(word)
        bodies = [home._replace(lines=function.lines or home.lines) for home, function in self._called(scope)]
        return [line for body in bodies for line in scope.text(body) if spelt.search(line)]

    def in_its_place(self, before: Tree, after: Tree) -> set[str]:
        """The only change to the required parameters. Callers that pass them by position still work."""
        pairs = product(self._called(PackageScope(before)), self._called(PackageScope(after)))
        required = [[[each for each in one.positional if each in one.required] for _, one in pair] for pair in pairs]
        changes = [{pair for pair in zip_longest(old, new) if pair[0] != pair[1]} for old, new in required]
        return {new for each in changes if len(each) == 1 for old, new in each if old == self.word and new}

    def _called(self, scope: PackageScope) -> list[tuple[Definition, Function]]:
        return [each for owner in self._owners_in(scope) for each in _signatures(scope, owner)[0]]

    def _look_in(self, scope: PackageScope, owner: MemberOwner) -> NameSighting:
        signatures, is_open = _signatures(scope, owner)
        if not signatures:
            return UNKNOWN if is_open else NO_OWNER
        sightings = [self._fit(scope, home, function) for home, function in signatures]
        best = next((sighting for sighting in sightings if sighting.has), None)
        return best or (NameSighting("unseen", sightings[0].file) if is_open else agreed(sightings))

    def _fit(self, scope: PackageScope, home: Definition, function: Function) -> NameSighting:
        file = scope.file_of(home.module)
        if self.name.kind == "argument-count":
            fits = function.takes_any_count or len(function.positional) >= self.name.given
        elif self.name.kind == "required-argument":
            fits = self.word not in function.required
        elif not (fits := self.word in function.keywords):
            if self._is_taken_by_name(scope, home, function):
                return NameSighting("conditional", file)
            if function.takes_any_keyword:
                return UNKNOWN
        return NameSighting("present" if fits else "absent", file)

    def _is_taken_by_name(self, scope: PackageScope, home: Definition, function: Function) -> bool:
        """Whether `kwargs.pop("old")`, a decorator's argument or a decorator's own wrapper takes the keyword."""
        lines = scope.text(home._replace(lines=function.lines))
        decorators = [each for name in wrappers(function) for each in scope.resolve(home.module, name)]
        text = "\n".join(lines if function.takes_any_keyword else _before_def(lines))
        wrapping = "\n".join(line for each in decorators for line in scope.text(each))
        in_wrapper = re.compile(rf"^[ \t]+(?:async )?def \w+\([^)]*\*[^)]*\b{self.word}\b|pop\(\W{self.word}\W", re.M)
        return any(spelling in text for spelling in quoted(self.word)) or bool(in_wrapper.search(wrapping))


class RequestFieldProbe(CallProbe):
    """A server refused a field of a request, and only the report's words tell which kind of request it was."""

    def __init__(self, name: Name, newest: Tree) -> None:
        scope, said = PackageScope(newest), letters(name.context)
        try:
            outlines = [scope.outline(module_of(file)) or Outline() for file in scope.containing(name.subject)]
        except UnreadableSource:
            outlines = []
        requests = [each for outline in outlines for each in outline.names if each.endswith("Request")]
        named = [each for each in requests if (stem := letters(each.removesuffix("Request"))) and stem in said]
        super().__init__(replace(name, owner=max(named, key=len, default="")))

    def _look(self, scope: PackageScope) -> NameSighting:
        return super()._look(scope) if self.name.owner else NO_OWNER


def _signatures(scope: PackageScope, owner: MemberOwner) -> tuple[list[tuple[Definition, Function]], bool]:
    """What a call runs, overloads included, and whether foreign bases may add to it or replace it."""
    definition = owner.definition
    if isinstance(definition.value, Function):
        return [] if owner.method else [(definition, definition.value)], False
    line = scope.ancestry(definition)
    method = owner.method or "__init__"
    for position, each in enumerate(line):
        value = each.value if isinstance(each.value, Class) else Class([], [])
        if functions := [bound.value for bound in value.members.get(method, ()) if isinstance(bound.value, Function)]:
            return [(each, function) for function in functions], False
        if method in ("__init__", "__new__") and (makers := _field_makers([each])):
            start = position if makers & set(value.decorators) else 0
            return [(line[start], _from_fields(line[start:]))], bool(foreign(line))
        if foreign([each]):
            break
    return [], bool(foreign(line))


def _field_makers(line: list[Definition]) -> set[str]:
    """The decorators and bases that make a constructor from the annotated fields."""
    used = (name for each in line if isinstance(each.value, Class) for name in each.value.decorators + each.value.bases)
    return {name for name in used if name.rpartition(".")[2] in WITH_FIELDS}


def _from_fields(line: list[Definition]) -> Function:
    """The constructor that a dataclass gets. It has no lines. attrs takes a private field by its public name."""
    classes = [each.value for each in reversed(line) if isinstance(each.value, Class)]
    hidden = "_" if any(name.rpartition(".")[2] in _ATTRS for name in _field_makers(line)) else ""
    fields = {name.lstrip(hidden): has_default for value in classes for name, has_default in value.fields.items()}
    required = frozenset(name for name, has_default in fields.items() if not has_default)
    return Function(("self", *fields), frozenset(fields), required, False, False, range(0))


def _before_def(lines: tuple[str, ...]) -> tuple[str, ...]:
    end = next((at for at, line in enumerate(lines) if line.lstrip().startswith(("def ", "async def "))), 0)
    return lines[:end]
