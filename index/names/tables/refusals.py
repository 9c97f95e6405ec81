"""Finds the statement that refused a name, takes the name from its placeholder, and picks the probe for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from index.code.printed import Printer, statements_printing
from index.code.trees import Tree
from index.names.probe import UNKNOWN, NameSighting, Probe, UnreadableSource
from index.names.reading import Name
from index.names.tables.deciders import DecidingTables, decision_behind
from index.names.tables.declared import DeclaredProbe, NativeFlagProbe
from index.names.tables.entries import NAME
from index.names.tables.programs import folder_of, is_native, is_python
from index.names.tables.tabled import TableProbe, listed_in
from index.syntax import Placeholder

_MOST_NAMES = 3
_MOST_PRINTERS = 6
_AROUND_A_NAME = "'\"`[]()<>,.;: "


def printers_of(message: str, tree: Tree) -> list[Printer]:
    """The statements that can have printed the innermost part of a message."""
    found = statements_printing(message, tree, lambda path: is_native(path) or is_python(path))
    return [printer for printer in found if not printer.is_wrapper]


def probes_behind(refusal: Name, printers: Sequence[Printer], tree: Tree) -> Iterator[Probe]:
    """A probe for each name that stood in a placeholder. `refusal` has the message, and the program that was run."""
    words = dict.fromkeys(word for printer in printers for _, word in _names_in(printer))
    for word in list(words)[:_MOST_NAMES]:
        printer = next(each for each in printers if word in dict(_names_in(each)).values())
        within = is_native if is_native(printer.path) else is_python
        if word.startswith("-"):
            folder = folder_of(tree, refusal.program) if refusal.program else ""
            if within is is_native and folder is not None:
                fixed = max(printer.match.fixed.split(": "), key=len).strip(_AROUND_A_NAME)
                yield NativeFlagProbe(replace(refusal, kind="flag", subject=word.partition("=")[0]), folder, fixed)
            continue
        name = replace(refusal, kind="value", subject=word)
        decide = lru_cache(partial(_decide, name, within, {tree: printers}))
        try:
            yield TableProbe(name, tree, decide, within) if decide(tree).tables else DeclaredProbe(name, within)
        except UnreadableSource:
            continue


def library_probe(name: Name, tree: Tree) -> Probe | None:
    """For an error that a native program's library of options printed, and `errors.toml` read."""
    folder = folder_of(tree, name.program) if name.program else ""
    if folder is None:
        return None
    if name.kind != "choice":
        return NativeFlagProbe(name, folder, None) if name.kind == "flag" else DeclaredProbe(name, is_native)
    decide = lru_cache(lambda each: listed_in(each, name.listed, is_native))
    try:
        return TableProbe(name, tree, decide, is_native) if decide(tree).tables else None
    except UnreadableSource:
        return None


class PinnedProbe(Probe):
    """Asks another probe about the commit of an inner repository that each version pins."""

    def __init__(self, inner: Probe, pinned: Callable[[Tree], Tree | None]) -> None:
        super().__init__(inner.name)
        self._inner, self._pinned = inner, pinned

    def look(self, tree: Tree) -> NameSighting:
        inner = self._pinned(tree)
        return NameSighting(self._inner.look(inner).state) if inner else UNKNOWN

    def may_be_in(self, tree: Tree) -> bool:
        return True

    def may_supply(self, tree: Tree) -> bool:
        return self._inner.may_supply(self._tree(tree))

    def gaps(self, tree: Tree) -> set[str]:
        return self._inner.gaps(self._tree(tree))

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        is_outside = tree.search(self.word).paths
        return not is_outside and self._inner.is_nowhere_in(self._tree(tree), self._tree(build))

    def neighbours(self, tree: Tree) -> set[str]:
        return self._inner.neighbours(self._tree(tree))

    def _tree(self, outer: Tree) -> Tree:
        if inner := self._pinned(outer):
            return inner
        raise UnreadableSource(self.word)


def _names_in(printer: Printer) -> list[tuple[Placeholder, str]]:
    filled = ((hole, text.strip(_AROUND_A_NAME)) for hole, text in printer.match.values)
    return [
        (hole, text) for hole, text in filled if NAME.fullmatch(text.partition("=")[0]) and "__" not in hole.expression
    ]


def _decide(
    name: Name, within: Callable[[str], bool], known: dict[Tree, Sequence[Printer]], tree: Tree
) -> DecidingTables:
    """Where several statements print the message, any of their tables may be the one."""
    printers = known.get(tree) or printers_of(name.context, tree)
    holes = [(each, hole) for each in printers for hole, word in _names_in(each) if word == name.subject]
    found = [decision_behind(each, hole, tree, within) for each, hole in holes[:_MOST_PRINTERS] if within(each.path)]
    return DecidingTables(
        [table for each in found for table in each.tables], {call for each in found for call in each.calls}
    )
