"""Writes a diagnosis's findings as one comment, in the reporter's language."""

from collections.abc import Sequence

from bot.checks.finding import Finding
from bot.render.evidence import how_checked
from bot.render.wording import Message, Wording, paragraphs
from signatures.facts import Language

_say = Wording(__name__)


def write_comment(findings: Sequence[Finding], language: Language, *, for_reporter: bool) -> str:
    headline, *others = findings
    steps = {str(step): step for finding in findings for step in finding.steps}
    parts = [
        *(headline.paragraphs or [_say("bold", text=headline.text)]),
        _say("also", facts=[finding.text for finding in others]) if others else None,
        how_checked(steps.values()),
        _say("footer" if for_reporter else "footer-for-others"),
    ]
    return paragraphs(parts, language)


def write_request(request: Message, language: Language) -> str:
    return paragraphs([request, _say("automated")], language)
