"""The guard at work: on every event, before each comment, and in a daily sweep that gets ahead of silent bots."""

from collections.abc import Iterable

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow.issue import Follower
from bot.behaviours.stale.case import Case, CaseReader
from bot.behaviours.stale.plan import RELEASED, SPOKE_LAST, TURNED_OFF, Plan, plan_for, why_unguarded
from bot.behaviours.stale.policies.advice import holding_label
from bot.behaviours.stale.policies.policy import Policy
from bot.behaviours.stale.traces import (
    COMMANDED_PURPOSE,
    PURPOSE,
    closed_by_stale_bot,
    is_ours,
    last_event,
)
from bot.diagnosis.conclusion import Conclusion
from bot.diagnosis.reports import question_about
from bot.jobs import tasks
from bot.outbox.actions import Action, AddLabel, PostComment, RemoveLabel, Reopen
from index.threads.model import Thread

SWEEP = "stale-sweep"
_COVER = "stale-cover"
"""The outbox purpose of a label that goes ahead of a comment."""


def guard_thread(context: Context, event: IssueEvent) -> Iterable[Action]:
    threads, reader = context.knowledge.threads, _reader(context)
    thread = threads.get(event.thread.number)
    if thread is None:
        return ()
    plan = plan_for(case := reader.case(thread), may_lift=context.has_history)
    if any(isinstance(action, Reopen) for action in plan.actions):
        # A delivery does not say what closed the issue, and a merge bot looks like a stale bot without that.
        if (thread := context.current(thread.number)) is None:
            return ()
        for pull in threads.each(threads.pulls_closing(thread.number)):
            if pull.state == "open":  # The merge's own delivery may come later.
                context.current(pull.number)
        plan = plan_for(case := reader.case(thread), may_lift=context.has_history)
    for entry in context.outbox.entries(thread.number, state="pending"):
        if _is_overtaken(entry.action, case, plan):
            context.outbox.withdraw(entry, "the issue changed while this waited")
    if plan.tells and (reported := (follower := Follower(context, thread)).own_report()):
        follower.update(reported, follower.diagnose(reported), "sweep")
    return plan.actions


def sweep(context: Context) -> Iterable[Action]:
    """Queue the issues that need something done, so that one worker at a time decides about each."""
    threads, reader = context.knowledge.threads, _reader(context)
    for thread in threads.each(threads.numbers(state="open")):
        if not plan_for(reader.case(thread), may_lift=context.has_history).is_idle:
            context.jobs.add(tasks.CHANGED, context.repository.github_id, thread.number)
    return ()


def why_comment_would_close(context: Context, thread: Thread) -> str | None:
    """Say why a new comment of ours would get this thread closed, as some stale scripts take it for their warning.

    Where an exempt label prevents that, record the label and return None. It must be sent before the comment.
    """
    if thread.state == "closed" or is_ours(thread.author, thread.body):
        return None
    reader = _reader(context)
    for policy in reader.detected.policies:
        is_at_risk = policy.closes_on(context.login) and policy.applies_to(thread) and reader.is_running(policy)
        if is_at_risk and (obstacle := _cover(context, reader.case(thread), policy)):
            return f"{policy.source} closes what {context.login} commented on last, and {obstacle}"
    return None


def _cover(context: Context, case: Case, policy: Policy) -> str | None:
    """Record the label that exempts the issue, or return what prevents it."""
    thread, label = case.thread, holding_label(policy, case.settings)
    if thread.kind != "issue":
        return "pull requests are not held"
    if not case.settings.enabled:
        return TURNED_OFF
    if label is None:
        return "`stale.hold_label` names no label that it skips"
    if case.released_at and not case.kept_open_at:
        return RELEASED
    removed = last_event(thread, "unlabeled", label)
    subject = f"{removed.created_at if removed else thread.created_at:%Y-%m-%dT%H:%M:%S} {label.lower()}"
    context.outbox.record(
        AddLabel(number=thread.number, purpose=_COVER, subject=subject, label=label, reason=SPOKE_LAST)
    )
    entry = context.outbox.get(thread.number, _COVER, subject)
    return f"GitHub refused the label {label}" if entry and entry.state == "refused" else None


def _is_overtaken(action: Action, case: Case, plan: Plan) -> bool:
    """A write can wait long under the hourly cap, and must not land on top of what a person did meanwhile."""
    is_closed = case.thread.state == "closed"
    if action.purpose == COMMANDED_PURPOSE and isinstance(action, Reopen):
        return is_closed and not closed_by_stale_bot(case.thread)
    if action.purpose != PURPOSE or any(action.subject == planned.subject for planned in plan.actions):
        return False
    # What is left of a step that has begun: the mark comes off after the hold is on, and a reopening is explained.
    if isinstance(action, RemoveLabel):
        return case.settings.means_keep_open(action.label) or case.settings.means_waiting(action.label)
    if isinstance(action, PostComment) and action.subject.endswith("reopen why"):
        return is_closed or case.is_muted or not (case.maintainers_hold or why_unguarded(case) is None)
    return True


def _reader(context: Context) -> CaseReader:
    def conclude(thread: Thread) -> Conclusion:
        return Conclusion.of(context.diagnose(question_about(context.knowledge, thread)))

    return CaseReader(
        context.knowledge, context.settings, context.moment, context.installed_at, context.login, None, conclude
    )
