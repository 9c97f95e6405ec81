"""`regression`: a maintainer has recorded which change caused this bug, so the affected releases are known."""

from collections.abc import Iterator
from dataclasses import replace

from bot.checks.advice import go_back
from bot.checks.finding import Finding, Skipped
from bot.checks.fix_advice import how_to_get
from bot.checks.fix_check import check_commit
from bot.checks.inquiry import Inquiry
from bot.checks.repeats import repeats_of
from bot.render.wording import Message, Wording
from index.regression.affected import Affected, affected_by, recorded_cause
from index.regression.suspects import Suspect
from index.search.match import Match

# Each signal that can be a suspect's reason, with the least that it takes.
_REASONS = {
    **{"bisected": 1, "line": 0.2, "function": 0.2, "crash_file": 1, "error_name": 0.3, "subject": 0.4},
    **{"serves": 0.25, "named_file": 0.4, "report_names": 0.3, "file": 0.2, "path_words": 0.4, "backend": 1},
    **{"pin": 1, "code_words": 0.4, "files": 0.6},
}
_say = Wording(__name__)


def regression(inquiry: Inquiry) -> Iterator[Finding | Skipped]:
    """Once a fix is released, `earlier-report` gives it, and this only adds when the bug came."""
    knowledge, moment = inquiry.knowledge, inquiry.moment
    for number, match in _reports_of_this_bug(inquiry):
        if (cause := recorded_cause(knowledge, number, moment)) is None:
            continue
        if (affected := affected_by(knowledge, cause, number, moment)) is None:
            continue
        if knowledge.codebase.contains(cause, inquiry.build, moment).answer != "contains":
            yield Skipped(f"#{number} was caused by {affected.cause}, which this build is not shown to have.")
        elif not any(
            knowledge.codebase.contains(fix, inquiry.build, moment).answer == "contains" for fix in affected.fixes
        ):
            yield _finding(inquiry, number, match, affected)
        return


def why_suspected(suspect: Suspect) -> Message:
    """Name the most telling thing that a change has to do with the report."""
    reason = next((key for key, least in _REASONS.items() if suspect.signals.get(key, 0) >= least), "in-range")
    return _say(f"why-{reason}", name=suspect.served)


def in_words(affected: Affected) -> Message:
    if not affected.broken_from:
        key = "unreleased" if not affected.released_in else "never-broken" if affected.is_sure else "unsure"
        return _say(key, first=affected.released_in)
    key = "fixed" if affected.fixed_in else "broken"
    also = _say("also", releases=affected.also_in) if affected.also_in else None
    return _say(key, first=affected.broken_from, fixed=affected.fixed_in, also=also)


def _reports_of_this_bug(inquiry: Inquiry) -> Iterator[tuple[int, Match | None]]:
    """Yield the original that a maintainer named, which needs no error, and then the error's earlier reports."""
    knowledge, own = inquiry.knowledge, inquiry.question.number
    if not any(each.kind == "caused-by" for each in knowledge.corrections.all(inquiry.moment)):
        return
    if own and (ending := knowledge.resolution(own, inquiry.moment)) and ending.number != own:
        yield ending.number, Match("issue", ending.number, "", 1)
    for repeat in repeats_of(inquiry):
        if repeat.reaches() and not (repeat.is_contested or repeat.hides_other_cause):
            yield from (
                (number, repeat.match) for number in dict.fromkeys([repeat.match.number, repeat.resolution.number])
            )


def _finding(inquiry: Inquiry, number: int, match: Match | None, affected: Affected) -> Finding:
    fact = _say("fact", issue=number, cause=affected.cause, releases=in_words(affected))
    finding = Finding(check="regression", verdict=None, text=fact, subject=affected.cause, release=affected.broken_from)
    headline = _say("headline", issue=number, cause=affected.cause, releases=in_words(affected))
    if affected.revert and (check := check_commit(inquiry, affected.revert)).fix and check.verdict == "upgrade":
        advice = how_to_get(inquiry, check.verdict, check.fix)
        return replace(finding, verdict="upgrade", paragraphs=[headline, advice], fix=check.fix, basis=match)
    back = go_back(inquiry, None, affected.last_good) if affected.last_good and not affected.fixed_in else None
    if back is None:
        return finding
    step = replace(back, sentences=(_say("last-good", release=affected.last_good), *back.sentences[1:]))
    finding = replace(finding, text=_say("fact-and-step", fact=fact, step=step.inline))
    if affected.is_fix_merged:
        return finding
    return replace(finding, verdict="known", paragraphs=[headline, step.block], next_step="install", basis=match)
