"""What each signal is worth in the ranking. docs/fix-search.md says what they mean."""

from dataclasses import dataclass
from functools import cached_property

from index.git.commits import Commit

# Fitted to vLLM's reports; `benchmarks/fix_search.py --fit` does that for any tracker.
# A signal that is not listed only gives a lead its reason.
FITTED = {
    "file": 2.9,
    "line": 1.0,
    "error_name": 2.2,
    "named_file": 2.2,
    "named_function": 1.8,
    "code_words": 3.8,
    "test_words": 4.5,
    "path_words": 1.7,
    "subject": 2.4,
    "subject_covered": 3.4,
    "title_covered": 3.3,
    "other_setup": -1.3,
    "says_fix": 1.4,
    "chore": -0.8,
    "newer_code": -2.1,
    "age": -5.2,
    "no_code": -1.0,
}
# Set by judgement: they need stored pull requests, and the fit had none.
WEIGHTS = FITTED | {"quotes_error": 4.0, "closes_issue": 30.0}


@dataclass(frozen=True)
class Candidate:
    commit: Commit
    signals: dict[str, float]

    @cached_property
    def score(self) -> float:
        return sum(WEIGHTS.get(name, 0) * value for name, value in self.signals.items())
