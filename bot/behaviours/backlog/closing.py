"""The text with which a maintainer can close an issue, and the command that does so. The bot runs none of it."""

import shlex
from dataclasses import dataclass
from typing import Literal

from bot.render.wording import Wording
from index.store.repositories import Repository
from index.threads.model import Thread
from signatures import parse_report

ClosingKind = Literal["fixed", "works", "duplicate", "silent"]
_CHARACTERS_FOR_LANGUAGE = 1000
_say = Wording(__name__)


@dataclass(frozen=True, slots=True)
class Closing:
    text: str
    command: str


def closing_of(repository: Repository, thread: Thread, kind: ClosingKind, **values: object) -> Closing:
    """It is in the reporter's language, and quotes nobody."""
    text = _say(kind, **values).text(parse_report(thread.body[:_CHARACTERS_FOR_LANGUAGE], thread.title).language)
    # Only recent releases of gh know the reason `duplicate`, but GitHub reads "Duplicate of" in any comment.
    reason = "completed" if kind in ("fixed", "works") else "not planned"
    options = ("--reason", reason, "--comment", text)
    return Closing(text, shlex.join(["gh", "issue", "close", repository.link(thread.number), *options]))
