"""The result of a diagnosis."""

from dataclasses import dataclass, field

from bot.checks.finding import Finding, FoundFix
from bot.checks.inquiry import Inquiry, distinct
from bot.checks.regression import why_suspected
from bot.diagnosis.horizon import Horizon
from bot.verdicts import Verdict
from index.code.facts import Build
from index.code.subjects import subject_of
from index.regression.suspects import Suspect
from index.search.match import Match
from signatures.facts import Report


@dataclass(frozen=True, slots=True)
class Diagnosis:
    verdict: Verdict
    report: Report
    build: Build
    package: str | None = None
    headline: Finding | None = None
    """The finding that the verdict rests on. It is set also where the settings turn that verdict off."""
    findings: tuple[Finding, ...] = ()
    """What the comment says, the headline first. With no comment, what the report is missing."""
    leads: tuple[Finding, ...] = ()
    """Findings that give the reporter no next step, and that the comment does not state. They are for the card."""
    given_reasons: tuple[str, ...] = ()
    """What the checks said of this verdict, or of their silence."""
    comment: str | None = None
    """Markdown; None exactly when the verdict is `none`."""
    request: str | None = None
    """Where there is no comment: the question that asks for what is missing."""
    horizon: Horizon = field(default_factory=Horizon)
    inquiry: Inquiry = field(kw_only=True, repr=False, compare=False)
    """What the checks read. The triage card goes on from there."""

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why this verdict, or why silence. Naming the best match takes a search, so that waits until here."""
        return self.given_reasons or (_why_no_lead(self),)

    @property
    def matches(self) -> tuple[Match, ...]:
        """Up to ten issues, then up to ten pull requests. The headline's match, and its fix, lead their lists."""
        found, basis = [*self.inquiry.similar.issues, *self.inquiry.pulls], self.basis
        titles = {match.number: match.title for match in found}
        named = [
            Match("pull", number, titles.get(number, ""), basis.confidence if basis else 1, {"named_as_fix": 1})
            for number in (self.fix.pulls if self.fix else self.open_pulls)
        ]
        found = [*filter(None, [basis]), *named, *found]
        return tuple(match for kind in ("issue", "pull") for match in distinct(m for m in found if m.kind == kind))

    @property
    def suspects(self) -> list[Suspect]:
        """Changes since the last good version that may have caused the failure."""
        return self.inquiry.suspects

    @property
    def basis(self) -> Match | None:
        return self.headline.basis if self.headline else None

    @property
    def fix(self) -> FoundFix | None:
        return self.headline.fix if self.headline else None

    @property
    def open_pulls(self) -> tuple[int, ...]:
        return self.headline.open_pulls if self.headline else ()

    @property
    def cited(self) -> set[int]:
        """The issues and pull requests that the comment names."""
        return {number for finding in (self.headline, *self.findings) if finding for number in finding.cited}

    @property
    def keys(self) -> set[str]:
        """What `/fixtrail wrong` records to reject the headline."""
        return self.headline.keys if self.headline else set()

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
            "findings": [finding.to_json() for finding in self.findings],
            "leads": [lead.to_json() for lead in self.leads],
            "suspects": [_suspect_json(suspect, explain) for suspect in self.suspects],
            "regression": self.inquiry.regression and self.inquiry.regression.to_json(),
            "reasons": list(self.reasons),
        }


def _why_no_lead(silent: Diagnosis) -> str:
    inquiry, failure = silent.inquiry, silent.report.failure
    if failure is None:
        return "The report shows no failure, and similar wording alone is not enough."
    if failure.is_wrapper:
        return "Only a wrapper error was pasted: the cause is further up in the log."
    if inquiry.similar.generic:
        return "This error has many causes, so sharing it proves nothing."
    best = max(silent.matches, key=lambda match: match.confidence, default=None)
    if best is None:
        return "Nothing like this failure is known."
    threshold = inquiry.settings.diagnosis.confidence
    return f"The best match, #{best.number}, has confidence {best.confidence:.2f}; a comment needs {threshold:.2f}."


def _suspect_json(suspect: Suspect, explain: bool) -> dict[str, object]:
    commit = suspect.commit
    record = _match_json(Match("pull", commit.pull or 0, "", suspect.weight, suspect.signals), explain)
    return record | {
        "number": commit.pull,
        "commit": commit.sha,
        "title": subject_of(commit),
        "reason": str(why_suspected(suspect)),
    }


def _match_json(match: Match, explain: bool) -> dict[str, object]:
    record: dict[str, object] = {"kind": match.kind, "number": match.number, "confidence": round(match.confidence, 3)}
    if explain:
        record["signals"] = {name: round(value, 3) for name, value in match.signals.items()}
    return record
