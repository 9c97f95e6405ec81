"""How a thread ended, and what shows it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from index.code.facts import Fix

Ending = Literal["fixed", "duplicate", "answered", "workaround", "upstream", "declined", "timed-out", "closed", "open"]
Role = Literal["maintainer", "reporter", "other", "event"]
Standing = Literal["confirmed", "own-solution", "suggested", "worked"]
"""Best first: a reply that the reporter confirmed, their own solution, a maintainer's reply, another user's cure."""
STANDINGS = get_args(Standing)


@dataclass(frozen=True, slots=True)
class Source:
    """The comment or event that a conclusion rests on."""

    role: Role
    created_at: datetime
    comment_id: int | None = None


@dataclass(frozen=True, slots=True)
class Advice:
    """A comment that tells a reader with the same error what to do."""

    source: Source
    standing: Standing
    words: str
    """Its gist, as Markdown that somebody else wrote."""


@dataclass(frozen=True, slots=True)
class NamedFix:
    """A fix that somebody named. Whether it has merged is for git or its pull request to say."""

    fix: Fix
    source: Source
    confirmed: bool = False
    """The reporter said that it worked, or it closed the issue."""

    @property
    def is_change(self) -> bool:
        """Whether it is a pull request or a commit, and not only a version."""
        return bool(self.fix.pulls or self.fix.commits)

    @property
    def is_foreign(self) -> bool:
        return bool(self.fix.repository or self.fix.package)

    @property
    def is_vouched_for(self) -> bool:
        """Whether a maintainer named it, or GitHub links it as the fix."""
        return self.source.role in ("maintainer", "event")


@dataclass(frozen=True, slots=True)
class Resolution:
    number: int
    """The thread that this is about: at the end of a chain of duplicates, the original."""
    ending: Ending
    """`closed` is for a thread that was closed with no reason that can be read."""
    source: Source | None = None
    fixes: tuple[NamedFix, ...] = ()
    """Most credible first. An open thread can have some."""
    foreign_fixes: tuple[NamedFix, ...] = field(default=(), kw_only=True)
    """Another project's changes, and versions of other packages. Their numbers are not this repository's."""
    duplicate_of: int | None = None
    upstream: str | None = None
    """The other project's issue, as `OWNER/NAME#123`."""
    workaround: Source | None = None
    has_clear_answer: bool = False
    """`source` is advice that the reporter confirmed, or their own solution, and is about the reported problem."""
    duplicates: tuple[int, ...] = ()
    """The duplicates that were followed to get here."""
    is_guess: bool = False
    """It was only called a likely duplicate, so it does not share the ending of `duplicate_of`."""
    advice: Advice | None = None
    """An open thread can have some too."""
