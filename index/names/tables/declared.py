"""Probes for names that are declared one by one, anywhere in a program: flags, commands and what is registered."""

import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile
from posixpath import basename, dirname

from index.code.trees import Tree
from index.names.probe import UNKNOWN, NameSighting, Probe, is_unspelt
from index.names.reading import Name
from index.names.spelling import letters
from index.names.tables.programs import is_native, program_folders
from index.syntax import language_of
from index.threads.rule_files import read_rule_file

DECLARATIONS: dict[str, dict[str, str]] = read_rule_file(__package__, "declarations")
_COMMENT = re.compile(r"\s*(?://|/?\*|# )")
_COMPUTED_FLAG = re.compile(r'"(--[\w-]*)(?:"\)? *(?:\+|<<)|%[sd]|\{\w*\})([\w-]*)')
_FLAG = re.compile(r'"(--[a-z][\w-]*)"|\.[A-Z]\w*\((?:&[^,"]*, *)?"([a-z][\w-]+)", |^\s*(?:pub )?([a-z]\w+): ')
_SUBCOMMAND = re.compile(r"(\w+?)(?:Cmd|Command)\.Flags\(\)")
_LINES_OF_A_FLAG = 8
_LINES_BEFORE = 12
_LONGEST_LINE = 500


class DeclaredProbe(Probe):
    """Such a name may be compiled out, or belong to another command, so it is never certainly present."""

    def __init__(self, name: Name, within: Callable[[str], bool]) -> None:
        super().__init__(name)
        self.word = name.subject.lstrip("-")
        self._within = within

    def look(self, tree: Tree) -> NameSighting:
        files = self._files_with(tree, self.word)
        if file := next((each for each in files if self._declares(tree, each, self.word)), None):
            return NameSighting("conditional", file)
        return self._missing(tree, files)

    def may_be_in(self, tree: Tree) -> bool:
        return True

    def gaps(self, tree: Tree) -> set[str]:
        return {"registry"}

    def _missing(self, tree: Tree, files: list[str]) -> NameSighting:
        """Absent, unless the word is passed to a macro, which may register it."""
        in_macro = re.compile(rf"\b[A-Z][A-Z0-9_]+\((?:[^()]*,)?\s*\"?{re.escape(self.word)}\"?\s*[,)]")
        return UNKNOWN if any(in_macro.search(_code(tree, file)) for file in files) else NameSighting("absent")

    def _files_with(self, tree: Tree, word: str) -> list[str]:
        return sorted(
            {path for each in {word, word.replace("-", "_")} for path in tree.search(each, self._within).paths}
        )

    def _rules(self, path: str) -> Iterable[str]:
        return DECLARATIONS["command" if self.name.kind == "command" else "registered"].values()

    def _declares(self, tree: Tree, path: str, word: str) -> bool:
        text = _code(tree, path, word)
        return any(declaration(rule, word).search(text) for rule in self._rules(path))


class NativeFlagProbe(DeclaredProbe):
    """Looks in the program's own folder and in shared code, and not in other programs' folders."""

    def __init__(self, name: Name, folder: str | None, refusal: str | None) -> None:
        """`refusal` is the fixed text of the message, where the repository's own code printed it."""
        super().__init__(name, is_native)
        self._folder, self._refusal = basename(folder or ""), refusal
        self._homes: set[str] = set()

    def may_supply(self, tree: Tree) -> bool:
        return any(letters(pattern) for pattern in self.gaps(tree))

    def gaps(self, tree: Tree) -> set[str]:
        """The patterns by which the parser puts flags together, such as `--no-*`."""
        found = (each for file in self._parsers(tree) for each in _COMPUTED_FLAG.finditer(_code(tree, file)))
        patterns = {f"{each[1]}*{each[2]}" for each in found}
        return {pattern for pattern in patterns if fnmatchcase(self.name.subject, pattern)}

    def is_nowhere_in(self, tree: Tree, build: Tree) -> bool:
        """Only a parser in the repository can be read. A library may add flags of its own."""
        is_own_parser = self._refusal is not None and bool(tree.search(self._refusal, is_native).paths)
        word = self.word.removeprefix("no-")
        return is_own_parser and all(is_unspelt(each, tree, build) for each in {word, word.replace("-", "_")})

    def neighbours(self, tree: Tree) -> set[str]:
        found = set()
        for file in self._parsers(tree):
            lines = _code(tree, file).split("\n")
            words = {next(filter(None, each)).lstrip("-") for line in lines for each in _FLAG.findall(line)}
            found |= {f"--{word.replace('_', '-') if file.endswith('.rs') else word}" for word in words}
        return found

    def usable(self, tree: Tree, word: str) -> str | None:
        bare = word.removeprefix("--")
        is_declared = word != bare and any(self._declares(tree, file, bare) for file in self._files_with(tree, bare))
        return word if is_declared else None

    def definition(self, tree: Tree, word: str) -> Sequence[str]:
        spelt = re.compile(rf'"(?:--)?{re.escape(word.lstrip("-"))}"')
        for file in self._parsers(tree):
            lines = _code(tree, file).split("\n")
            if found := [at for at, line in enumerate(lines) if spelt.search(line)]:
                return _block(lines[found[0] : found[0] + _LINES_OF_A_FLAG])
        return ()

    def in_its_place(self, before: Tree, after: Tree) -> set[str]:
        """The other spellings that one test or one list gives it."""
        line = "".join(self.definition(before, self.word)[:1])
        return {
            each for each in re.findall(r'"(--[\w-]+)"', line) if ("--no-" in each) == ("--no-" in self.name.subject)
        }

    def look(self, tree: Tree) -> NameSighting:
        found = super().look(tree)
        self._homes.update(filter(None, [found.file]))
        return found

    def _missing(self, tree: Tree, files: list[str]) -> NameSighting:
        return NameSighting("absent")

    def _parsers(self, tree: Tree) -> list[str]:
        printing = tree.search(self._refusal, is_native).paths if self._refusal else []
        return self._of_program(tree, sorted({*printing, *filter(tree.key, self._homes)}))

    def _files_with(self, tree: Tree, word: str) -> list[str]:
        return self._of_program(
            tree, [path for path in super()._files_with(tree, word) if self._declares(tree, path, word)]
        )

    def _of_program(self, tree: Tree, paths: list[str]) -> list[str]:
        """The files of the program's parser: its own if it prints the refusal itself, or else the shared one."""

        def is_own(path: str) -> bool:
            return is_native(path) and bool(self._folder) and self._folder in path.split("/")[:-1]

        if not paths or (self._refusal and tree.search(self._refusal, is_own).paths):
            return list(filter(is_own, paths))
        folders = program_folders(tree)
        others, is_only_program = folders - {"", "src"}, len(folders) == 1
        return [path for path in paths if is_only_program or is_own(path) or not _is_under(path, others)]

    def _rules(self, path: str) -> Iterable[str]:
        in_c = DECLARATIONS["flag_in_c"] if language_of(path) in ("c", "cpp", "cuda") else {}
        return (DECLARATIONS["flag"] | in_c).values()

    def _declares(self, tree: Tree, path: str, word: str) -> bool:
        """Whether a file declares the flag for a command that the reporter may have run."""
        if not super()._declares(tree, path, word):
            return False
        lines = [line for line in _code(tree, path, word).split("\n") if f'"{word}"' in line]
        commands = {letters(found[1]) for line in lines if (found := _SUBCOMMAND.search(line))} - {"root"}
        return not commands or not self.name.command or any(letters(self.name.command) in each for each in commands)


def declaration(rule: str, word: str) -> re.Pattern[str]:
    return re.compile(rule.replace("NAME", re.escape(word)).replace("IDENT", re.escape(word.replace("-", "_"))), re.M)


def _code(tree: Tree, path: str, near: str | None = None) -> str:
    """A file's text without its comment lines. With `near`, only the lines that lead up to that word."""
    source = tree.read(path)
    lines = source.lines if source else ()
    if near:
        spellings = near, near.replace("-", "_")
        hits = [at for at, line in enumerate(lines) if spellings[0] in line or spellings[1] in line]
        lines = tuple(
            lines[at] for at in sorted({each for at in hits for each in range(max(at - _LINES_BEFORE, 0), at + 1)})
        )
    return "\n".join(line[:_LONGEST_LINE] for line in lines if not _COMMENT.match(line))


def _block(lines: list[str]) -> list[str]:
    """The first line, and those that are indented under it."""
    inside = lines[0].removesuffix(lines[0].lstrip())
    return [lines[0], *takewhile(lambda line: line.removeprefix(inside)[:1].isspace(), lines[1:])]


def _is_under(path: str, folders: set[str]) -> bool:
    return dirname(path) in folders or any(path.startswith(f"{folder}/src/") for folder in folders)
