"""Puts one open issue into its group."""

from dataclasses import dataclass, replace
from typing import Literal

from bot.behaviours.backlog.fixes import fix_name, merged_fixes, settled_by_thread
from bot.behaviours.backlog.snapshot import Snapshot
from bot.behaviours.follow.restraint import is_marked_wrong
from bot.behaviours.stale.kinds import kind_of
from bot.diagnosis.card.facts import affected_by
from bot.diagnosis.card.leads import reason_for
from bot.diagnosis.conclusion import Conclusion
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.diagnosis.result import Diagnosis
from bot.verdicts import VERDICTS
from index.threads.model import Thread

Group = Literal["fixed", "duplicate", "explained", "lead", "missing", "waiting", "other"]
GROUPS: dict[Group, str] = {
    "fixed": "Fixed and released: can be closed",
    "duplicate": "Duplicates",
    "explained": "Explained",
    "lead": "With a lead",
    "missing": "Missing information",
    "waiting": "Waiting on maintainers",
    "other": "Other",
}
# Wording alone gives at most 0.49, so this is a high bar for reports without a failure.
WORTH_A_LOOK = 0.3


@dataclass(frozen=True, slots=True)
class Judged:
    thread: Thread
    group: Group
    reason: str
    """Markdown in which other people's text is escaped."""
    original: int | None = None
    release: str | None = None
    people: frozenset[str] = frozenset()
    has_news: bool = False
    """The group rests on a diagnosis that the reporter could be told."""


def judge(tracker: Snapshot, thread: Thread) -> Judged:
    question = question_about(tracker.knowledge, thread)
    diagnosis = diagnose(tracker.knowledge, question, tracker.settings, tracker.as_of)
    judged = (
        _by_thread(tracker, thread)
        or _by_diagnosis(tracker, thread, diagnosis)
        or _by_lead(thread, diagnosis)
        or _by_turn(tracker, thread, diagnosis)
    )
    return replace(judged, people=frozenset(tracker.users_in(thread) | affected_by(diagnosis.inquiry)))


def _by_thread(tracker: Snapshot, thread: Thread) -> Judged | None:
    resolution = tracker.resolution(thread.number)
    is_duplicate = resolution is not None and resolution.number != thread.number
    if settled := settled_by_thread(tracker, thread):
        return Judged(thread, "fixed", settled.facts, release=settled.fix.first_release if settled.fix else None)
    if resolution and is_duplicate:
        return Judged(thread, "duplicate", f"Marked as a repeat of #{resolution.number}.", resolution.number)
    if fix := next((fix for fix in merged_fixes(tracker, thread.number) if fix.is_unreleased), None):
        return Judged(thread, "explained", f"Fixed by {fix_name(fix.pulls, fix.commit)}, which is in no release yet.")
    return None


def _by_diagnosis(tracker: Snapshot, thread: Thread, diagnosis: Diagnosis) -> Judged | None:
    headline, fix, basis = diagnosis.headline, diagnosis.fix, diagnosis.basis
    if headline is None or diagnosis.comment is None or is_marked_wrong(diagnosis.keys, diagnosis.inquiry.rejections):
        return None
    told = Judged(thread, "explained", str(headline.text).replace("**", ""), has_news=True)
    if fix and fix.first_release and VERDICTS[diagnosis.verdict].means_upgrade:
        by = f" by {', '.join(fix.names)}" if fix.names else ""
        like = f"Same failure as #{basis.number}, fixed" if basis and basis.kind == "issue" else "Fixed"
        return replace(told, group="fixed", reason=f"{like}{by} in {fix.first_release}.", release=fix.first_release)
    if basis is None:
        return told
    if diagnosis.verdict == "has-fix":
        return replace(told, group="lead")
    if basis.kind == "pull":
        return told if fix else replace(told, group="lead")
    original = headline.resolution.number if headline.resolution else basis.number
    is_sure = basis.confidence >= tracker.settings.diagnosis.confidence and not basis.comment_id
    if is_sure and original < thread.number:
        return replace(told, group="duplicate", original=original)
    return told if fix else replace(told, group="lead")


def _by_lead(thread: Thread, diagnosis: Diagnosis) -> Judged | None:
    rejected = {rejection.subject for rejection in diagnosis.inquiry.rejections}
    # Reports that are worded alike and show different errors are about two models, or two bugs.
    matches = [m for m in diagnosis.matches if f"#{m.number}" not in rejected and "other_error" not in m.signals]
    best = max(matches, key=lambda match: match.confidence, default=None)
    if best and best.confidence >= WORTH_A_LOOK and (reason := reason_for(best)):
        return Judged(thread, "lead", f"#{best.number}: {reason}.")
    return None


def _by_turn(tracker: Snapshot, thread: Thread, diagnosis: Diagnosis) -> Judged:
    spoken = tracker.spoken_turn(thread)
    if diagnosis.request and spoken.ground == "unanswered" and kind_of(thread) == "bug":
        return Judged(thread, "missing", str(diagnosis.findings[0].text), has_news=True)
    if thread.author in tracker.maintainers:
        return Judged(thread, "other", "A maintainer's own issue.")
    owed = tracker.turn_owed(thread, lambda _: Conclusion.of(diagnosis))
    if owed and tracker.lacks_comments:
        return Judged(thread, "waiting", f"Open for {tracker.days_since(thread.created_at):,} days.")
    if owed:
        return Judged(thread, "waiting", f"Since {owed.since:%Y-%m-%d}: {owed.reason}.")
    return Judged(thread, "other", "Nothing is asked of the maintainers." if spoken.hold else _sentence(spoken.reason))


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
