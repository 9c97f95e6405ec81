"""The two lists of behaviours. Each returns actions, may run twice, and fails without stopping the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from bot.behaviours import triage
from bot.behaviours.backlog.posting import send_backlog
from bot.behaviours.commands.handler import ANSWER_WATCH, obey_commands, watch_answers
from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.digest.posting import DIGEST, post_digest
from bot.behaviours.follow import plan
from bot.behaviours.follow.issue import follow_thread
from bot.behaviours.follow.news import NEWS
from bot.behaviours.follow.restraint import is_muted
from bot.behaviours.follow.revisit import revisit_diagnoses
from bot.behaviours.settings_mistake import report_mistake
from bot.behaviours.stale.guard import SWEEP, guard_thread, sweep
from bot.behaviours.track_record import KEEP_RECORD, announce_quiet_checks, keep_record
from bot.jobs import tasks
from bot.outbox.actions import Action

Handler = Callable[[Context, IssueEvent], Iterable[Action]]
_UNASKED = (plan.COMMENT, plan.LABEL, NEWS, triage.CARD, triage.LABEL)


@dataclass(frozen=True, slots=True)
class Scheduled:
    name: str
    every: timedelta
    """Up to a week. A period that was missed whole is not made up for."""
    run: Callable[[Context], Iterable[Action]]


def _read_changes(context: Context) -> Iterable[Action]:
    context.knowledge.changes.read_ahead()
    return ()


def _drop_unsent_if_muted(context: Context, event: IssueEvent) -> Iterable[Action]:
    if is_muted(context.knowledge.corrections.about(event.thread.number)):
        for entry in context.outbox.entries(event.thread.number, state="pending"):
            if entry.is_unsent and entry.action.purpose in _UNASKED:
                context.outbox.withdraw(entry, "the issue was muted first")
    return ()


# Called in this order for every event on an issue, bots' included. One issue is handled by one worker at a time.
HANDLERS: list[Handler] = [
    obey_commands,
    _drop_unsent_if_muted,
    follow_thread,
    triage.triage_thread,
    guard_thread,
    announce_quiet_checks,
]
PULL_HANDLERS: list[Handler] = [obey_commands]

# Called for each installed repository, on one machine. `context.jobs.add(name, github_id)` asks for an extra run.
SCHEDULE: list[Scheduled] = [
    Scheduled(tasks.CHECK_SETTINGS, timedelta(days=1), report_mistake),
    Scheduled(tasks.REVISIT, timedelta(days=1), revisit_diagnoses),
    Scheduled(tasks.READ_CHANGES, timedelta(days=1), _read_changes),
    Scheduled(ANSWER_WATCH, timedelta(days=1), watch_answers),
    Scheduled(SWEEP, timedelta(days=1), sweep),
    Scheduled(KEEP_RECORD, timedelta(hours=6), keep_record),
    Scheduled(DIGEST, timedelta(hours=1), post_digest),
    Scheduled(tasks.BACKLOG, timedelta(hours=1), send_backlog),
]
