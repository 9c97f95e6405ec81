"""The issues and pull requests that may bear on a report, each with its reason in plain words."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.checks.inquiry import Inquiry
from bot.diagnosis.result import Diagnosis
from bot.render.wording import Message, Wording
from index.search.match import Match

SHOWN = 3
# Searches rank whatever there is. With less in common than this, the best of it is no lead.
_FAINTEST_SIGNAL = 0.05
_FAINTEST_CONFIDENCE = 0.005
_SAME_ERROR = ("same_error", "generic_error")
# The first that a match has is its reason.
_REASONS = {
    "closes_issue": "closes",
    "quotes_error": "quotes",
    "line": "line",
    "function": "function",
    "error_text": "error-text",
    "file": "file",
    "named_file": "named",
    "named_function": "named",
    "similar_error": "similar-error",
    **dict.fromkeys(("keywords", "title", "meaning", "subject"), "wording"),
}

_say = Wording(__name__)


@dataclass(frozen=True, slots=True)
class Lead:
    match: Match
    reason: Message
    state: Message

    def to_json(self) -> dict[str, object]:
        match = self.match
        about = {"kind": match.kind, "number": match.number, "title": match.title}
        return about | {"reason": str(self.reason), "state": str(self.state)}


def leads_of(diagnosis: Diagnosis) -> list[Lead]:
    """The best issues and possible fixes. What the comment cites, or somebody rejected, is left out."""
    inquiry = diagnosis.inquiry
    rejected = {int(number) for each in inquiry.rejections if (number := each.subject.removeprefix("#")).isdigit()}
    skipped = {inquiry.question.number, *rejected, *(diagnosis.cited if diagnosis.comment else ())}

    def best(matches: Iterable[Match]) -> list[Lead]:
        told = [(m, reason) for m in matches if m.number not in skipped and (reason := reason_for(m))]
        return [Lead(match, reason, _state(inquiry, match)) for match, reason in told[:SHOWN]]

    return [
        *best(match for match in diagnosis.matches if match.kind == "issue"),
        *best(match for match in diagnosis.matches if match.kind == "pull"),
    ]


def reason_for(match: Match) -> Message | None:
    """What a match has in common with the report. None if that is next to nothing."""
    signals = match.signals
    if signals.keys() & _SAME_ERROR:
        kinds = ("other_stack", "generic_error", "same_site")
        return _say(next((kind for kind in kinds if kind in signals), "same_error").replace("_", "-"))
    if match.confidence < _FAINTEST_CONFIDENCE:
        return None
    return next((_say(key) for name, key in _REASONS.items() if signals.get(name, 0) >= _FAINTEST_SIGNAL), None)


def _state(inquiry: Inquiry, match: Match) -> Message:
    knowledge, moment = inquiry.knowledge, inquiry.moment
    if match.kind == "pull":
        pull = knowledge.threads.get(match.number, moment)
        return _say("merged" if pull is None or pull.merged_at else pull.state)
    ending = knowledge.resolution(match.number, moment)
    if ending is None:
        return _say("open")
    if ending.ending == "fixed" and (release := knowledge.packages.status(ending.fixes[0].fix, moment).first_release):
        return _say("fixed-in", release=release)
    return _say("closed" if ending.ending in ("duplicate", "declined") else ending.ending)
