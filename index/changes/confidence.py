"""From named signals to how likely a change is the fix."""

from collections.abc import Mapping

WEIGHTS = {
    "subject": 4.0,
    "subject_covered": 2.0,
    "title_covered": 2.0,
    "description": 2.0,
    "meaning": 6.0,
    "file_names": 2.0,
    "identifiers": 3.0,
    "file": 2.0,
    "function": 2.0,
    "near_line": 1.0,
    "line": 2.0,
    "error_text": 1.0,
    "quotes_error": 4.0,
    "closes_issue": 20.0,
    "says_fix": 1.5,
    "distance": -4.0,
    "breadth": -1.0,
    "no_code": -1.0,
    "other_setup": -2.0,
}
NO_FIX = 10.0
"""The score of the rival that is always there: none of these changes is the fix."""
WEAK_CEILING = 0.49


def score(signals: Mapping[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in signals.items())


def is_strong(signals: Mapping[str, float], *, generic: bool, placed: bool) -> bool:
    """`placed` says that the build is known, and so that it lacks the change."""
    has = lambda name: signals.get(name, 0.0)  # noqa: E731
    if has("closes_issue"):
        return True
    if generic or has("other_setup") or not (placed or has("line")):
        return False
    at_crash = max(has("line"), has("function"), has("near_line")) >= 0.5
    return has("quotes_error") >= 0.6 or (at_crash and has("says_fix") > 0 and has("subject") >= 0.5)
