"""What each signal is worth in the ranking. Signals run from 0 to 1, and rare words and files count for more."""

from dataclasses import dataclass
from functools import cached_property

from index.git.commits import Commit

# Fitted to vLLM's reports; `benchmarks/fix_search.py --fit` does that for any tracker.
# A signal that is not listed only gives a lead its reason.
FITTED = {
    "file": 2.9,  # It touches a file of the traceback.
    "line": 1.0,  # It touches a line of the traceback.
    "error_name": 2.2,  # It edits an identifier that the error names.
    "named_file": 2.2,  # It touches a file that the reporter wrote out.
    "named_function": 1.8,  # Likewise, a function.
    "code_words": 3.8,  # Its changed lines have the report's words.
    "test_words": 4.5,  # Its new tests have them.
    "path_words": 1.7,  # Its paths have them.
    "subject": 2.4,  # Its subject shares words with the report.
    "subject_covered": 3.4,  # The share of its subject that is in the report.
    "title_covered": 3.3,  # The share of the report's title that is in its subject.
    "other_setup": -1.3,  # It is for another backend or model.
    "says_fix": 1.4,  # It calls itself a fix.
    "chore": -0.8,  # It is a clean-up.
    "newer_code": -2.1,  # It edits lines that are newer than the build.
    "age": -5.2,  # The build is unknown, and the change is old.
    "no_code": -1.0,  # It touches no code.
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
