"""The probe for a name that one table decides. Other versions' tables are known by the names that they share."""

import re
from collections.abc import Callable, Sequence
from itertools import chain

from index.code.trees import Tree
from index.names.probe import NO_OWNER, UNKNOWN, NameSighting, Probe, UnreadableSource, is_unspelt
from index.names.reading import Name
from index.names.spelling import letters, quoted
from index.names.tables.deciders import DecidingTables
from index.names.tables.entries import NameTable, tables_around
from index.syntax import SourceFile, read_syntax

_SAME_TABLE = 0.5
_MOST_FILES = 40
_VALUES_SEARCHED = 3
_LINES_AROUND = 3


class TableProbe(Probe):
    def __init__(
        self, name: Name, build: Tree, decide: Callable[[Tree], DecidingTables], within: Callable[[str], bool]
    ) -> None:
        """`decide` finds the deciding tables of a version. It is costly, so most versions are only compared."""
        super().__init__(name)
        self._decide, self._finder = decide, _TableFinder(within)
        self._decision = decide(build)
        self.tables = self._decision.tables
        self.word = name.subject.lower() if self._decision.ignores_case else name.subject
        self._homes = {table.path for table in self.tables}
        # A table that has the name while the build refuses it decides nothing, whatever becomes of the real one.
        deciding = {table.identity for table in self.tables}
        self._decoys = {table.identity for table in self._finder.holding(build, self.word)} - deciding

    def look(self, tree: Tree) -> NameSighting:
        try:
            holding = [table for table in self._finder.holding(tree, self.word) if self._decides(tree, table)]
            if holding:
                self._homes.add(holding[0].path)
                return NameSighting("conditional" if self.word in holding[0].optional else "present", holding[0].path)
            home = self._home(tree)
        except UnreadableSource:
            return UNKNOWN
        return NameSighting("absent", home) if home else NO_OWNER

    def may_be_in(self, tree: Tree) -> bool:
        return True

    def gaps(self, tree: Tree) -> set[str]:
        """The calls that this version makes on the way to its table, and the build does not."""
        decision = self._decide(tree)
        return decision.calls - self._decision.calls if decision.tables else {"another way of deciding"}

    def may_have_hidden(self, before: Tree, after: Tree) -> bool:
        """The table was read in both versions, and following the refusal in them too would cost most of the time."""
        return False

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        spellings = {self.name.subject, self.word.lower(), self.word.upper(), self.word.replace("-", "_")}
        return all(is_unspelt(spelling, tree, build) for spelling in spellings)

    def neighbours(self, tree: Tree) -> set[str]:
        return {value for table in self._decide(tree).tables for value in table.values}

    def _decides(self, tree: Tree, table: NameTable) -> bool:
        """Whether a table is the build's deciding one, or is like it and has taken its place."""
        for known in self.tables:
            shared = len(table.values & known.values)
            if table.identity == known.identity and shared >= _SAME_TABLE * min(len(table.values), len(known.values)):
                return True
            if table.identity not in self._decoys and shared >= _SAME_TABLE * len(known.values):
                others = (each for value in _sample(known.values) for each in self._finder.holding(tree, value))
                return not any(each.identity == known.identity for each in others)
        return False

    def _home(self, tree: Tree) -> str | None:
        """A file that has the table. Its text is enough to tell."""
        homes = sorted(filter(tree.key, self._homes))
        if not all(map(tree.read, homes)):
            raise UnreadableSource(self.word)
        for table in self.tables:
            found = (path for value in _sample(table.values) for path in self._finder.spelling(tree, value))
            if home := next((path for path in chain(homes, found) if _is_spelt(table, tree, path)), None):
                self._homes.add(home)
                return home
        return None


class _TableFinder:
    """Finds the tables that have a word. A file is parsed again only where the lines around the word differ."""

    def __init__(self, within: Callable[[str], bool]) -> None:
        self._within = within
        self._parsed: dict[tuple[str, ...], list[NameTable]] = {}

    def holding(self, tree: Tree, word: str) -> list[NameTable]:
        found = []
        for path, (source, numbers) in self.spelling(tree, word).items():
            around = (line for at in numbers for line in source.lines[max(at - _LINES_AROUND, 0) : at + _LINES_AROUND])
            key = path, word, *around
            if key not in self._parsed:
                syntax = read_syntax(source, path)
                if syntax is None:
                    raise UnreadableSource(path)
                self._parsed[key] = [table for table in tables_around(path, syntax, numbers) if word in table.values]
            found += self._parsed[key]
        return found

    def spelling(self, tree: Tree, word: str) -> dict[str, tuple[SourceFile, list[int]]]:
        """The files that have the word as a string or as the variant of an enum, with those lines."""
        paths = {path for spelling in quoted(word) for path in tree.search(spelling, self._within).paths}
        paths |= {*tree.search(word[:3].capitalize(), lambda path: path.endswith(".rs") and self._within(path)).paths}
        sources = {path: source for path in sorted(paths) if (source := tree.read(path))}
        found = {
            path: (each, lines) for path, each in sources.items() if (lines := _lines_naming(each.lines, word, path))
        }
        if len(found) > _MOST_FILES:
            raise UnreadableSource(word)
        return found


def listed_in(tree: Tree, listed: frozenset[str], within: Callable[[str], bool]) -> DecidingTables:
    """The table that has the values which an error offers, where a library printed that error."""
    finder = _TableFinder(within)
    tables = {table for value in _sample(listed) for table in finder.holding(tree, value) if listed <= table.values}
    enums = [table for table in tables if table.role.kind == "enum"] or tables
    return DecidingTables(sorted(enums, key=lambda table: (len(table.values), table.path))[:1])


def _sample(values: frozenset[str]) -> list[str]:
    return sorted(values, key=lambda value: (-len(value), value))[:_VALUES_SEARCHED]


def _is_spelt(table: NameTable, tree: Tree, path: str) -> bool:
    source = tree.read(path)
    text = "\n".join(source.lines) if source else ""
    if table.role.kind == "enum":
        return f"enum {table.holder}" in text
    count = sum(any(spelling in text for spelling in quoted(value)) for value in table.values)
    return count >= _SAME_TABLE * len(table.values) or (count > 1 and table.holder in text)


def _lines_naming(lines: Sequence[str], word: str, path: str) -> list[int]:
    """The lines with the word as a string, or as the variant of an enum in Rust."""
    double, single = quoted(word)
    found = [at for at, line in enumerate(lines, 1) if double in line or single in line]
    if path.endswith(".rs"):
        start, variant = word[:3].capitalize(), re.compile(r"(?:^|[{,])\s*([A-Z]\w*)\s*(?=[,({=}]|$)")
        near = ((at, line) for at, line in enumerate(lines, 1) if start in line and "=>" not in line)
        found += [at for at, line in near if letters(word) in map(letters, variant.findall(line))]
    return found
