"""From named signals to how likely each change is the one."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from index.changes.digest import subject_of
from index.code.git.commits import Commit
from index.search.match import Match

Signals = Mapping[str, float]

WEIGHTS = {
    "file": 3.5,
    "function": 0.5,
    "near_line": 0.5,
    "line": 2.0,
    "error_text": 1.0,
    "error_name": 1.5,
    "identifiers": 1.5,
    "named_file": 2.5,
    "named_function": 1.5,
    "quoted_line": 1.5,
    "code_words": 4.0,
    "test_words": 3.0,
    "path_words": 1.5,
    "subject": 2.5,
    "subject_covered": 3.5,
    "title_covered": 1.5,
    "meaning": 6.0,
    "description": 2.0,
    "quotes_error": 4.0,
    "same_setup": 0.5,
    "other_setup": -1.0,
    "says_fix": 2.0,
    "chore": -1.0,
    "closes_issue": 30.0,
    "newer_code": -3.0,
    "distance": -1.5,
    "age": -3.5,
    "breadth": -0.5,
    "no_code": -0.5,
}
MAX_MATCHES = 10
# The score of a rival that is always there: none of these changes is the one.
_NONE_OF_THESE = 9.8
# What `meaning` commonly adds to a good match, and so what that rival gains where there is a model.
_USUAL_MEANING = 2.2
_WEAK_CEILING = 0.49
_CEILING = 0.99


@dataclass(frozen=True, slots=True)
class Candidate:
    commit: Commit
    signals: dict[str, float]

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.signals.items())


def best_matches(candidates: Sequence[Candidate], is_strong: Callable[[Signals], bool]) -> list[Match]:
    """The changes share one whole between them, so two that are as good as each other get half at most."""
    best: dict[int | str, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        best.setdefault(candidate.commit.pull or candidate.commit.sha, candidate)
    has_meaning = any("meaning" in candidate.signals for candidate in candidates)
    nothing = _NONE_OF_THESE + (_USUAL_MEANING if has_meaning else 0)
    total = math.exp(nothing) + sum(math.exp(candidate.score) for candidate in best.values())
    matches = []
    for candidate in best.values():
        if candidate.commit.pull is None:
            continue  # It cannot be named, but has taken its share.
        # An issue may need several pull requests, so those that say they fix it are not rivals.
        share = 1 if candidate.signals.get("closes_issue") else math.exp(candidate.score) / total
        # Nothing overtakes a change with a better score, so that the order does not hang on a threshold.
        ceiling = _CEILING if is_strong(candidate.signals) else _WEAK_CEILING
        confidence = min([share * ceiling, *(match.confidence for match in matches[-1:])])
        shown = {name: rounded for name, value in candidate.signals.items() if (rounded := round(value, 2))}
        matches.append(Match("pull", candidate.commit.pull, subject_of(candidate.commit), confidence, shown))
    return matches[:MAX_MATCHES]


def proves_fix(signals: Signals, *, generic: bool, placed: bool, has_frames: bool) -> bool:
    """`placed` says that the build is known, and so that it lacks the change."""
    has = defaultdict(float, signals)
    if has["closes_issue"]:
        return True
    if generic or has["other_setup"] or not (placed or has["line"]):
        return False
    if has["quotes_error"] >= 0.6 and (has["file"] or not has_frames):
        return True
    at_crash = max(has["line"], has["function"], has["error_text"]) >= 0.25
    names_cause = has["error_name"] >= 0.6 and has["function"] >= 0.5
    described = max(has["subject"], has["identifiers"], has["description"]) >= 0.3
    # Rewording an error, or moving the code that raises it, touches the crash as surely as a fix does.
    return at_crash and described and (bool(has["says_fix"]) or names_cause) and not has["chore"]
