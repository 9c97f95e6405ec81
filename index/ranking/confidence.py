"""From named signals to how likely each change is the one."""

import math
from collections.abc import Sequence

from index.code.subjects import subject_of
from index.ranking.ranking import Candidate
from index.search.match import Match

MAX_MATCHES = 10
# The score of a rival that is always there: none of these changes is the one.
_NONE_OF_THESE = 6.5
# Sooner or later some change rewrites every line. These help that rival.
_DOUBTS = {"distance": 4.0, "age": 4.0, "newer_code": 3.0}
# A lead of one point is this much in log odds.
_SHARPNESS = 1.4
_WEAK_CEILING = 0.49
_CEILING = 0.99


def best_matches(candidates: Sequence[Candidate]) -> list[Match]:
    """Rank the candidates. Confidence is a softmax over them and a "none of these" option.

    A rank is no proof, so it stays under 0.5 unless the change says that it closes the issue.
    """
    best: dict[int | str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        best.setdefault(candidate.commit.pull or candidate.commit.sha, candidate)
    total = sum(_odds(candidate.score) for candidate in best.values())
    matches: list[Match] = []
    for candidate in best.values():
        if candidate.commit.pull is None:
            continue  # It cannot be named, but has taken its share.
        # An issue may need several pull requests, so those that say they fix it are not rivals.
        share = 1 if candidate.signals.get("closes_issue") else _odds(candidate.score) / (total + _nothing(candidate))
        # Nothing overtakes a change with a better score, so that the order does not hang on a threshold.
        ceiling = _CEILING if candidate.signals.get("closes_issue") else _WEAK_CEILING
        confidence = min([share * ceiling, *(match.confidence for match in matches[-1:])])
        shown = {name: rounded for name, value in candidate.signals.items() if (rounded := round(value, 2))}
        matches.append(Match("pull", candidate.commit.pull, subject_of(candidate.commit), confidence, shown))
        if len(matches) == MAX_MATCHES:
            break
    return matches


def _odds(score: float) -> float:
    return math.exp(_SHARPNESS * score)


def _nothing(candidate: Candidate) -> float:
    doubt = sum(weight * candidate.signals.get(name, 0) for name, weight in _DOUBTS.items())
    return _odds(_NONE_OF_THESE + doubt)
