"""What each signal is worth. docs/fix-search.md says what they mean."""

from dataclasses import dataclass
from functools import cached_property

from index.code.git.commits import Commit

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


@dataclass(frozen=True)
class Candidate:
    commit: Commit
    signals: dict[str, float]

    @cached_property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.signals.items())
