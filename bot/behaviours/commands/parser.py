"""From one line to a command with its arguments, or to the mistake in it."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from bot.behaviours.commands.arguments import NAMES_OF_NEWEST, OtherRepository, read_argument
from bot.behaviours.commands.table import COMMANDS, Command
from bot.diagnosis.command_lines import PREFIX
from index.threads.references import plain_links

_SPELLINGS = {word: each for each in COMMANDS.values() for word in (each.name, *each.mistaken_for)}
_FILLERS = {"of", "in", "by", "pr", "issue", "commit", "version", "please", "for", "day", "days"}
_PUNCTUATION = "`<>()[]\"'.,:;!?。、"
_CLOSE_ENOUGH = 0.7


@dataclass(frozen=True, slots=True)
class Parsed:
    command: Command
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " ".join([f"/{PREFIX}", self.command.name, *self.arguments])


@dataclass(frozen=True, slots=True)
class Mistake:
    case: str
    """Which reply it gets."""
    command: Command | None = None
    suggestion: str | None = None


def parse(line: str, repository: str, on_pull: int | None = None) -> Parsed | Mistake:
    """`on_pull` is the pull request that it was said on, which `contains` then need not name."""
    spaced = re.sub(r"(?i)(?<![\w/.-])(pr|issue|contains|fixed-by|caused-by|duplicate)#", r"\1 #", plain_links(line))
    prefix, *words = (word for each in spaced.split() if (word := each.strip(_PUNCTUATION).lower()))
    name, *rest = words or ["help"]
    if prefix == f"/{PREFIX}" and name in COMMANDS:
        parsed = _with_arguments(COMMANDS[name], rest, repository)
        is_about_this_pull = on_pull and name == "contains" and isinstance(parsed, Mistake)
        return _with_arguments(COMMANDS[name], [f"#{on_pull}", *rest], repository) if is_about_this_pull else parsed
    if rest and (joined := f"{name}-{rest[0]}") in _SPELLINGS:
        name, rest = joined, rest[1:]
    close = get_close_matches(name.lstrip("-"), _SPELLINGS, 1, _CLOSE_ENOUGH)
    if not close:
        return Mistake("unknown")
    meant = _with_arguments(command := _SPELLINGS[close[0]], rest, repository)
    return Mistake("typo", command, str(meant) if isinstance(meant, Parsed) else command.usage)


def _with_arguments(command: Command, words: list[str], repository: str) -> Parsed | Mistake:
    if command.takes_any_words:
        return Parsed(command)
    words = [word for word in words if word not in _FILLERS]
    if command.allows_remarks:
        words = [word for word in words if any(map(str.isdigit, word)) or word in NAMES_OF_NEWEST]
    if not command.needs <= len(words) <= len(command.takes):
        return Mistake("usage", command)
    try:
        typed = zip(words, command.takes, strict=False)
        return Parsed(command, tuple(read_argument(word, kind, repository) for word, kind in typed))
    except OtherRepository:
        return Mistake("other-repository", command)
    except ValueError:
        return Mistake("usage", command)
