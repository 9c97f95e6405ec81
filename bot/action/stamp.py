"""The hidden first line of each of the action's posts: its key, and the diagnosis behind it.

Every workflow writes as one account, and some of them repeat other people's text. So a post is ours only if that
account wrote it, it opens with a stamp for this very issue, and it ends with the marker of that stamp's key.
"""

import base64
import re
from typing import Self

from pydantic import BaseModel, ValidationError

from bot.outbox.actions import PostComment, marker_of
from bot.verdicts import Verdict

LOGIN = "github-actions[bot]"
_STAMP = re.compile(r"<!-- fixtrail-stamp ([\w=-]+) -->\s+", re.ASCII)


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


class Stamp(BaseModel):
    """It is stored on GitHub, so its fields keep their names and meanings."""

    number: int
    purpose: str
    subject: str
    diagnosed: Diagnosed | None = None
    rejected: dict[int, list[str]] = {}
    """The keys that each `/fixtrail wrong` ruled out, by its comment."""

    def on(self, body: str) -> str:
        encoded = base64.urlsafe_b64encode(self.model_dump_json(exclude_defaults=True).encode()).decode()
        return f"<!-- fixtrail-stamp {encoded} -->\n\n{body}"

    @classmethod
    def read(cls, login: str, body: str, number: int) -> tuple[Self, str] | None:
        """The stamp and the visible text, if the post is ours. An issue of our own has the number 0."""
        found = _STAMP.match(body) if login == LOGIN else None
        if found is None:
            return None
        try:
            stamp = cls.model_validate_json(base64.urlsafe_b64decode(found[1]))
        except (ValidationError, ValueError):
            return None
        marker = marker_of(PostComment(number=number, purpose=stamp.purpose, subject=stamp.subject, body="", reason=""))
        text = body[found.end() :].rstrip()
        return (stamp, text.removesuffix(marker).rstrip()) if stamp.number == number and text.endswith(marker) else None
