"""Turns the signals of two reports into the probability that they are the same problem.

Two logistic models share the work. `RESEMBLANCE` orders all candidates, and never reaches the threshold for a comment.
`SAME_CAUSE` judges the pairs that show the same error. docs/accuracy.md tells how each was fitted.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

from index.search.match import Match

RESEMBLANCE = {
    "prior": -10.0,
    "meaning": 4.8,
    "keywords": 7.0,
    "title": 2.1,
    "recent": 4.4,
    "open": 0.8,
    "discussed": 1.9,
    "same_author": 1.6,
    # Not fitted: too few linked threads share a failure.
    "in_comment": -1.0,
    "similar_error": 1.0,
    "same_error": 2.0,
    "other_stack": -4.0,
    "other_error": -0.5,
}
SAME_CAUSE = {
    "prior": -3.4,
    "specific_error": 1.7,
    "same_site": 1.1,
    "same_stack": 1.2,
    "keywords": 4.9,
    "recent": 2.1,
    "other_setup": -0.9,
}
# Not fitted. An error that took a code change marks one bug; others often come from each user's own input or set-up.
_NAMED_FIX = {"named_fix": 1.5}
_SPECIFIC = 0.5
WEAK_CEILING = 0.49
"""Resemblance alone stays under the lowest threshold that a repository can set."""


def confidence(signals: Mapping[str, float]) -> float:
    resemblance = WEAK_CEILING * probability(RESEMBLANCE, signals)
    return max(resemblance, probability(SAME_CAUSE | _NAMED_FIX, signals)) if may_share_cause(signals) else resemblance


def may_share_cause(signals: Mapping[str, float]) -> bool:
    """Whether two reports show the same error, and its message or its place in the project's code sets it apart."""
    is_distinct = signals.get("specific_error", 0) >= _SPECIFIC or bool(signals.get("same_site"))
    has_many_causes = signals.get("other_stack") or signals.get("fixed_raise")
    return bool(signals.get("same_error")) and is_distinct and not has_many_causes


def probability(weights: Mapping[str, float], signals: Mapping[str, float]) -> float:
    log_odds = weights["prior"] + sum(weights.get(name, 0) * value for name, value in signals.items())
    return 1 / (1 + math.exp(-log_odds))


def with_named_fix(match: Match, recent: float = 0) -> Match:
    """The match, given that its error took a code change to end. `recent` may stand in for the match's own."""
    signals = {**match.signals, "named_fix": 1.0, "recent": max(recent, match.signals.get("recent", 0))}
    return replace(match, signals=signals, confidence=confidence(signals))
