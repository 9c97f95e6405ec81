"""The guard at work: on every event, and in a daily sweep that gets ahead of bots that give no warning."""

from collections.abc import Iterable

from bot.events import tasks
from bot.events.context import Context, IssueEvent
from bot.outbox.actions import Action, AddLabel, PostComment, Reopen
from bot.stale.case import Case, case_of
from bot.stale.holds import HoldStore
from bot.stale.plan import Plan, plan_for
from bot.stale.policies.detect import policies_of
from bot.stale.traces import PURPOSE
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
    _withdraw_overtaken(context, case)
    plan = plan_for(case)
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
    for thread in threads.each(sorted(numbers)):
        if not plan_for(_case(context, thread)).is_idle:
            context.jobs.add(tasks.CHANGED, context.repository.github_id, thread.number)
    return ()


def _withdraw_overtaken(context: Context, case: Case) -> None:
    """A write can wait long under the hourly cap, and must not land on top of what a person did meanwhile."""
    is_closed_by_person = case.thread.state == "closed" and case.threat is None
    if not (is_closed_by_person or case.is_muted):
        return
    for entry in context.outbox.entries(case.thread.number, purpose=PURPOSE, state="pending"):
        if isinstance(entry.action, PostComment) or (
            is_closed_by_person and isinstance(entry.action, Reopen | AddLabel)
        ):
            context.outbox.settle(entry, "refused", "withdrawn: the issue was closed or muted first")


def _case(context: Context, thread: Thread) -> Case:
    policies = policies_of(context.knowledge, context.settings.stale).policies
    return case_of(context.knowledge, thread, policies, context.settings, context.moment, context.installed_at)


def _store(context: Context) -> HoldStore:
    return HoldStore(context.workspace.database, context.repository.id)
