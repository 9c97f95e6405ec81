"""Probes for names that the source spells as strings: flags, commands, choices and models."""

import re
from abc import abstractmethod
from collections.abc import Iterable

from index.code.trees import Tree
from index.names.mentions import Mentions, Table
from index.names.outline import Import, Outline
from index.names.probes.base import NO_OWNER, Probe, Sighting
from index.names.reading import Name
from index.names.scope import Scope, Unreadable, letters, module_of

_MOST_FILES = 60


class ValueProbe(Probe):
    """Tries the files that had the name in other versions before it searches the package."""

    def __init__(self, name: Name) -> None:
        super().__init__(name)
        self._homes = list(name.files)

    @abstractmethod
    def _find(self, scope: Scope, file: str) -> Sighting | None: ...

    def _spellings(self) -> list[str]:
        return [self.word]

    def _missing(self, scope: Scope) -> Sighting:
        return Sighting("absent")

    def is_nowhere_in(self, tree: Tree) -> bool:
        return all(tree.containing(spelling) == [] for spelling in self._spellings())

    def _look(self, scope: Scope) -> Sighting:
        homes = list(filter(scope.tree.path_of, self._homes))
        if found := self._first(scope, homes):
            return found
        searches = [scope.tree.containing(spelling) for spelling in self._spellings()]
        if None in searches and not homes:
            raise Unreadable(self.word)
        if None in searches:  # Only the likely files were read, and the list of all the others.
            file = next((each for each in scope.tree.modules() if f"/{self.word}/" in each), None)
            return Sighting("conditional", file) if file else Sighting("unseen", homes[0])
        files = sorted({file for search in searches for file in search or ()})
        if len(files) > _MOST_FILES:
            raise Unreadable(self.word)
        return self._first(scope, files) or self._missing(scope)

    def _first(self, scope: Scope, files: Iterable[str]) -> Sighting | None:
        best = None
        for file in files:
            text = "\n".join(scope.source(file).lines)
            if any(spelling in text for spelling in self._spellings()) and (found := self._find(scope, file)):
                self._homes += [] if file in self._homes else [file]
                if found.state == "present" or not self.name.listed:
                    return found
                best = best or found
        return best


class FlagProbe(ValueProbe):
    """For a flag or a subcommand."""

    def __init__(self, name: Name) -> None:
        super().__init__(name)
        self.word = name.subject.removeprefix("--").removeprefix("no-")
        self._is_negated = name.subject.startswith("--no-")
        self._has_listed_parsers = False

    def neighbours(self, tree: Tree) -> set[str]:
        scope = Scope(tree)
        return {flag for file in _parser_files(scope) for flag in self._declared(scope.mentions(file))}

    def _spellings(self) -> list[str]:
        if self.name.kind == "command":
            return _quoted(self.word)
        return [
            f"--{self.word}",
            f" {self.word.replace('-', '_')}:",
            *([self.name.subject] if self._is_negated else []),
        ]

    def is_nowhere_in(self, tree: Tree) -> bool:
        """Parsers are also built from a function's or a dataclass's names, unless a flag has that very spelling."""
        others = self.neighbours(tree)
        is_misspelt = any(letters(other) == letters(self.word) for other in others)
        return bool(others) and (is_misspelt or tree.containing(self.word.replace("-", "_")) == [])

    def _look(self, scope: Scope) -> Sighting:
        program = self.name.program or ""
        if program.endswith(".py") and program != "__main__.py" and not self._entries(scope):
            return NO_OWNER
        return super()._look(scope)

    def _missing(self, scope: Scope) -> Sighting:
        if not self._has_listed_parsers:
            self.consulted.update(_parser_files(scope))
            self._has_listed_parsers = True
        return Sighting("absent")

    def _find(self, scope: Scope, file: str) -> Sighting | None:
        mentions = scope.mentions(file)
        line = self._declared(mentions).get(self.name.subject)
        entries = self._entries(scope)
        if line is None or (entries and not any(_reaches(scope, entry, file) for entry in entries)):
            return None
        # With several parsers, the flag may belong to another command than the one that refused it.
        others = [] if entries == [file] else scope.tree.containing("ArgumentParser(")
        is_sure = mentions.parsers == 1 and others in ([], [file]) and self.name.program is not None
        return Sighting("present" if is_sure else "conditional", file, line)

    def _declared(self, mentions: Mentions) -> dict[str, int]:
        if self.name.kind == "command":
            return mentions.commands
        fields = {flag.replace("_", "-"): line for flag, line in mentions.field_flags.items()}
        return fields | mentions.field_flags | mentions.flags

    def _entries(self, scope: Scope) -> list[str]:
        """The modules that print the program's name, where that is a file's."""
        program = self.name.program
        return [file for file in scope.tree.modules() if file.endswith(f"/{program}") and program != "__main__.py"]


class ChoiceProbe(ValueProbe):
    """The owner is the table that holds the values which the error offers instead."""

    _tables: tuple[str, ...] = ()
    """The file in which that table was last found."""

    def _spellings(self) -> list[str]:
        return _quoted(self.word)

    def neighbours(self, tree: Tree) -> set[str]:
        return set(self.name.listed)

    def _find(self, scope: Scope, file: str) -> Sighting | None:
        mentions = scope.mentions(file)
        tables = [table for table in mentions.tables if self.word in table.values and self._is_owner(table)]
        if not tables:
            return None
        is_sure = any(self.name.owner in table.flags for table in tables)
        return Sighting("present" if is_sure else "conditional", file, mentions.strings.get(self.word))

    def _missing(self, scope: Scope) -> Sighting:
        if self._has_table(scope, filter(scope.tree.path_of, self._tables)):
            return Sighting("absent")
        sibling = max(sorted(self.name.listed), key=len, default="")
        files = [file for spelling in _quoted(sibling) for file in scope.containing(spelling)]
        return Sighting("absent") if self._has_table(scope, files[:_MOST_FILES]) else NO_OWNER

    def _has_table(self, scope: Scope, files: Iterable[str]) -> bool:
        file = next((file for file in files if any(map(self._is_owner, scope.mentions(file).tables))), None)
        self._tables = (file,) if file else self._tables
        return file is not None

    def _is_owner(self, table: Table) -> bool:
        if table.flags and self.name.owner:
            return self.name.owner in table.flags
        return _shares(table, self.name.listed, 0.7)


class ModelProbe(ValueProbe):
    """Projects register models in many ways, so any string or class of exactly that name counts."""

    def __init__(self, name: Name) -> None:
        super().__init__(name)
        exact = "|".join(map(re.escape, _dashes(name.subject)))
        suffix = r"(?:For[A-Z]\w+|Model)" if name.kind == "model-family" else ""
        self._pattern = re.compile(rf"(?:[\w.]*\.(?=[A-Z]))?(?:{exact}){suffix}")

    def _spellings(self) -> list[str]:
        if self.name.kind != "model-type":
            return [self.word]
        return [spelling for word in _dashes(self.word) for spelling in _quoted(word)]

    def _find(self, scope: Scope, file: str) -> Sighting | None:
        mentions = scope.mentions(file)
        line = next((line for text, line in mentions.strings.items() if self._pattern.fullmatch(text)), None)
        if line is None:
            names = (scope.outline(module_of(file)) or Outline()).names
            defined = (each for name in filter(self._pattern.fullmatch, names) for each in names[name])
            line = next((each.line for each in defined if not isinstance(each.value, Import)), None)
        if line is None:
            return None
        # The error prints the table that it consulted. This file has the same one, perhaps in pieces, with the name.
        is_tabled = any(self.word in table.values for table in mentions.tables)
        registry = Table(frozenset(value for table in mentions.tables for value in table.values))
        is_sure = is_tabled and self.word not in self.name.listed and _shares(registry, self.name.listed, 0.5)
        return Sighting("present" if is_sure else "conditional", file, line)


def _shares(table: Table, listed: frozenset[str], share: float) -> bool:
    return bool(listed) and len(table.values & listed) >= share * len(listed)


def _quoted(word: str) -> list[str]:
    return [f'"{word}"', f"'{word}'"]


def _dashes(word: str) -> list[str]:
    return list(dict.fromkeys([word, word.replace("_", "-"), word.replace("-", "_")]))


def _parser_files(scope: Scope) -> list[str]:
    return (scope.tree.containing("add_argument(") or scope.tree.containing(".option(") or [])[: 2 * _MOST_FILES]


def _reaches(scope: Scope, entry: str, file: str) -> bool:
    """Whether a program's module is that file, or imports something that the file defines."""
    module = module_of(entry)
    wanted = set((scope.outline(module_of(file)) or Outline()).names) | {module_of(file).rpartition(".")[2]}
    text = "\n".join(scope.source(entry).lines)
    if entry == file or module_of(file) in text:
        return True
    imported = wanted & set((scope.outline(module) or Outline()).names)
    return any(each.module == module_of(file) for name in imported for each in scope.resolve(module, name))
