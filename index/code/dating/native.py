"""The places in native code that can date a failure: the file and line in its message, and its stack frames."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

from index.code.dating.frames import MAX_FRAMES, Clue
from index.code.layout import letters_of
from index.syntax import SourceFile, Statement, language_of
from index.syntax.skim import may_be_inside, statements_near
from index.syntax.tokens import Token, split_at
from signatures.facts import Failure, Frame

_MESSAGE_CHARACTERS = 4000
_SHORTEST_TEXT = 8
_QUOTES_A_CONDITION = re.compile(r"assert|was false|check failed|not satisfied", re.IGNORECASE)
_QUOTED_NAME = re.compile(r"['\"\u2018](\w{4,})['\"\u2019]")
# The innermost frames of an abort are the project's helpers for aborting.
_REPORTS_ERRORS = re.compile(r"(?:^|_)(?:abort|backtrace|stack_?trace|error|fail|fatal|panic|throw)$", re.IGNORECASE)
_ANONYMOUS = re.compile(r"func\d+|gowrap\d+|operator|lambda\w*|closure|\d+")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|\(\*\w+\)")


@dataclass(frozen=True, slots=True)
class NativeClue(Clue):
    """A native stack frame. No source text is printed beside it."""

    def fits(self, source: SourceFile) -> bool:
        return self.fits_place(source)

    def fits_place(self, source: SourceFile) -> bool:
        line = source.line(self.line)
        is_code = bool(line) and not line.startswith(("//", "/*", "* ", "#"))
        return is_code and (self.function is None or may_be_inside(source, self.line, self.function))

    def explains(self, statement: Statement) -> bool:
        """Whether a statement on the clue's line can be the one that failed."""
        return True


@dataclass(frozen=True, slots=True)
class PlaceClue(NativeClue):
    """The place that an error's own text names."""

    message: str
    is_quoted: bool
    """Whether the statement must be quoted by the message. Otherwise it only has to be able to fail."""

    def fits(self, source: SourceFile) -> bool:
        if not source.line(self.line) or not any(map(self.explains, statements_near(source, self.module, self.line))):
            return False
        return self.is_quoted or self.fits_place(source)

    def explains(self, statement: Statement) -> bool:
        if is_quoted(statement, self.message):
            return True
        if self.is_quoted or _QUOTES_A_CONDITION.search(self.message):
            return False
        if not set(_QUOTED_NAME.findall(self.message)).isdisjoint(statement.identifiers):  # As a compiler words it.
            return True
        if language_of(self.module) in ("go", "rust"):  # Their runtimes word the failure of any statement.
            return not (statement.kind in ("assert", "raise") and statement.strings)
        # A macro such as `CHECK(call())` passes on somebody else's message.
        return statement.kind in ("assert", "raise") and not any(
            len(text) > _SHORTEST_TEXT for text in statement.strings
        )


def is_quoted(statement: Statement, message: str) -> bool:
    """Whether a message has the statement's format string, or the condition that it asserts."""
    if (match := statement.printed(message)) and len(match.fixed) >= _SHORTEST_TEXT:
        return True
    condition = split_at(statement.tested, ",")[0] if statement.kind == "assert" else []
    return bool(condition) and all(re.search(piece, message) for piece in _as_printed(condition))


def _as_printed(condition: Sequence[Token]) -> list[str]:
    """Patterns for the runs of tokens between macros, since the preprocessor may have expanded those."""
    runs: list[list[str]] = [[]]
    has_names = any(token.kind == "name" and not token.text.isupper() for token in condition)
    for token in condition:
        if token.is_string or (has_names and token.text.isupper() and len(token.text) > 2):
            runs.append([])
        else:
            runs[-1].append(rf"\b{token.text}\b" if token.text.isalnum() else re.escape(token.text))
    return [r"[\s()]*".join(run) for run in runs if run]


def find_native_clues(failure: Failure, paths: Iterable[str], product: str | None) -> list[list[NativeClue]]:
    """Sets of clues, the most telling first: each place in the message, then the whole stack, innermost first."""
    stack = [frame for frame in reversed(failure.frames) if frame.language == "native" and frame.line][:MAX_FRAMES]
    by_name: defaultdict[str, list[str]] = defaultdict(list)
    if names := tuple({_path(frame).rpartition("/")[2] for frame in (*failure.sites, *stack)}):
        for path in paths:
            if path.endswith(names) and language_of(path):
                by_name[path.rpartition("/")[2]].append(path)
    message = failure.message[:_MESSAGE_CHARACTERS]
    sets: list[list[NativeClue]] = []
    for site in failure.sites:
        if site.line and (own := _paths_of(site, by_name)):
            place = own[0], own, site.line, bare_function(site.function), None, None, ""
            sets.append([PlaceClue(*place, message, True)])
            if _is_own(site, own, product):
                sets.append([PlaceClue(*place, message, False)])
    frames = [
        NativeClue(own[0], own, frame.line or 0, function, None, None, "")
        for frame in stack
        if (own := _paths_of(frame, by_name)) and (function := bare_function(frame.function))
    ]
    frames = list(dropwhile(lambda clue: _REPORTS_ERRORS.search(clue.function or ""), frames))
    return [*sets, *filter(None, [list(dict.fromkeys(frames))])]


def bare_function(function: str | None) -> str | None:
    """`run` for `engine::Worker<T>::run(int)`, and for Go's `engine.(*Worker).run.func1`."""
    text = (function or "")[:1000]
    while (shorter := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    words = re.findall(r"\w+", text.replace("(anonymous namespace)", "").partition("(")[0])
    return next((word for word in reversed(words) if not _ANONYMOUS.fullmatch(word)), None)


def _path(frame: Frame) -> str:
    return (frame.path or frame.file).rpartition("../")[2].removeprefix("./")


def _paths_of(frame: Frame, by_name: dict[str, list[str]]) -> tuple[str, ...]:
    """The repository's paths that a frame can mean, longest first. Compilers are given whole paths or bare names."""
    printed = f"/{_path(frame)}"
    known = by_name.get(printed.rpartition("/")[2], [])
    fitting = (path for path in known if printed.endswith(f"/{path}") or f"/{path}".endswith(printed))
    return tuple(sorted(fitting, key=lambda path: (-len(path), path)))


def _is_own(frame: Frame, paths: Sequence[str], product: str | None) -> bool:
    """Whether a native frame is in this project.

    Another project's `/src/utils.c` ends like a `utils.c` at the top of this one.
    """
    printed = _path(frame)
    return "/" not in printed or "/" in paths[0] or letters_of(product or "/") in letters_of(printed)
