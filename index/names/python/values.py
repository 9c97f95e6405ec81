"""Probes for names that the source spells as strings: flags, commands, choices and models."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from sys import stdlib_module_names

from index.code.trees import Tree
from index.names.probe import NO_OWNER, NameSighting, UnreadableSource, is_shipped, lines_with
from index.names.python.mentions import Mentions, Table
from index.names.python.outline import Import, Outline
from index.names.python.scope import Definition, PackageScope, PythonProbe, module_of
from index.names.reading import Name
from index.names.spelling import letters, quoted

_MOST_FILES = 60
_NO_TABLES = (".py", ".sh", ".ipynb")


class ValueProbe(PythonProbe):
    """Tries the files that had the name in other versions before it searches the package."""

    def __init__(self, name: Name) -> None:
        super().__init__(name)
        self._homes = list(name.files)

    @abstractmethod
    def _find(self, scope: PackageScope, file: str) -> NameSighting | None: ...

    def _spellings(self) -> list[str]:
        return [self.word]

    def _missing(self, scope: PackageScope) -> NameSighting:
        return NameSighting("absent")

    def may_supply(self, tree: Tree) -> bool:
        """A file in another language has the string, or a file with the table puts together one like it."""
        scope = PackageScope(tree)
        patterns = {each for file in self._table_files(scope) for each in scope.mentions(file).patterns}
        if any(letters(pattern) and fnmatchcase(self.name.subject, pattern) for pattern in patterns):
            return True
        others = lines_with(tree, self.name.subject, lambda path: is_shipped(path) and not path.endswith(_NO_TABLES))
        spelt = re.compile(rf"""(?:['"]|^[- ]*){re.escape(self.name.subject)}(?:['":]|$)""")
        return any(spelt.search(line) for _, line in others)

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        """In any spelling, since programs fold the case of a value and make names from those of files."""
        spellings = {spelt for each in _dashes(self.word) for spelt in (each, each.lower(), each.upper())}
        is_a_file = any(
            letters(self.word) == letters(path.rpartition("/")[2].partition(".")[0]) for path in tree.modules()
        )
        return not is_a_file and all(self._is_unspelt(spelling, tree) for spelling in spellings)

    def _table_files(self, scope: PackageScope) -> list[str]:
        sibling = max(sorted(self.name.listed), key=len, default="")
        found = (
            [file for spelling in quoted(sibling) for file in scope.tree.containing(spelling) or ()] if sibling else []
        )
        return [*filter(scope.tree.path_of, self._homes), *found[:_MOST_FILES]]

    def _look(self, scope: PackageScope) -> NameSighting:
        homes = list(filter(scope.tree.path_of, self._homes))
        if found := self._first(scope, homes):
            return found
        searches = [scope.tree.containing(spelling) for spelling in self._spellings()]
        if None in searches and not homes:
            raise UnreadableSource(self.word)
        if None in searches:  # Only the likely files were read, and the list of all the others.
            file = next((each for each in scope.tree.modules() if f"/{self.word}/" in each), None)
            return NameSighting("conditional", file) if file else NameSighting("unseen", homes[0])
        files = sorted({file for search in searches for file in search or ()})
        if len(files) > _MOST_FILES:
            raise UnreadableSource(self.word)
        return self._first(scope, files) or self._missing(scope)

    def _first(self, scope: PackageScope, files: Iterable[str]) -> NameSighting | None:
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
        scope = PackageScope(tree)
        entries = self._entries(scope)
        files = [
            file for file in _parser_files(scope) if not entries or any(_reaches(scope, each, file) for each in entries)
        ]
        return {flag for file in files for flag in self._declared(scope.mentions(file))}

    def _spellings(self) -> list[str]:
        if self.name.kind == "command":
            return quoted(self.word)
        return [
            f"--{self.word}",
            f" {self.word.replace('-', '_')}:",
            *([self.name.subject] if self._is_negated else []),
        ]

    def definition(self, tree: Tree, word: str) -> Sequence[str]:
        scope = PackageScope(tree)
        declared = ((file, self._declared(scope.mentions(file)).get(word)) for file in _parser_files(scope))
        return next(
            (scope.text(Definition(module_of(file), word, None, lines)) for file, lines in declared if lines), ()
        )

    def in_its_place(self, before: Tree, after: Tree) -> set[str]:
        """Its other spellings."""
        scope = PackageScope(before)
        declared = [self._declared(scope.mentions(file)) for file in _parser_files(scope)]
        aliases = {flag for each in declared for flag, lines in each.items() if lines == each.get(self.name.subject)}
        return {flag for flag in aliases if flag.startswith("--no-") == self._is_negated}

    def may_supply(self, tree: Tree) -> bool:
        """A parser computes a name like it, or makes its flags from names that the package has."""
        scope = PackageScope(tree)
        computed = self._computed(scope)
        field = re.compile(rf"""(?:^\s*|[(,] ?|def |['"]){self.word.replace("-", "_")}\s*[:=('"]""")
        own = lines_with(tree, self.word.replace("-", "_"), lambda path: tree.layout.module_of(path) is not None)
        is_field = computed and any(field.search(line) for _, line in own) and not self._is_misspelt(tree)
        return bool(is_field) or any(map(letters, computed)) or super().may_supply(tree)

    def gaps(self, tree: Tree) -> set[str]:
        """Computed names, conditions, and other packages' functions that are handed the parser."""
        scope = PackageScope(tree)
        found = self._computed(scope)
        for file in _parser_files(scope):
            mentions = scope.mentions(file)
            found |= mentions.guarded & {self.name.subject}
            users = [each for user in mentions.parser_users for each in scope.resolve(module_of(file), user)]
            found |= {each.name for each in users if each.is_foreign and each.module not in stdlib_module_names}
        return found

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        """Parsers are also built from a function's or a dataclass's names, unless a flag has that very spelling."""
        if self._is_misspelt(tree):
            return self._is_unspelt(self.name.subject, tree)
        return bool(self.neighbours(tree)) and super().is_nowhere_in(tree, build)

    def _is_misspelt(self, tree: Tree) -> bool:
        return letters(self.word) in map(letters, self.neighbours(tree))

    def _computed(self, scope: PackageScope) -> set[str]:
        patterns = {pattern for file in _parser_files(scope) for pattern in scope.mentions(file).computed}
        return {pattern for pattern in patterns if fnmatchcase(self.name.subject, pattern)}

    def _table_files(self, scope: PackageScope) -> list[str]:
        return []

    def _look(self, scope: PackageScope) -> NameSighting:
        program = self.name.program or ""
        if program.endswith(".py") and program != "__main__.py" and not self._entries(scope):
            return NO_OWNER
        return super()._look(scope)

    def _missing(self, scope: PackageScope) -> NameSighting:
        if not self._has_listed_parsers:
            self.consulted.update(_parser_files(scope))
            self._has_listed_parsers = True
        return NameSighting("absent")

    def _find(self, scope: PackageScope, file: str) -> NameSighting | None:
        mentions = scope.mentions(file)
        is_declared = self.name.subject in self._declared(mentions)
        entries = self._entries(scope)
        if not is_declared or (entries and not any(_reaches(scope, entry, file) for entry in entries)):
            return None
        # With several parsers, the flag may belong to another command than the one that refused it.
        others = [] if entries == [file] else scope.tree.containing("ArgumentParser(")
        is_sure = mentions.parsers == 1 and others in ([], [file]) and self.name.program is not None
        return NameSighting("present" if is_sure else "conditional", file, self.name.subject in mentions.switched)

    def _declared(self, mentions: Mentions) -> dict[str, range]:
        return mentions.commands if self.name.kind == "command" else mentions.flags

    def _entries(self, scope: PackageScope) -> list[str]:
        """The modules that print the program's name, where that is a file's."""
        program = self.name.program
        return [file for file in scope.tree.modules() if file.endswith(f"/{program}") and program != "__main__.py"]


class ChoiceProbe(ValueProbe):
    """The owner is the table that holds the values which the error offers instead."""

    _tables: tuple[str, ...] = ()
    """The file in which that table was last found."""

    def _spellings(self) -> list[str]:
        return quoted(self.word)

    def neighbours(self, tree: Tree) -> set[str]:
        return set(self.name.listed)

    def gaps(self, tree: Tree) -> set[str]:
        scope = PackageScope(tree)
        found = [scope.mentions(file) for file in self._table_files(scope)]
        gaps = {"computed" for each in found for table in each.tables if self._is_owner(table) and not table.is_whole}
        if flag := self.name.owner:
            parsers = [scope.mentions(file) for file in scope.tree.containing(flag) or ()]
            gaps |= {flag for each in parsers if flag in each.flags and flag not in each.fixed_choices}
        return gaps

    def _find(self, scope: PackageScope, file: str) -> NameSighting | None:
        mentions = scope.mentions(file)
        tables = [table for table in mentions.tables if self.word in table.values and self._is_owner(table)]
        if not tables:
            return None
        is_sure = any(self.name.owner in table.flags for table in tables)
        return NameSighting("present" if is_sure else "conditional", file)

    def _missing(self, scope: PackageScope) -> NameSighting:
        if self._has_table(scope, filter(scope.tree.path_of, self._tables)):
            return NameSighting("absent")
        sibling = max(sorted(self.name.listed), key=len, default="")
        files = [file for spelling in quoted(sibling) for file in scope.containing(spelling)]
        return NameSighting("absent") if self._has_table(scope, files[:_MOST_FILES]) else NO_OWNER

    def _has_table(self, scope: PackageScope, files: Iterable[str]) -> bool:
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

    def gaps(self, tree: Tree) -> set[str]:
        """A registry may skip a model whose module fails to import."""
        return {"imports"} if self.look(tree).has else set()

    def _spellings(self) -> list[str]:
        if self.name.kind != "model-type":
            return [self.word]
        return [spelling for word in _dashes(self.word) for spelling in quoted(word)]

    def _find(self, scope: PackageScope, file: str) -> NameSighting | None:
        mentions = scope.mentions(file)
        if not any(map(self._pattern.fullmatch, mentions.strings)):
            names = (scope.outline(module_of(file)) or Outline()).names
            defined = (each for name in filter(self._pattern.fullmatch, names) for each in names[name])
            if all(isinstance(each.value, Import) for each in defined):
                return None
        # The error prints the table that it consulted. This file has the same one, perhaps in pieces, with the name.
        is_tabled = any(self.word in table.values for table in mentions.tables)
        registry = Table(frozenset(value for table in mentions.tables for value in table.values))
        is_sure = is_tabled and self.word not in self.name.listed and _shares(registry, self.name.listed, 0.5)
        return NameSighting("present" if is_sure else "conditional", file)


def _shares(table: Table, listed: frozenset[str], share: float) -> bool:
    return bool(listed) and len(table.values & listed) >= share * len(listed)


def _dashes(word: str) -> list[str]:
    return list(dict.fromkeys([word, word.replace("_", "-"), word.replace("-", "_")]))


def _parser_files(scope: PackageScope) -> list[str]:
    calls = ("add_argument(", "add_parser(", "ArgumentParser(", ".option(", ".command(")
    files = sorted({file for call in calls for file in scope.tree.containing(call) or ()})
    if len(files) > 3 * _MOST_FILES:
        raise UnreadableSource("parsers")
    return files


def _reaches(scope: PackageScope, entry: str, file: str) -> bool:
    """Whether a program's module is that file, or imports something that the file defines."""
    module = module_of(entry)
    wanted = set((scope.outline(module_of(file)) or Outline()).names) | {module_of(file).rpartition(".")[2]}
    text = "\n".join(scope.source(entry).lines)
    if entry == file or module_of(file) in text:
        return True
    imported = wanted & set((scope.outline(module) or Outline()).names)
    return any(each.module == module_of(file) for name in imported for each in scope.resolve(module, name))
