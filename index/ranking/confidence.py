"""From named signals to how likely each change is the one."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from index.ranking.commit_terms import subject_of
from index.ranking.ranking import Candidate
from index.search.match import Match

Signals = Mapping[str, float]

MAX_MATCHES = 10
# The score of a rival that is always there: none of these changes is the one.
_NONE_OF_THESE = 6.5
# Sooner or later some change rewrites every line. These help that rival.
_DOUBTS = {"distance": 4.0, "age": 4.0, "newer_code": 3.0}
# What `meaning` commonly adds to a good match, and so what that rival gains where there is a model.
_USUAL_MEANING = 2.2
# A lead of one point is this much in log odds.
_SHARPNESS = 1.4
_WEAK_CEILING = 0.49
_CEILING = 0.99


def best_matches(candidates: Sequence[Candidate], is_strong: Callable[[Signals], bool]) -> list[Match]:
    """Rank the candidates. Confidence is a softmax over them and a "none of these" option."""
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
        ceiling = _CEILING if is_strong(candidate.signals) else _WEAK_CEILING
        confidence = min([share * ceiling, *(match.confidence for match in matches[-1:])])
        shown = {name: rounded for name, value in candidate.signals.items() if (rounded := round(value, 2))}
        matches.append(Match("pull", candidate.commit.pull, subject_of(candidate.commit), confidence, shown))
        if len(matches) == MAX_MATCHES:
            break
    return matches


def proves_fix(signals: Signals, *, generic: bool, placed: bool, has_frames: bool) -> bool:
    """Whether the signals are evidence enough to speak on. `placed` says that the build is known."""
    has = defaultdict(float, signals)
    if has["closes_issue"]:
        return True
    # Rewording an error, or moving the code that raises it, touches the crash as surely as a fix does.
    if generic or has["other_setup"] or has["chore"] or not (placed or has["line"]):
        return False
    if has["quotes_error"] >= 0.6 and (has["file"] or not has_frames):
        return True
    at_crash = max(has["line"], has["function"], has["error_text"]) >= 0.25
    names_cause = has["error_name"] >= 0.6 and has["function"] >= 0.5
    if names_cause or max(has["near_line"], has["error_text"]) >= 0.25:
        described = has["subject"] >= 0.3
    else:
        # One function has many bugs, all on one topic, so a change to another part of it must restate the report.
        described = has["title_covered"] >= 0.5
    return at_crash and described and (bool(has["says_fix"]) or names_cause)


def _odds(score: float) -> float:
    return math.exp(_SHARPNESS * score)


def _nothing(candidate: Candidate) -> float:
    doubt = sum(weight * candidate.signals.get(name, 0) for name, weight in _DOUBTS.items())
    return _odds(_NONE_OF_THESE + doubt + (_USUAL_MEANING if "meaning" in candidate.signals else 0))
