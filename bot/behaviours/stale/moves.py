"""Reads one comment for what it does to the turn: a promise, a question, a refusal, thanks and so on."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from index.threads.phrases import normalised
from index.threads.references import plain_links
from index.threads.rule_files import Phrases
from index.threads.speech import sentences
from index.threads.statements import FixStatement

PHRASES = Phrases(__package__)
says = PHRASES.says

# Where a maintainer's comment makes several moves, the first in this list counts. With none, it is an answer.
_TEAM_MOVES = (
    "will-fix", "settles", "hands-over", "asks", "promises", "suggests", "cannot-reproduce", "proposes-fix",
    "confirms-bug", "names-fix", "remarks",
)  # fmt: skip
_MOST_SENTENCES = 60
_MENTION = re.compile(r"(?<![\w/`])@\[?([A-Za-z0-9][\w-]*(?:/[\w-]+)?)(?:\]\([^\s()]{1,200}\))?", re.ASCII)
_LINK = re.compile(r"https?://[^\s)>，。]*[^\s)>，。.?!,]")
_OPENS_WITH_NAME = re.compile(r"(?:(?:hi|hey|hello),? )?@")
_COMMAND = re.compile(r"/[a-z][\w-]*(?: |$)")
# Longer than this, thanks or a promise to try comes with news that somebody should read.
_LONGEST_COURTESY = 200


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    mentions: frozenset[str]
    """Logins, in lower case."""

    def says(self, *kinds: str) -> bool:
        return any(says(kind, self.text) for kind in kinds)

    def claim(self, kind: str) -> str:
        """Return the sentence from that claim on, unless what comes before denies it or makes it a condition."""
        found = PHRASES.find(kind, self.text)
        return self.text[found.start() :] if found and not says("negates", self.text[: found.start()]) else ""


def read_sentences(body: str) -> list[Sentence]:
    """A command to a bot is not speech."""
    said = [sentence for sentence in sentences(plain_links(body)) if not _COMMAND.match(sentence)]
    if len(said) > _MOST_SENTENCES:
        said = said[: _MOST_SENTENCES // 2] + said[-_MOST_SENTENCES // 2 :]
    return [
        Sentence(normalised(_LINK.sub("¤", _MENTION.sub("@", text))), frozenset(_MENTION.findall(text.lower())))
        for text in said
    ]


def is_only_command(body: str) -> bool:
    return bool(sentences(body)) and not read_sentences(body)


def team_move(said: list[Sentence], statement: FixStatement, users: Collection[str]) -> str:
    """`users` are the reporter and whoever else came with the problem. Anybody else who is named is a colleague."""
    named = {login for sentence in said for login in sentence.mentions}
    is_between_colleagues = bool(said and _OPENS_WITH_NAME.match(said[0].text)) and named.isdisjoint(users)
    moves = {_move_in(each, is_between_colleagues or not each.mentions <= set(users)) for each in said}
    moves |= {"names-fix" if fix.version or "names-fix" in moves else "proposes-fix" for fix in statement.fixes}
    if statement.suggested_fixes:
        moves.add("suggests")
    if "declines" in statement.flags or statement.duplicate_of:
        moves.add("settles")
    if is_between_colleagues or (said and said[-1].says("muses")):
        moves.add("remarks")
    if moves & {"promises", "confirms-bug"} and not any(sentence.says("requests") for sentence in said):
        moves.discard("asks")  # A passing question does not suspend an undertaking, as a request for logs does.
    is_to_user = not named.isdisjoint(users) or any(sentence.says("addresses") for sentence in said)
    return next((move for move in _TEAM_MOVES if move in moves), "answers" if is_to_user else "explains")


def _move_in(sentence: Sentence, is_to_colleague: bool) -> str | None:
    if says("about_fixing", sentence.claim("promises")) and not sentence.says("requests"):
        return "will-fix"
    if sentence.says("settles") and not sentence.says("question"):
        return "settles"
    if sentence.says("suggests"):
        return "suggests"
    if is_to_colleague and sentence.says("hands-over", "requests", "question"):
        return "hands-over"
    if sentence.says("requests") or (sentence.says("question") and not sentence.says("muses")):
        return "asks"
    if sentence.says("cannot-reproduce"):
        return "cannot-reproduce"
    return next(filter(sentence.claim, ("promises", "proposes-fix", "confirms-bug", "names-fix")), None)


def user_move(said: list[Sentence], statement: FixStatement) -> str:
    """Return `presses`, `solved`, `will-try`, `thanks`, or `adds` for anything else."""

    def any_says(*kinds: str) -> bool:
        return any(sentence.says(*kinds) for sentence in said)

    if "still_failing" in statement.flags or any_says("question", "chases", "requests"):
        return "presses"
    if (statement.flags & {"confirms", "solved_it"} or any_says("solved")) and not any_says("objects"):
        return "solved"
    if statement.length <= _LONGEST_COURTESY and any_says("will_try"):
        return "will-try"
    is_courtesy = statement.length <= _LONGEST_COURTESY and not statement.shows_error
    return "thanks" if is_courtesy and any_says("thanks") and not any_says("objects") else "adds"
