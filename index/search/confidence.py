"""From named signals to how likely two reports are the same problem."""

import math
from collections.abc import Mapping
from dataclasses import replace

from index.search.match import Match

PRIOR = -10.0
WEIGHTS = {
    # Fitted to threads that link an earlier issue: docs/accuracy.md.
    "meaning": 4.8,
    "keywords": 7.0,
    "title": 2.1,
    "recent": 4.4,
    "open": 0.8,
    "discussed": 1.9,
    "same_author": 1.6,
    # Set by reading replays: too few linked threads share a failure to fit these.
    "in_comment": -1.0,
    "similar_error": 1.0,
    "same_error": 2.0,
    "specific_error": 1.0,
    "same_site": 0.7,
    "named_fix": 2.8,
    "same_stack": 5.0,
    "other_stack": -4.0,
    "other_error": -0.5,
    "other_setup": -1.0,
}
WEAK_CEILING = 0.49
"""Without a strong signal, confidence stays under the lowest threshold that a repository can set."""


def log_odds(signals: Mapping[str, float]) -> float:
    return PRIOR + sum(WEIGHTS[name] * value for name, value in signals.items() if name in WEIGHTS)


def confidence(signals: Mapping[str, float]) -> float:
    chance = 1 / (1 + math.exp(-log_odds(signals)))
    return chance if _is_strong(signals) else chance * WEAK_CEILING


def _is_strong(signals: Mapping[str, float]) -> bool:
    """A message that names one thing is right about two times in three, so it needs the crash site beside it."""
    specific = signals.get("specific_error", 0)
    return bool(signals.get("same_stack") or specific == 1 or (specific and signals.get("same_site")))


def with_named_fix(match: Match) -> Match:
    """An error that took a code change to end marks one bug. Others often come from each user's own input or set-up."""
    sameness = max(match.signals.get("same_stack", 0), match.signals.get("specific_error", 0))
    signals = {**match.signals, "named_fix": sameness}
    return replace(match, signals=signals, confidence=confidence(signals))
