"""The guard at work: on every event, and in a daily sweep that gets ahead of bots that give no warning."""

from collections.abc import Iterable

from bot.events import tasks
from bot.events.context import Context, IssueEvent
from bot.outbox.actions import Action
from bot.stale.case import case_of
from bot.stale.holds import HoldStore
from bot.stale.plan import Plan, plan_for
from bot.stale.policies.detect import policies_of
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
    plan = _plan(context, thread)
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
        if not _plan(context, thread).is_idle:
            context.jobs.add(tasks.CHANGED, context.repository.github_id, thread.number)
    return ()


def _plan(context: Context, thread: Thread) -> Plan:
    policies = policies_of(context.knowledge, context.settings.stale).policies
    return plan_for(
        case_of(context.knowledge, thread, policies, context.settings, context.moment, context.installed_at)
    )


def _store(context: Context) -> HoldStore:
    return HoldStore(context.workspace.database, context.repository.id)
