"""The `diagnosis` and `replies` sections of a repository's settings."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from bot.settings.failure_kinds import FAILURE_KINDS
from bot.settings.section import Section
from bot.verdicts import SpokenVerdict
from index.threads.maintainers import Maintainers
from index.threads.model import Actor
from signatures.facts import InstallMethod

CheckName = Literal[
    "regression",
    "name",
    "requirement",
    "earlier-report",
    "fixing-change",
    "environment",
    "docs",
    "guard",
    "stock-reply",
    "missing",
]
Pattern = Annotated[str, Field(min_length=3, max_length=200)]
"""A literal or a glob, never a regular expression: those can be made to run for ever."""


class DiagnosisSettings(Section):
    enabled: bool = True
    confidence: float = Field(default=0.85, ge=0.5, le=1)
    checks: dict[CheckName, bool] = Field(default_factory=dict)
    verdicts: dict[SpokenVerdict, bool] = Field(default_factory=dict)
    labels: dict[SpokenVerdict, str] = Field(default_factory=dict)
    install: dict[InstallMethod | Literal["unreleased"], str] = Field(default_factory=dict)
    """Commands shown in place of the usual ones; `{package}` and `{version}` are filled in."""
    generic_errors: tuple[Pattern, ...] = ()
    """Messages that prove nothing alone in this repository."""
    ask_for_missing: bool = False
    maintainers_issues: bool = False

    def covers(self, author: Actor, maintainers: Maintainers) -> bool:
        """Whether this person's issues get a diagnosis."""
        return not author.is_bot and (self.maintainers_issues or author not in maintainers)


class StockReply(Section):
    text: str = Field(min_length=1, max_length=10_000)
    match: tuple[Pattern, ...] = ()
    """Needed unless the reply's name is a built-in kind of failure."""


class Cause(Section):
    """A cause in the reporter's environment, beside those that the `environment` check knows."""

    match: tuple[Pattern, ...] = Field(min_length=1)
    text: str = Field(min_length=1, max_length=1000)
    package: str | None = Field(default=None, max_length=100)
    command: str | None = Field(default=None, max_length=200)


def _check_kinds(replies: dict[str, StockReply]) -> dict[str, StockReply]:
    for name, reply in replies.items():
        if not reply.match and name not in FAILURE_KINDS:
            raise ValueError(f"{name!r} needs `match`, since it is not one of {', '.join(FAILURE_KINDS)}")
    return replies


_TextOrReply = Annotated[
    StockReply, BeforeValidator(lambda value: {"text": value} if isinstance(value, str) else value)
]
Replies = Annotated[dict[str, _TextOrReply], AfterValidator(_check_kinds)]
