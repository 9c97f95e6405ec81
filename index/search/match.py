"""What a search is asked, and its results with the signals that placed them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from index.threads.model import ThreadKind
from signatures import Report

MOST_MATCHES = 10


@dataclass(frozen=True, slots=True)
class Match:
    kind: ThreadKind
    number: int
    title: str
    confidence: float
    """How likely it is that this is the same problem, or its fix."""
    signals: Mapping[str, float] = field(default_factory=dict)
    comment_id: int | None = None
    """Set where it was a comment's traceback that matched."""
    shared_error: str = ""
    """The part of the error line that both reports show."""
    shared_site: str = ""
    """The innermost of the project's own frames, if it is the same in both."""


@dataclass(frozen=True, slots=True)
class Query:
    report: Report
    author: str = ""
    number: int | None = None
    """The issue that the report is from."""
    comment_id: int | None = None
    """The comment that the report is from."""
    excluded: Collection[int] = ()
    generic_errors: Collection[str] = ()


@dataclass(frozen=True, slots=True)
class SimilarReports:
    issues: list[Match]
    pulls: list[Match]
    """Pull requests that quote the same failure."""
    generic: bool
    summary: str
    repeats: Sequence[Match] = ()
    """Every issue that shows the same error, best first. `issues` has only the ten best matches of any kind."""
    people: frozenset[str] = frozenset()
    """Who else has reported this very failure, in an issue or a comment."""
