"""A search result, with the signals that placed it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from index.threads.model import ThreadKind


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
