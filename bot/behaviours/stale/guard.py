"""The guard at work: on every event, and in a daily sweep that gets ahead of bots that give no warning."""

from collections.abc import Iterable

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow.issue import Follower
from bot.behaviours.stale.case import Case, case_of
from bot.behaviours.stale.holds import HoldStore
from bot.behaviours.stale.plan import Plan, plan_for
from bot.behaviours.stale.policies.detect import policies_of
from bot.behaviours.stale.signs_of_life import SignsOfLife
from bot.behaviours.stale.traces import COMMANDED_PURPOSE, PURPOSE, closed_by_stale_bot
from bot.jobs import tasks
from bot.outbox.actions import Action, PostComment, RemoveLabel, Reopen
from bot.sync.catch_up import fetch_thread
from index.threads.model import Thread

SWEEP = "stale-sweep"


def guard_thread(context: Context, event: IssueEvent) -> Iterable[Action]:
    guard_issue(context, event.thread.number)
    return ()


def guard_issue(context: Context, number: int) -> Plan | None:
    """Guard one issue now, by all that is stored, corrections included. It records its own actions."""
    thread = context.knowledge.threads.get(number)
    if thread is None or thread.kind != "issue":
        return None
    case = _case(context, thread)
    plan = plan_for(case)
    if any(isinstance(action, Reopen) for action in plan.actions):
        # A delivery does not say what closed the issue, and a merge bot looks like a stale bot without that.
        thread = fetch_thread(context.workspace, context.repository, context.github, number)
        if thread is None:
            return None
        for pull in context.knowledge.threads.each(context.knowledge.threads.pulls_closing(number)):
            if pull.state == "open":  # The merge's own delivery may come later.
                fetch_thread(context.workspace, context.repository, context.github, pull.number)
        plan = plan_for(case := _case(context, thread))
    _withdraw_overtaken(context, case, plan)
    if plan.tells and (reported := (follower := Follower(context, thread)).own_report()):
        follower.update(reported, follower.diagnose(reported), "sweep")
    # Recorded first: a crash in between then plans them again, where the other order would lose them.
    for action in plan.actions:
        context.outbox.record(action)
    if not plan.is_idle and not context.outbox.shadow:
        _store(context).save(plan.holds, plan.rescue)
    return plan


def sweep(context: Context) -> Iterable[Action]:
    """Queues the issues that need something done, so that one worker at a time decides about each."""
    threads = context.knowledge.threads
    numbers = {*threads.numbers(state="open"), *(hold.number for hold in _store(context).standing())}
    signs = SignsOfLife(context.knowledge, context.moment)
    for thread in threads.each(sorted(numbers)):
        if not plan_for(_case(context, thread, signs)).is_idle:
            context.jobs.add(tasks.CHANGED, context.repository.github_id, thread.number)
    return ()


def _withdraw_overtaken(context: Context, case: Case, plan: Plan) -> None:
    """A write can wait long under the hourly cap, and must not land on top of what a person did meanwhile."""
    for entry in context.outbox.entries(case.thread.number, state="pending"):
        if entry.action not in plan.actions and (why := _why_overtaken(entry.action, case, plan)):
            context.outbox.settle(entry, "refused", f"withdrawn: {why} first")


def _why_overtaken(action: Action, case: Case, plan: Plan) -> str | None:
    is_closed = case.thread.state == "closed"
    if action.purpose == COMMANDED_PURPOSE and isinstance(action, Reopen):
        return "the issue was closed" if is_closed and not closed_by_stale_bot(case.thread) else None
    if action.purpose != PURPOSE or isinstance(action, RemoveLabel):
        return None
    if is_closed and case.threat is None:
        return "the issue was closed"
    if any(hold.ending not in (None, "taken-over") for hold in plan.holds):
        return "the hold ended"
    return "the issue was muted" if case.is_muted and isinstance(action, PostComment) else None


def _case(context: Context, thread: Thread, signs: SignsOfLife | None = None) -> Case:
    policies = policies_of(context.knowledge, context.settings.stale).policies
    return case_of(context.knowledge, thread, policies, context.settings, context.moment, context.installed_at, signs)


def _store(context: Context) -> HoldStore:
    return HoldStore(context.workspace.database, context.repository.id)
