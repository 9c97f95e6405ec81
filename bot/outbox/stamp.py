"""Recognises fixtrail's posts on GitHub, whether the App, the Action or the command line made them.

A post opens with a hidden stamp, which holds its key and the diagnosis behind it, and ends with the key's marker.
"""

import base64
import hashlib
import re
from dataclasses import dataclass, field

from pydantic import AwareDatetime, BaseModel, ValidationError

from bot.outbox.actions import MAX_BODY_CHARACTERS, marker_of
from bot.verdicts import Verdict
from index.threads.maintainers import Maintainers
from index.threads.model import Actor

WORKFLOW_LOGIN = "github-actions[bot]"
_GITHUBS_LIMIT, _ROOM_FOR_MARKER = 65_536, 100
_CUT = "\n\n…"
_STAMP = re.compile(r"<!-- fixtrail-stamp ([\w=-]+) -->\s+", re.ASCII)
_MARKER = re.compile(r"<!-- fixtrail:[\w-]+:[0-9a-f]{16} -->", re.ASCII)


class Diagnosed(BaseModel):
    """What following a diagnosis needs of its stored row. It quotes nobody."""

    login: str
    verdict: Verdict
    basis: int | None
    fix_pull: int | None
    first_release: str | None
    withheld: str | None
    question_digest: str
    cited: frozenset[int]
    evidence: dict[str, object]


class Claim(BaseModel):
    """What a comment's headline says, as the track record checks it. It quotes nobody."""

    made_at: AwareDatetime
    check: str
    verdict: Verdict
    keys: list[str] = []
    """What a mark records to name it."""
    cited: list[int] = []
    pulls: list[int] = []
    """The fix, merged or proposed."""
    commit: str | None = None
    release: str | None = None
    subject: str | None = None


class Stamp(BaseModel):
    """It is stored on GitHub, so its fields keep their names and meanings."""

    number: int
    purpose: str
    subject: str
    planned_at: AwareDatetime | None = None
    """When this text was decided on, by the writer's clock."""
    text_digest: str = ""
    """Of the text as fixtrail wrote it, so that a maintainer's edit stands until there is something new to say."""
    diagnosed: Diagnosed | None = None
    rejected: dict[int, list[str]] = {}
    """The keys that each `/fixtrail wrong` ruled out, by its comment."""
    claims: list[Claim] = []
    """All that this comment has said, so that the track record keeps what was withdrawn."""

    def around(self, text: str) -> str:
        """Return the body to post, cut to GitHub's limit."""
        fields = self.model_copy(update={"text_digest": _digest(text)}).model_dump_json(exclude_defaults=True)
        opening = f"<!-- fixtrail-stamp {base64.urlsafe_b64encode(fields.encode()).decode()} -->\n\n"
        room = min(MAX_BODY_CHARACTERS, _GITHUBS_LIMIT - len(opening) - _ROOM_FOR_MARKER)
        shown = text if len(text) <= room else text[:room] + _CUT
        return f"{opening}{shown.rstrip()}\n\n{marker_of(self.purpose, self.subject)}"


@dataclass(frozen=True, slots=True)
class Post:
    marker: str
    text: str
    """What people see."""
    stamp: Stamp | None
    """None in what an App or `backlog --post` wrote before release 0.2.0."""

    def says(self, text: str) -> bool:
        """Whether this is the text that fixtrail last wrote here."""
        return self.text == text.rstrip() or (self.stamp is not None and self.stamp.text_digest == _digest(text))


@dataclass(frozen=True, slots=True)
class OwnPosts:
    """Anybody can paste a stamp, so it counts only from our own account, from a bot or from a maintainer."""

    login: str
    maintainers: Maintainers = field(default_factory=Maintainers)

    def read(self, author: Actor, body: str, number: int) -> Post | None:
        """Return the post, if it is fixtrail's and was written for this issue. An issue of our own has the number 0."""
        text, _, marker = body.rstrip().rpartition("\n")
        if not _MARKER.fullmatch(marker):
            return None
        if not (author.login == self.login or author.is_bot or author in self.maintainers):
            return None
        opening = _STAMP.match(text)
        if opening is None:
            # Every workflow writes as one account, and some of them repeat other people's text.
            return None if author.login == WORKFLOW_LOGIN else Post(marker, text.rstrip(), None)
        try:
            stamp = Stamp.model_validate_json(base64.urlsafe_b64decode(opening[1]))
        except (ValidationError, ValueError):
            return None
        fits = stamp.number == number and marker == marker_of(stamp.purpose, stamp.subject)
        return Post(marker, text[opening.end() :].rstrip(), stamp) if fits else None


def _digest(text: str) -> str:
    return hashlib.sha256(text.rstrip().encode(errors="replace")).hexdigest()[:16]
