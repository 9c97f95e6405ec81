"""One webhook delivery, and what it is about."""

from dataclasses import dataclass, field
from datetime import UTC, datetime


@dataclass(frozen=True, slots=True)
class Delivery:
    guid: str
    event: str
    payload: bytes
    """The JSON, as it came."""
    github_repository: int | None = None
    number: int = 0
    comment_id: int | None = None
    received_at: datetime = field(default_factory=lambda: datetime.now(UTC))
