"""Every verdict, and what follows from it."""

from dataclasses import dataclass
from typing import Literal

SpokenVerdict = Literal[
    "upgrade", "unreleased", "wrong-install", "has-fix", "need-version", "answered", "known", "explained", "advice"
]
Verdict = SpokenVerdict | Literal["none"]


@dataclass(frozen=True, slots=True)
class VerdictRule:
    lacks_fix: bool = False
    """The reporter's build is shown to lack a merged fix."""
    means_upgrade: bool = False
    """The next step is the reporter's: install a release."""
    waits: bool = False
    """The diagnosis is followed until a merge or a release."""
    about_their_build: bool = False
    """It is news even where the thread already names the fix."""
    explains: bool = False
    """The cause is known, so this is no regression."""
    is_step: bool = True
    """The verdict itself tells the reporter what to do. Otherwise each finding must name its own next step."""


# In order of preference: a fix that the build lacks is the best news, and a proved cause outranks a resemblance.
VERDICTS: dict[Verdict, VerdictRule] = {
    "wrong-install": VerdictRule(lacks_fix=True, means_upgrade=True, about_their_build=True, explains=True),
    "upgrade": VerdictRule(lacks_fix=True, means_upgrade=True, explains=True),
    "unreleased": VerdictRule(lacks_fix=True, waits=True, explains=True),
    "need-version": VerdictRule(means_upgrade=True, explains=True),
    "explained": VerdictRule(explains=True, is_step=False),
    "has-fix": VerdictRule(about_their_build=True),
    "answered": VerdictRule(explains=True),
    "known": VerdictRule(waits=True, is_step=False),
    "advice": VerdictRule(),
    "none": VerdictRule(is_step=False),
}
WAITING = tuple(verdict for verdict, rule in VERDICTS.items() if rule.waits)
WITHOUT_FIX = tuple(verdict for verdict, rule in VERDICTS.items() if not (rule.lacks_fix or rule.means_upgrade))
LACKING_FIX = tuple(verdict for verdict, rule in VERDICTS.items() if rule.lacks_fix)


def preference(verdict: Verdict) -> int:
    """Lower is better."""
    return list(VERDICTS).index(verdict)
