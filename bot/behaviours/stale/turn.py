"""Whose turn an issue is: from its conversation, its fix, its diagnosis and its labels."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from bot.behaviours.follow.restraint import is_marked_wrong, is_muted
from bot.behaviours.stale.conversation import Turn, turn_in_conversation
from bot.behaviours.stale.moves import is_only_command
from bot.behaviours.stale.traces import STAMP, is_ours, last_event
from bot.checks.bisect_record import latest_bisection
from bot.diagnosis.conclusion import Conclusion
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import question_about
from bot.outbox.stamp import OwnPosts
from bot.settings.diagnosis import DiagnosisSettings
from bot.settings.repository import RepositorySettings
from bot.settings.stale import StaleSettings
from bot.verdicts import VERDICTS
from index.knowledge import Knowledge
from index.threads.labels import label_means
from index.threads.model import Thread
from index.threads.resolution import NamedFix, Resolution

Conclude = Callable[[Thread], Conclusion]

# A person has had the last word on these, whatever the diagnosis finds.
_BEYOND_DIAGNOSIS = ("solved", "settles", "duplicate", "asks")


def whose_turn(
    knowledge: Knowledge,
    thread: Thread,
    moment: datetime | None = None,
    settings: RepositorySettings | None = None,
    conclude: Conclude | None = None,
) -> Turn:
    """With a `moment`, only what existed then is used. The issue is diagnosed if need be, by `conclude` if given."""
    settings = settings or RepositorySettings()
    thread = thread.as_of(moment)
    spoken = turn_in_conversation(thread, knowledge.maintainers(moment), knowledge.repository.name, knowledge.package)

    def diagnosed(thread: Thread) -> Conclusion:
        return Conclusion.of(diagnose(knowledge, question_about(knowledge, thread), settings, moment))

    resolution = knowledge.resolution(thread.number, moment)
    return turn_given(knowledge, thread, spoken, resolution, moment, settings, conclude or diagnosed)


def turn_given(
    knowledge: Knowledge,
    thread: Thread,
    spoken: Turn,
    resolution: Resolution | None,
    moment: datetime | None,
    settings: RepositorySettings,
    conclude: Conclude | None,
) -> Turn:
    """Return the turn, for a caller that has read the conversation and the ending. Only `conclude` diagnoses."""
    turn = _by_resolution(knowledge, thread, spoken, resolution, moment) or _by_bisection(knowledge, thread, spoken)
    if turn is None and conclude and spoken.ground not in _BEYOND_DIAGNOSIS:
        turn = _by_diagnosis(knowledge, conclude(thread), thread, spoken, settings.diagnosis, moment)
    turn = turn or spoken
    return _by_labels(thread, turn, settings.stale) or turn


def _by_bisection(knowledge: Knowledge, thread: Thread, spoken: Turn) -> Turn | None:
    """A bisection decides the turn until people have gone on talking."""
    if not any(STAMP in comment.body for comment in thread.comments):
        return None
    if (record := latest_bisection(thread, OwnPosts("", knowledge.maintainers()))) is None:
        return None
    comments = {comment.id: comment for comment in thread.visible_comments}
    if (last := comments.get(record.proposed_after)) is None:
        return None
    if record.proposed:
        is_reporters = last.author.login == thread.author.login or not record.tests
        has_gone_on = last_word(thread) > last.created_at
        return Turn("bisecting", last.created_at, last.id) if is_reporters and not has_gone_on else None
    deciding = comments.get(spoken.comment_id or 0)
    return None if deciding and deciding.created_at > last.created_at else Turn("bisected", last.created_at, last.id)


def _by_resolution(
    knowledge: Knowledge, thread: Thread, spoken: Turn, resolution: Resolution | None, moment: datetime | None
) -> Turn | None:
    if resolution is None:
        return None
    if resolution.duplicates or resolution.duplicate_of:
        return None if spoken.ground in ("replied", "joined") else replace(spoken, ground="duplicate")
    turns = [turn for named in resolution.fixes if (turn := _by_fix(knowledge, named, moment))]
    if pending := next((turn for turn in turns if turn.hold), None):
        return pending
    # A release settles what was said before it. What is said after may be about the release itself.
    is_settled = bool(turns) and last_word(thread) <= turns[0].since
    return turns[0] if is_settled and spoken.waiting_on != "reporter" else None


def _by_fix(knowledge: Knowledge, named: NamedFix, moment: datetime | None) -> Turn | None:
    """None where neither git nor a stored pull request tells how far the fix has come."""
    since, comment_id = named.source.created_at, named.source.comment_id
    pulls = knowledge.threads.get_many(named.fix.pulls, moment).values()
    if proposed := next((pull for pull in pulls if pull.state == "open"), None):
        return Turn("open-fix", since, comment_id, proposed.number)
    status = knowledge.packages.status(named.fix, moment)
    pull = next(iter(named.fix.pulls), None)
    if status.reverted:
        return Turn("reverted", since, comment_id, pull)
    releases = knowledge.codebase.releases(moment)
    if status.first_release:
        dates = [release.date for release in releases if release.version == status.first_release and release.date]
        return Turn("released", max([since, *dates]), comment_id, pull)
    if status.merged and releases:
        return Turn("unreleased", since, comment_id, pull)
    # With no release known, there is none to wait for.
    merges = [pull.merged_at for pull in pulls if pull.merged_at]
    return Turn("merged", max([since, *merges]), comment_id, pull) if status.merged or merges else None


def _by_diagnosis(
    knowledge: Knowledge,
    diagnosis: Conclusion,
    thread: Thread,
    spoken: Turn,
    settings: DiagnosisSettings,
    moment: datetime | None,
) -> Turn | None:
    corrections = knowledge.corrections.about(thread.number, moment)
    told = next((c for c in reversed(thread.comments) if is_ours(c.author, c.body, "diagnosis:")), None)
    if is_marked_wrong(diagnosis.keys, corrections):
        return None
    pull = next(iter(diagnosis.fix.pulls if diagnosis.fix else diagnosis.open_pulls), None)
    if ground := _holding_ground(diagnosis):
        is_news = told or not spoken.hold
        return Turn(ground, spoken.since, told.id if told else spoken.comment_id, pull) if is_news else None
    if not spoken.hold:
        return None
    can_upgrade = VERDICTS[diagnosis.verdict].means_upgrade
    lacks_error = settings.ask_for_missing and spoken.ground == "unanswered" and diagnosis.lacks_error
    if told:
        ground = "told-to-upgrade" if can_upgrade else "asked-for-error" if lacks_error else None
        return Turn(ground, told.created_at, told.id) if ground and last_word(thread) <= told.created_at else None
    may_speak = settings.enabled and settings.covers(thread.author, knowledge.maintainers(moment))
    if not may_speak or is_muted(corrections):
        return None
    if can_upgrade and _is_ended_by_release(knowledge, diagnosis, thread, spoken, moment):
        return Turn("can-upgrade", spoken.since, None, pull)
    return Turn("lacks-error", spoken.since) if lacks_error else None


def _is_ended_by_release(
    knowledge: Knowledge, diagnosis: Conclusion, thread: Thread, spoken: Turn, moment: datetime | None
) -> bool:
    """What people said after the release may be about the release itself."""
    fix = diagnosis.fix
    if fix is None or not VERDICTS[diagnosis.verdict].lacks_fix:
        return False
    releases = knowledge.packages.named(fix.package, moment).releases(moment)
    dates = [release.date for release in releases if release.version == fix.first_release and release.date]
    return last_word(thread) <= max([thread.created_at, *dates]) or spoken.ground == "unanswered"


def _holding_ground(diagnosis: Conclusion) -> str | None:
    if diagnosis.verdict in ("has-fix", "unreleased"):
        return diagnosis.verdict
    return "open-fix" if diagnosis.verdict == "known" and diagnosis.open_pulls else None


def _by_labels(thread: Thread, turn: Turn, settings: StaleSettings) -> Turn | None:
    """A label that a person added says more than anything that was said before it."""
    for label in thread.labels:
        added = last_event(thread, "labeled", label)
        if added and added.actor.is_bot:
            continue
        if label_means("dismissed", label):
            return Turn("dismissed", added.created_at if added else turn.since)
        is_latest = added is not None and added.created_at >= max(turn.since, last_word(thread))
        if added and is_latest and turn.hold and settings.means_waiting(label):
            return Turn("labelled-waiting", added.created_at)
    return None


def last_word(thread: Thread) -> datetime:
    by_people = (comment for comment in reversed(thread.visible_comments) if not comment.author.is_bot)
    spoken = (comment.created_at for comment in by_people if not is_only_command(comment.body))
    return next(spoken, thread.created_at)
