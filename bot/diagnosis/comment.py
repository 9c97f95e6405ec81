"""Writes a diagnosis's findings as one comment, in the reporter's language."""

from collections.abc import Sequence

from bot.checks.finding import Finding
from bot.checks.fix_advice import PROMISE
from bot.render.evidence import how_checked
from bot.render.wording import Message, Wording, paragraphs
from signatures.facts import Language

_say = Wording(__name__)


def write_comment(findings: Sequence[Finding], language: Language, *, for_reporter: bool) -> str:
    footer = _say("footer" if for_reporter else "footer-for-others")
    return paragraphs([*_body(findings), how_checked(_steps(findings)), footer], language)


def write_for_terminal(findings: Sequence[Finding], language: Language) -> str:
    """Without the comment's HTML, and without its promise to come back."""
    steps = _steps(findings)
    text = paragraphs([*_body(findings), _say("steps", steps=steps) if steps else None], language)
    return text.replace(PROMISE.text(language), "")


def _body(findings: Sequence[Finding]) -> list[Message | str | None]:
    headline, *others = findings
    also = _say("also", facts=[finding.text for finding in others]) if others else None
    return [*(headline.paragraphs or [_say("bold", text=headline.text)]), also]


def _steps(findings: Sequence[Finding]) -> list[Message]:
    return list({str(step): step for finding in findings for step in finding.steps}.values())


def write_request(request: Message, language: Language) -> str:
    return paragraphs([request, _say("automated")], language)
