"""Puts one open issue into its group, and says what to do about it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

from bot.behaviours.backlog.closing import Closing, closing_of
from bot.behaviours.backlog.fixes import fix_name, merged_fixes, release_date, settled_by_thread
from bot.behaviours.backlog.snapshot import Snapshot
from bot.behaviours.backlog.steps import person_for, step_for
from bot.behaviours.follow.restraint import is_marked_wrong
from bot.behaviours.stale.conversation import UNTOLD, Turn
from bot.behaviours.stale.kinds import kind_of
from bot.behaviours.stale.moves import read_sentences
from bot.behaviours.stale.turn import last_word
from bot.checks.bisect_record import bisected_in
from bot.checks.inquiry import Inquiry
from bot.checks.regression import in_words
from bot.diagnosis.card.area import area_of, who_knows
from bot.diagnosis.card.facts import affected_by, contacts_for
from bot.diagnosis.card.leads import reason_for, stated_range
from bot.diagnosis.card.setup import setup_of
from bot.diagnosis.conclusion import Conclusion
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.diagnosis.result import Diagnosis
from bot.outbox.stamp import OwnPosts
from bot.render.markdown import plain
from bot.verdicts import VERDICTS
from index.regression.affected import affected_by as releases_affected
from index.regression.affected import recorded_cause
from index.search.confidence import may_share_cause
from index.threads.labels import label_means
from index.threads.model import Thread

Group = Literal["fixed", "duplicate", "explained", "lead", "missing", "waiting", "other"]
GROUPS: dict[Group, str] = {
    "fixed": "Fixed",
    "duplicate": "Duplicates",
    "explained": "Explained",
    "lead": "With a lead",
    "missing": "Waiting on the reporter",
    "waiting": "Waiting on maintainers",
    "other": "Other",
}
# Wording alone gives at most 0.49, so this is a high bar for reports without a failure.
WORTH_A_LOOK = 0.3
LONG_SILENCE = timedelta(days=30)
_BRIEF_SENTENCES = 2


@dataclass(frozen=True, slots=True)
class Judged:
    thread: Thread
    group: Group
    step: str
    """What to do."""
    reason: str
    """Markdown in which other people's text is escaped."""
    since: datetime
    comment_id: int | None = None
    """The comment that the reason rests on."""
    closing: Closing | None = None
    original: int | None = None
    release: str | None = None
    regression: str | None = None
    """Markdown: since when it is broken, and by what."""
    who: tuple[str, ...] = ()
    """Who should look."""
    people: frozenset[str] = frozenset()
    has_news: bool = False
    """The group rests on a diagnosis that the reporter could be told."""


def judge(tracker: Snapshot, thread: Thread, *, by_thread_alone: bool = False) -> Judged:
    """`by_thread_alone` leaves out the diagnosis, which takes nearly all of the time."""
    knowledge = tracker.knowledge
    judged, people = _by_ending(tracker, thread), tracker.users_in(thread)
    if by_thread_alone or (judged and judged.closing):
        turn = tracker.turn(thread)
        judged = judged or _by_silence(tracker, thread, turn) or _by_turn(tracker, thread, turn)
        return replace(judged, people=frozenset(people), who=_involved(tracker, thread, turn))
    diagnosis = diagnose(knowledge, question_about(knowledge, thread), tracker.settings, tracker.as_of)
    turn = tracker.turn(thread, lambda _: Conclusion.of(diagnosis))
    judged = (
        judged
        or _by_known_fix(tracker, thread, diagnosis)
        or _by_silence(tracker, thread, turn)
        or (None if turn.ground in ("bisecting", "bisected") else _by_diagnosis(tracker, thread, diagnosis, turn))
        or _by_turn(tracker, thread, turn)
    )
    return replace(
        judged,
        people=frozenset(people | affected_by(diagnosis.inquiry)),
        regression=None if judged.group == "fixed" else _regression(tracker, thread, diagnosis.inquiry),
        who=_involved(tracker, thread, turn) or _experts(diagnosis.inquiry),
    )


def _by_ending(tracker: Snapshot, thread: Thread) -> Judged | None:
    """Judge by what the thread itself has concluded."""
    repository = tracker.knowledge.repository
    if settled := settled_by_thread(tracker, thread):
        fix, release = settled.fix, settled.fix.first_release if settled.fix else None
        name = fix_name(fix.pulls, fix.commit) if fix and (fix.pulls or fix.commit) else None
        closing = closing_of(repository, thread, "fixed" if fix else "works", fix=name, release=release)
        facts = settled.facts, settled.since, settled.comment_id
        return Judged(thread, "fixed", "Close it.", *facts, closing, release=release)
    resolution = tracker.resolution(thread.number)
    if resolution and resolution.number != thread.number:
        return _marked_duplicate(
            tracker, thread, resolution.number, is_lost=resolution.ending in ("timed-out", "closed")
        )
    if fix := next((fix for fix in merged_fixes(tracker, thread.number) if fix.is_unreleased), None):
        reason = f"Fixed by {fix_name(fix.pulls, fix.commit)}, which is in no release yet."
        return Judged(thread, "explained", "Release the fix.", reason, fix.merged_at or fix.named_at)
    return None


def _marked_duplicate(tracker: Snapshot, thread: Thread, original: int, *, is_lost: bool) -> Judged:
    own = tracker.knowledge.resolution(thread.number, tracker.as_of, follow_duplicates=False)
    since, comment_id = (
        (own.source.created_at, own.source.comment_id) if own and own.source else (thread.created_at, None)
    )
    marked = Judged(thread, "duplicate", "Close it.", f"Marked as a repeat of #{original}.", since, comment_id)
    if is_lost:
        return replace(
            marked, step=f"Reopen #{original} or keep this one: that was closed unsolved.", original=original
        )
    if tracker.is_contested(thread, since):
        return replace(marked, step="Read what was said since, then close it.", original=original)
    closing = closing_of(tracker.knowledge.repository, thread, "duplicate", original=original)
    return replace(marked, closing=closing, original=original)


def _by_silence(tracker: Snapshot, thread: Thread, turn: Turn) -> Judged | None:
    """Closing for silence loses the report, so nobody else may have the problem, and nobody may have kept it."""
    since = max(turn.since, last_word(thread))
    if tracker.known_until - since < LONG_SILENCE or not _owes_an_answer(tracker, thread, turn):
        return None
    is_kept = any(label_means(meaning, label) for label in thread.labels for meaning in ("keep_open", "invitation"))
    is_alone = len(tracker.users_in(thread)) == 1 and thread.author not in tracker.maintainers
    if is_kept or thread.milestone or not is_alone or kind_of(thread) == "feature":
        return None
    closing = closing_of(tracker.knowledge.repository, thread, "silent", day=since.date())
    step = "Close it: the reporter is silent."
    return Judged(thread, "missing", step, _sentence(turn.reason), since, turn.comment_id, closing)


def _owes_an_answer(tracker: Snapshot, thread: Thread, turn: Turn) -> bool:
    """Whether the last word asks the reporter for something, and no maintainer ever took the problem on."""
    said = [each for each in thread.visible_comments if not each.author.is_bot]
    if turn.ground not in ("asks", "labelled-waiting", "told-to-upgrade", "asked-for-error"):
        return False
    by_team = [each for c in said if c.author.login != thread.author.login for each in read_sentences(c.body)]
    if any(each.claim(kind) for each in by_team for kind in ("promises", "confirms-bug", "proposes-fix", "names-fix")):
        return False
    by_reporter = (each for c in said if c.author.login == thread.author.login for each in read_sentences(c.body))
    if any(each.claim("is_over") for each in by_reporter):
        return False
    if turn.ground != "asks":
        return True
    last = read_sentences(said[-1].body) if said[-1].id == turn.comment_id else []
    is_brief = len(last) <= _BRIEF_SENTENCES
    last = [each for each in last if "¤" not in each.text]  # "Please check this page" is an answer.
    return any(
        each.says("requests") or (each.says("question") and (is_brief or each.says("addresses"))) for each in last
    )


def _is_told(diagnosis: Diagnosis) -> bool:
    return diagnosis.comment is not None and not is_marked_wrong(diagnosis.keys, diagnosis.inquiry.rejections)


def _by_known_fix(tracker: Snapshot, thread: Thread, diagnosis: Diagnosis) -> Judged | None:
    """No person has tied this fix to this report, so it is offered for closing only if the build lacks it."""
    fix, basis, verdict = diagnosis.fix, diagnosis.basis, VERDICTS[diagnosis.verdict]
    if not (_is_told(diagnosis) and fix and fix.first_release and verdict.means_upgrade):
        return None
    names, release = ", ".join(fix.names), fix.first_release
    like = f"Same failure as #{basis.number}, fixed" if basis and basis.kind == "issue" else "Fixed"
    reason = f"{like}{f' by {names}' if names else ''} in {plain(release)}."
    since = max(thread.created_at, release_date(tracker, release) or thread.created_at)
    told = Judged(thread, "fixed", "Check the fix, then close it.", reason, since, release=release, has_news=True)
    if not verdict.lacks_fix or fix.package or tracker.is_contested(thread, since):
        return told
    closing = closing_of(tracker.knowledge.repository, thread, "fixed", fix=names, release=release)
    return replace(told, step="Close it.", closing=closing)


def _by_diagnosis(tracker: Snapshot, thread: Thread, diagnosis: Diagnosis, turn: Turn) -> Judged | None:
    rejected = {rejection.subject for rejection in diagnosis.inquiry.rejections}
    matches = [m for m in diagnosis.matches if f"#{m.number}" not in rejected and m.confidence >= WORTH_A_LOOK]
    # Of two reports, the later one points at the earlier.
    matches = [m for m in matches if m.kind == "pull" or m.number < thread.number]
    same = [m.number for m in matches if m.kind == "issue" and may_share_cause(m.signals) and not m.comment_id]
    headline, since = diagnosis.headline if _is_told(diagnosis) else None, thread.created_at
    is_about_code = headline is not None and (diagnosis.basis is None or diagnosis.basis.kind == "pull")
    still_open = [each.number for each in tracker.threads(same) if each.state == "open"]
    cited = [headline.resolution.number] if headline and headline.resolution and headline.basis in matches else []
    originals = still_open or [number for number in cited if same and number < thread.number]
    if originals and not is_about_code and diagnosis.verdict != "has-fix":
        original, step = min(originals), "Compare the two, then close this one."
        reason = f"Same failure as #{original}."
        return Judged(thread, "duplicate", step, reason, since, original=original, has_news=headline is not None)
    if turn.waiting_on == "reporter" and turn.ground not in UNTOLD:
        return None
    if headline:
        is_explained = diagnosis.verdict != "has-fix" and (diagnosis.basis is None or diagnosis.fix is not None)
        group, step = ("explained", "Tell the reporter.") if is_explained else ("lead", "Check this lead.")
        return Judged(thread, group, step, str(headline.text).replace("**", ""), since, has_news=True)  # type: ignore[arg-type]
    for match in sorted(matches, key=lambda match: -match.confidence) if turn.hold else ():
        if why := reason_for(match, thread.title):
            return Judged(thread, "lead", "Check this lead.", f"#{match.number}: {why}.", since)
    if diagnosis.request and turn.ground in ("unanswered", "lacks-error") and kind_of(thread) == "bug":
        missing = str(diagnosis.findings[0].text)
        return Judged(thread, "missing", "Ask for what is missing.", missing, since, has_news=True)
    return None


def _by_turn(tracker: Snapshot, thread: Thread, turn: Turn) -> Judged:
    if thread.author in tracker.maintainers:
        return Judged(thread, "other", "Leave it to its author.", "A maintainer's own issue.", thread.created_at)
    if turn.hold and tracker.lacks_comments:
        return Judged(thread, "waiting", "Look at it.", "It is still open.", thread.created_at)
    groups: dict[str, Group] = {"maintainers": "waiting", "reporter": "missing"}
    group = groups.get(turn.waiting_on, "other")
    is_long = group == "missing" and tracker.known_until - max(turn.since, last_word(thread)) >= LONG_SILENCE
    step = "Ask once more, or close it." if is_long else step_for(turn)
    return Judged(thread, group, step, _sentence(turn.reason), turn.since, turn.comment_id)


def _regression(tracker: Snapshot, thread: Thread, inquiry: Inquiry) -> str | None:
    knowledge, moment, history = tracker.knowledge, tracker.as_of, tracker.knowledge.codebase.history
    cause = recorded_cause(knowledge, thread.number, moment)
    if affected := cause and releases_affected(knowledge, cause, thread.number, moment):
        return f"Caused by {affected.cause}. {in_words(affected)}"
    found = bisected_in(thread, OwnPosts("", tracker.maintainers))
    if commit := history and found and history.find(found):
        return f"A bisection ended at {fix_name(filter(None, [commit.pull]), commit.sha)}."
    if (regression := stated_range(inquiry)) is None:
        return None
    ends = {"worked in": regression.good, "fails in": regression.bad}
    return f"Reportedly {' and '.join(f'{verb} {plain(name, 30)}' for verb, name in ends.items() if name)}."


def _involved(tracker: Snapshot, thread: Thread, turn: Turn) -> tuple[str, ...]:
    return tuple(filter(None, [person_for(tracker, thread, turn)]))


def _experts(inquiry: Inquiry) -> tuple[str, ...]:
    owners, authors = who_knows(inquiry, area_of(inquiry))
    return tuple(contacts_for(inquiry, setup_of(inquiry)) or owners or authors)[:2]


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
