"""What a check returns: a fact that it stands behind, or the reason why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bot.render.wording import Message
from bot.verdicts import VERDICTS, SpokenVerdict
from index.code.facts import Containment
from index.search.match import Match
from index.threads.resolution import Resolution, Source

NextStep = Literal["install", "change", "inspect", "read", "follow"]
"""What a finding's words tell the reporter to do.

install: a release, commit or library that the text names.
change: their own code, option, input or set-up, in a way that the text spells out.
inspect: run a command whose output shows the cause.
read: a reply or a section of the docs that settles this error.
follow: an open report or pull request, or the wait for a release that supports this.
"""


@dataclass(frozen=True, slots=True)
class FoundFix:
    pulls: tuple[int, ...] = ()
    commit: str | None = None
    first_release: str | None = None
    containment: Containment | None = None
    named_by: Source | None = None
    """None for a fix that was found by searching the changes."""
    merged_at: datetime | None = None
    package: str | None = None
    """None for the repository's main package."""
    upstream: tuple[str, ...] = ()
    """Its pull requests or commits in another project, as `OWNER/NAME#123`."""
    others: tuple["FoundFix", ...] = ()
    """The same fix in further packages, which the reporter lacks too."""

    @property
    def names(self) -> list[str]:
        """Its pull requests, or else its commit."""
        own = [f"#{number}" for number in self.pulls] or ([self.commit[:9]] if self.commit else [])
        return list(self.upstream) or own

    @property
    def target(self) -> str | None:
        """The release to move to."""
        return (self.containment.recommended if self.containment else None) or self.first_release


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    check: str
    verdict: SpokenVerdict | None
    """None for a finding that only supports another, and is never a comment by itself."""
    text: Message
    """The fact, in a sentence or two. It is the JSON's `text`, and a line under another check's headline."""
    paragraphs: Sequence[Message | str | None] = ()
    """The comment's body where this is the headline. By default, `text` in bold."""
    steps: Sequence[Message] = ()
    """The lines of "How this was checked"."""
    request: Message | None = None
    """A question for the reporter, which the settings may allow where there is no verdict."""
    reason: str = ""
    """Why this verdict, in English, for maintainers. By default, `text`."""
    next_step: NextStep | None = None
    """Needed where neither the verdict nor a `replacement` is a step already: see `has_next_step`."""

    subject: str | None = None
    replacement: str | None = None
    """What to write instead of `subject`: an import's full dotted path, or a bare method, keyword or flag."""
    package: str | None = None
    change: str | None = None
    release: str | None = None
    pull: int | None = None

    fix: FoundFix | None = None
    """The change that the verdict is about."""
    open_pulls: tuple[int, ...] = ()
    """Fixes that are proposed and not merged."""
    basis: Match | None = None
    """Set where the finding rests on resemblance. It is never proof."""
    resolution: Resolution | None = None

    @property
    def has_next_step(self) -> bool:
        """Whether it gives the reporter something to do. Without that it is a lead for the card, and no comment."""
        return self.verdict is not None and bool(VERDICTS[self.verdict].is_step or self.next_step or self.replacement)

    @property
    def cited(self) -> set[int]:
        """The issues and pull requests that it names."""
        numbers = {*self.open_pulls, *(self.fix.pulls if self.fix else ()), *([self.pull] if self.pull else [])}
        return numbers | {source.number for source in (self.basis, self.resolution) if source}

    @property
    def keys(self) -> set[str]:
        """What `/fixtrail wrong` records to reject it: the threads of a match, or else its check and subject."""
        if self.basis:
            return {f"#{number}" for number in self.cited}
        return {":".join(filter(None, [self.check, self.package, self.subject]))}

    def to_json(self) -> dict[str, object]:
        return {
            "check": self.check,
            "package": self.package or (self.fix.package if self.fix else None),
            "subject": self.subject,
            "replacement": self.replacement,
            "change": self.change,
            "issue": self.basis.number if self.basis and self.basis.kind == "issue" else None,
            "release": self.release or (self.fix.first_release if self.fix else None),
            "pull": self.pull or next(iter(self.fix.pulls if self.fix else self.open_pulls), None),
            "text": str(self.text),
        }


@dataclass(frozen=True, slots=True)
class Skipped:
    """Why a check that had something to look at says nothing. A check with nothing to look at yields nothing."""

    reason: str
    is_outage: bool = False
    """A dependency could not be read, so what an earlier diagnosis said may still hold."""
