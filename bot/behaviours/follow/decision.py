"""Whether to post, edit, withdraw or stay quiet. No I/O."""

from dataclasses import dataclass
from typing import Literal

Trigger = Literal["event", "command", "sweep"]
"""What led to the diagnosis: a new or changed issue, `/fixtrail diagnose`, or a deliberate look at older issues."""
CommentState = Literal["none", "posted", "deleted"]
Step = Literal["comment", "request", "withdraw", "nothing"]
"""`comment` and `request` post the report's one comment, or edit it if it exists."""

MARKED_WRONG = "somebody marked it wrong"
UNCHANGED = "the report has not changed since it went unanswered"


@dataclass(frozen=True, slots=True, kw_only=True)
class Situation:
    trigger: Trigger = "event"
    comment: CommentState = "none"
    is_same_report: bool = False
    """It was diagnosed before, with the same text."""
    had_verdict: bool = False
    was_withheld: str | None = None
    has_verdict: bool = False
    has_request: bool = False
    """There is no verdict, and the bot may ask for what is missing."""
    is_rejected: bool = False
    """Somebody marked this verdict wrong; with no verdict, any earlier one."""
    restraint: str | None = None
    """Why a first comment would be noise."""


@dataclass(frozen=True, slots=True)
class Decision:
    step: Step
    withheld: str | None = None


def decide(now: Situation) -> Decision:
    withheld = _why_withheld(now)
    is_posted = now.comment == "posted"
    if now.comment == "deleted":
        return Decision("nothing", withheld)
    if now.has_verdict and withheld is None:
        return Decision("comment")
    if now.has_request and (is_posted or not now.is_same_report or now.trigger == "sweep"):
        return Decision("request", withheld)
    if is_posted and (now.had_verdict or not now.is_same_report):
        return Decision("withdraw", withheld)
    return Decision("nothing", withheld)


def _why_withheld(now: Situation) -> str | None:
    if now.is_rejected and (now.has_verdict or now.had_verdict or now.was_withheld == MARKED_WRONG):
        return MARKED_WRONG
    if not now.has_verdict or now.comment != "none" or now.trigger == "command":
        return None
    # A label, a new setting or an upgrade of fixtrail must not break the silence on an old report.
    if now.is_same_report and now.trigger == "event":
        return now.was_withheld or UNCHANGED
    return now.restraint
