"""The issues and pull requests that may bear on a report, each with its reason in plain words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from bot.checks.inquiry import Inquiry
from bot.checks.regression import why_suspected
from bot.diagnosis.card.failure import is_placed
from bot.diagnosis.result import Diagnosis
from bot.render.wording import Message, Wording
from index.git.commits import Commit
from index.regression.span import Regression
from index.search.keywords import keywords
from index.search.match import Match

SHOWN = 3
SWEEP = 30
"""A change to so many files is about none of them."""
# Searches rank whatever there is, so a lead needs something in common that can be named, and enough of it.
_LIKELY = 0.15
_SIMILAR_ERROR = 0.75
_SPECIFIC_ERROR = 0.5
_SAME_TOPIC = 0.2
_SAME_SUBJECT = 0.75
_SIMILAR_REPORT = 0.75
"""Of the similarities of the two titles and of the two texts, added up."""
_TOUCHES = {"line": "line", "function": "function", "error_text": "error-text"}
# A suspect that touches the failure needs less of the range's weight than one that only shares words with the report.
_FIRM_SUSPICIONS = dict.fromkeys(
    ("why-line", "why-function", "why-crash_file", "why-error_name", "why-named_function"), 0.08
)
_WORDY_SUSPICIONS = {"why-subject": 0.5, "why-build_files": 0.5}
_FIRST_BAD = re.compile(r"first bad|bisect|\bintroduced (?:in|by|with)\b|二分", re.IGNORECASE)
_NUMBER = re.compile(r"(?:#|/pull/|/issues/)(\d{1,9})\b")
_FEWEST_SHARED_WORDS, _MOST_SHARED_WORDS = 2, 4
_FORM_PREFIX = re.compile(r"^(?:\[[^\]]{0,20}\]|[\w. ]{0,12}bug)\W*", re.IGNORECASE)
_WORD = re.compile(r"\w+(?:\.\w+)*")
_EMPTY_WORDS = frozenset(
    keywords("bug error fail failure fix issue problem model support add use run work crash no not")
)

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


@dataclass(frozen=True, slots=True)
class Suspected:
    commit: Commit
    reason: Message


def leads_of(diagnosis: Diagnosis) -> list[Lead]:
    """The best issues and possible fixes. What the report or the comment cites, or somebody rejected, is left out."""
    inquiry = diagnosis.inquiry
    rejected = {int(number) for each in inquiry.rejections if (number := each.subject.removeprefix("#")).isdigit()}
    linked = map(int, _NUMBER.findall(diagnosis.report.prose))
    skipped = {inquiry.question.number, *rejected, *linked, *(diagnosis.cited if diagnosis.comment else ())}
    title, what_ran = diagnosis.report.title, f"{diagnosis.package} {diagnosis.report.environment.model or ''}"

    def best(matches: Iterable[Match]) -> list[Lead]:
        told = [(m, why) for m in matches if m.number not in skipped and (why := reason_for(m, title, what_ran))]
        return [Lead(match, reason, _state(inquiry, match)) for match, reason in told[:SHOWN]]

    return [
        *best(match for match in diagnosis.matches if match.kind == "issue"),
        *best(match for match in diagnosis.matches if match.kind == "pull"),
    ]


def stated_range(inquiry: Inquiry) -> Regression | None:
    """A build that fails is no regression by itself: "still fails as of" reads much like "fails since"."""
    regression = inquiry.regression
    return regression if regression and (regression.good or _FIRST_BAD.search(inquiry.question.text)) else None


def suspects_of(diagnosis: Diagnosis) -> list[Suspected]:
    """Return the best suspects that have more against them than being in the range."""
    regression, suspects = stated_range(diagnosis.inquiry), diagnosis.suspects
    reasons = [Suspected(each.commit, why_suspected(each)) for each in suspects[:SHOWN]]
    if reasons and reasons[0].reason.key == "why-bisected":
        return reasons[:1]
    if regression is None:
        return []
    first_bad = None if regression.good else regression.bad
    if named := [each for each in suspects if first_bad and each.commit.sha.startswith(first_bad)]:
        return [Suspected(named[0].commit, _say("first-bad"))]
    if len(suspects) == 1 and regression.good and regression.bad:
        return [Suspected(suspects[0].commit, _say("only-change"))]
    least = _WORDY_SUSPICIONS | (_FIRM_SUSPICIONS if is_placed(diagnosis.inquiry) else {})
    weighed = zip(reasons, suspects, strict=False)
    firm = [told for told, each in weighed if told.reason.key in least and each.weight >= least[told.reason.key]]
    return [told for told in firm if told.reason.key != "why-crash_file" or len(told.commit.changes) < SWEEP]


def reason_for(match: Match, title: str = "", what_ran: str = "") -> Message | None:
    """Return what a match has in common with the report of this title, or None if a maintainer would not accept it.

    `what_ran` names the program and the model. Two reports that share only those are two bugs.
    """
    signals = match.signals
    if "same_error" in signals:
        if "other_stack" in signals and signals.get("specific_error", 0) < _SPECIFIC_ERROR:
            return None
        if "…" in match.shared_error:
            return _say("other-values")
        return _say(
            next((kind for kind in ("other_stack", "same_site") if kind in signals), "same_error").replace("_", "-")
        )
    if signals.get("closes_issue") or signals.get("named_as_fix"):
        return _say("closes" if signals.get("closes_issue") else "named-as-fix")
    shared = _shared_words(title, match.title)
    is_telling = len(shared) >= _FEWEST_SHARED_WORDS and any(_is_symptom(word, what_ran) for word in shared)
    in_title = _say("title", words=shared) if is_telling else None
    if match.kind == "pull":
        if signals.get("quotes_error", 0) >= _SIMILAR_ERROR:
            return _say("quotes")
        touches = next((_say(key) for name, key in _TOUCHES.items() if signals.get(name)), None)
        is_repair = signals.get("says_fix") or signals.get("subject_covered", 1) >= _SAME_SUBJECT
        return (touches or (in_title if is_repair else None)) if match.confidence >= _LIKELY else None
    is_alike = signals.get("title", 0) + signals.get("keywords", 0) >= _SIMILAR_REPORT
    if "generic_error" in signals:
        is_near = signals.get("keywords", 0) >= _SAME_TOPIC or match.confidence >= _LIKELY
        return _say("generic-error") if is_near and signals.get("similar_error") else None
    if signals.get("similar_error", 0) >= _SIMILAR_ERROR:
        return _say("similar-error")
    return in_title if is_alike and "other_error" not in signals else None


def _is_symptom(word: str, what_ran: str) -> bool:
    return word.replace("_", "").isalpha() and word[1:].islower() and word.lower() not in what_ran.lower()


def _shared_words(title: str, other: str) -> list[str]:
    """Return the words of `other` that both titles have, without those that any report has."""
    own = set(keywords(_FORM_PREFIX.sub("", title))) - _EMPTY_WORDS
    words = {stems[0]: word for word in _WORD.findall(_FORM_PREFIX.sub("", other)) if (stems := keywords(word))}
    return [word for stem, word in words.items() if stem in own][:_MOST_SHARED_WORDS]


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
