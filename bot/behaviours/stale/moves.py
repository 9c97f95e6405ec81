"""Reads one comment for what it does to the turn: a promise, a question, a hand-over, thanks and so on."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

from index.threads.phrases import normalised
from index.threads.references import plain_links
from index.threads.rule_files import Phrases
from index.threads.speech import sentences
from index.threads.statements import Statement

PHRASES = Phrases(__package__)
says = PHRASES.says

TeamMove = Literal[
    "hands-over",
    "will-fix",
    "asks",
    "promises",
    "suggests",
    "cannot-reproduce",
    "settles",
    "names-fix",
    "proposes-fix",
    "confirms-bug",
    "answers",
    "explains",
    "remarks",
]
"""Where one comment makes several, the earliest in this list counts."""
UserMove = Literal["solved", "will-try", "thanks", "asks-reporter", "presses", "adds"]

_MOST_SENTENCES = 60
_MENTION = re.compile(r"(?<![\w/`])@([A-Za-z0-9][\w-]*(?:/[\w-]+)?)", re.ASCII)
_LINKED_MENTION = re.compile(r"@\[([\w-]{1,40})\]\([^\s()]{1,200}\)")
_LINK = re.compile(r"https?://[^\s)>，。]*[^\s)>，。.?!,]")
_OPENS_WITH_NAME = re.compile(r"(?:(?:hi|hey|hello),? )?@")
_COMMAND = re.compile(r"/[a-z][\w-]*(?: |$)")
# Longer than this, thanks or a promise to try comes with news that somebody should read.
_LONGEST_COURTESY = 80
_LONGEST_PROMISE = 300
_LONGEST_ASIDE = 20
# This long, a note explains something even if it addresses nobody.
_SHORTEST_EXPLANATION = 200


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    mentions: frozenset[str]
    """Logins, in lower case."""

    def says(self, *kinds: str) -> bool:
        return any(says(kind, self.text) for kind in kinds)

    def asserts(self, kind: str) -> bool:
        """Whether it says so without a denial before, as in "I don't think there is a fix"."""
        found = PHRASES.find(kind, self.text)
        return found is not None and not says("negates", self.text[: found.start()])


def read_sentences(body: str) -> list[Sentence]:
    """A command to a bot is not speech."""
    text = plain_links(_LINKED_MENTION.sub(r"@\1", body))
    said = [sentence for sentence in sentences(text) if not _COMMAND.match(sentence)]
    if len(said) > _MOST_SENTENCES:
        said = said[: _MOST_SENTENCES // 2] + said[-_MOST_SENTENCES // 2 :]
    return [_sentence(_LINK.sub("¤", sentence)) for sentence in said]


def is_only_command(body: str) -> bool:
    return bool(sentences(body)) and not read_sentences(body)


def _sentence(text: str) -> Sentence:
    mentions = frozenset(login.lower() for login in _MENTION.findall(text))
    return Sentence(normalised(_MENTION.sub("@", text)), mentions)


def team_move(said: list[Sentence], statement: Statement, users: Collection[str]) -> TeamMove:
    """`users` are the reporter and whoever else came with the problem. Anybody else who is named is a colleague."""
    moves = {_team_move_in(sentence, users) for sentence in _with_addressees(said)} | set(
        _team_moves_claimed(statement)
    )
    if "promises" in moves and not any(sentence.says("requests") for sentence in said):
        moves.discard("asks")  # A passing question does not suspend a promise, as a request for logs does.
    if "remarks" in moves and not any(sentence.says("addresses") for sentence in said):
        moves -= {"answers", "explains"}
    if _is_between_colleagues(said, users):
        moves -= {"answers", "explains"}
    return next((move for move in get_args(TeamMove) if move in moves), "remarks")


def _with_addressees(said: list[Sentence]) -> Iterator[Sentence]:
    """A sentence that names nobody goes to those whom the sentence before it opened with."""
    for before, sentence in zip([None, *said], said, strict=False):
        is_continued = before and not sentence.mentions and _OPENS_WITH_NAME.match(before.text)
        yield replace(sentence, mentions=before.mentions) if before and is_continued else sentence


def _is_between_colleagues(said: list[Sentence], users: Collection[str]) -> bool:
    """What opens with a colleague's name, and names no user, is a note within the team and no answer."""
    names_user = any(login in users for sentence in said for login in sentence.mentions)
    return bool(said) and _OPENS_WITH_NAME.match(said[0].text) is not None and not names_user


def _team_moves_claimed(statement: Statement) -> Iterator[TeamMove]:
    if statement.suggested_fixes:
        yield "suggests"
    if "declines" in statement.flags or statement.duplicate_of or statement.upstream:
        yield "settles"
    for fix in statement.fixes:
        yield "names-fix" if fix.version else "proposes-fix"
    if statement.length >= _SHORTEST_EXPLANATION:
        yield "explains"


def _team_move_in(sentence: Sentence, users: Collection[str]) -> TeamMove | None:
    is_request = sentence.says("requests", "question")
    names_colleague = any(login not in users for login in sentence.mentions)
    if names_colleague and (sentence.says("hands_over") or (is_request and not sentence.says("suggests"))):
        return "hands-over"
    if sentence.says("promises") and not sentence.says("conditional", "requests"):
        return "will-fix" if sentence.says("about_fixing") else "promises"
    if sentence.says("settles") and not sentence.says("question"):
        return "settles"
    if sentence.says("suggests"):
        return "suggests"
    if sentence.says("muses") and not sentence.says("requests"):
        return "remarks"
    return "asks" if is_request else _team_statement_in(sentence)


def _team_statement_in(sentence: Sentence) -> TeamMove | None:
    if sentence.says("cannot_reproduce"):
        return "cannot-reproduce"
    if sentence.asserts("says_fixed") and not sentence.says("not_yet"):
        return "names-fix"
    if sentence.asserts("proposes_fix") and not sentence.says("conditional"):
        return "proposes-fix"
    if sentence.says("owns") and not sentence.says("disowns"):
        return "confirms-bug"
    return "answers" if sentence.says("advises") and not sentence.says("thanks") else None


def user_move(said: list[Sentence], statement: Statement) -> UserMove:
    def any_says(*kinds: str) -> bool:
        return any(sentence.says(*kinds) for sentence in said)

    if any_says("asks_reporter") and not any_says("me_too"):
        return "asks-reporter"
    if "still_failing" in statement.flags or any_says("question", "chases", "me_too", "requests"):
        return "presses"
    if _is_solved(said, statement):
        return "solved"
    if any_says("will_try") and statement.length <= _LONGEST_PROMISE:
        return "will-try"
    if any_says("thanks") and not any_says("objects") and _length_beyond_thanks(said) <= _LONGEST_ASIDE:
        return "thanks"
    return "adds"


def _is_solved(said: list[Sentence], statement: Statement) -> bool:
    is_claimed = bool(statement.flags & {"confirms", "solved_it"}) or any(sentence.says("solved") for sentence in said)
    return is_claimed and not any(sentence.says("objects") for sentence in said)


def _length_beyond_thanks(said: list[Sentence]) -> int:
    is_courtesy = [sentence.says("thanks") and len(sentence.text) <= _LONGEST_COURTESY for sentence in said]
    return sum(len(sentence.text) for sentence, skip in zip(said, is_courtesy, strict=True) if not skip)
