"""What a diagnosis concluded, as plain values. It is stored, so that the digest need not diagnose a report again."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict

from bot.checks.inquiry import distinct
from bot.diagnosis.result import Diagnosis
from bot.verdicts import Verdict


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, from_attributes=True)


class ConcludedFix(_Part):
    pulls: tuple[int, ...]
    commit: str | None
    first_release: str | None
    merged_at: datetime | None
    package: str | None


class ConcludedMatch(_Part):
    """It has no title, which would outlive a deleted thread."""

    kind: str
    number: int
    confidence: float
    signals: dict[str, float]


class Conclusion(_Part):
    verdict: Verdict
    keys: tuple[str, ...]
    """What `/fixtrail wrong` records to reject it."""
    fix: ConcludedFix | None
    open_pulls: tuple[int, ...]
    basis: ConcludedMatch | None
    issues: tuple[ConcludedMatch, ...]
    """The most similar issues, best first."""
    lacks_error: bool
    """The reporter would be asked for the error."""
    stated: str | None
    """The version that the reporter names."""
    is_contradicted: bool
    """The traceback comes from another version."""
    last_good: str | None
    first_bad: str | None
    suspects: tuple[int, ...]
    """The pull requests among the three likeliest causes of a regression."""

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> Self:
        inquiry, basis = diagnosis.inquiry, diagnosis.basis
        regression = inquiry.regression
        leading = [basis] if basis and basis.kind == "issue" else []
        return cls.model_validate(
            {
                "verdict": diagnosis.verdict,
                "keys": sorted(diagnosis.keys),
                "fix": diagnosis.fix,
                "open_pulls": diagnosis.open_pulls,
                "basis": basis,
                "issues": distinct([*leading, *inquiry.similar.issues]),
                "lacks_error": diagnosis.request is not None and diagnosis.findings[0].subject != "version",
                "stated": diagnosis.build.stated,
                "is_contradicted": diagnosis.build.agreement == "contradicts",
                "last_good": regression and regression.good,
                "first_bad": regression and regression.bad,
                "suspects": [each.commit.pull for each in diagnosis.suspects[:3] if each.commit.pull],
            }
        )
