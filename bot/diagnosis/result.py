"""What a diagnosis is asked, and what it answers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from bot.settings.diagnosis import SpokenVerdict
from index.code.facts import Build, Containment
from index.search.match import Match
from index.threads.resolution import Resolution, Source
from signatures.facts import Report

Verdict = SpokenVerdict | Literal["none"]


@dataclass(frozen=True, slots=True)
class Question:
    title: str
    body: str
    number: int | None = None
    """The issue that the text is from: it is never matched to itself."""
    comment_id: int | None = None
    """Set to check another user's comment on that issue. The issue's own fix may then be the answer."""
    additions: tuple[str, ...] = ()
    """What the same person added later, oldest first: comments and attached logs. Later facts win."""
    author: str = ""


@dataclass(frozen=True, slots=True)
class FoundFix:
    pulls: tuple[int, ...] = ()
    commit: str | None = None
    first_release: str | None = None
    containment: Containment | None = None
    named_by: Source | None = None
    """None for a fix that was found by searching the changes."""
    merged_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Diagnosis:
    verdict: Verdict
    report: Report
    build: Build
    package: str | None = None
    matches: tuple[Match, ...] = ()
    """Up to ten issues, then up to ten pull requests, each kind best first."""
    basis: Match | None = None
    """The match that the verdict rests on."""
    resolution: Resolution | None = None
    fix: FoundFix | None = None
    open_pulls: tuple[int, ...] = ()
    """Fixes that are proposed and not merged."""
    suspects: tuple[Match, ...] = ()
    """Changes since the last good version that may have caused the failure."""
    advice: str | None = None
    reasons: tuple[str, ...] = ()
    """Why this verdict, or why silence."""
    comment: str | None = None
    """Markdown; None exactly when the verdict is `none`."""

    @property
    def cited(self) -> set[int]:
        """The issues and pull requests that the comment names."""
        numbers = {*self.open_pulls, *(self.fix.pulls if self.fix else ())}
        return numbers | {source.number for source in (self.basis, self.resolution) if source}

    def to_json(self, *, explain: bool = False) -> dict[str, object]:
        fix = self.fix and {
            "pull": next(iter(self.fix.pulls), None),
            "commit": self.fix.commit,
            "first_release": self.fix.first_release,
        }
        return {
            "verdict": self.verdict,
            "matches": [_match_json(match, explain) for match in self.matches],
            "fix": fix,
            "comment": self.comment,
            "suspects": [_match_json(match, explain) for match in self.suspects],
            "reasons": list(self.reasons),
        }


def _match_json(match: Match, explain: bool) -> dict[str, object]:
    record: dict[str, object] = {"kind": match.kind, "number": match.number, "confidence": round(match.confidence, 3)}
    if explain:
        record["signals"] = {name: round(value, 3) for name, value in match.signals.items()}
    return record
