"""The two lists of behaviours. Each returns actions, may run twice, and fails without stopping the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import timedelta

from bot.behaviours.backlog.posting import send_backlog
from bot.behaviours.commands.handler import ANSWER_WATCH, obey_commands, watch_answers
from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.digest.posting import DIGEST, post_digest
from bot.behaviours.follow.issue import follow_thread
from bot.behaviours.follow.revisit import revisit_diagnoses
from bot.behaviours.stale.guard import SWEEP, guard_thread, sweep
from bot.behaviours.triage import triage_thread
from bot.jobs import tasks
from bot.outbox.actions import Action

Handler = Callable[[Context, IssueEvent], Iterable[Action]]


@dataclass(frozen=True, slots=True)
class Scheduled:
    name: str
    every: timedelta
    """Up to a week. A period that was missed whole is not made up for."""
    run: Callable[[Context], Iterable[Action]]


def _read_changes(context: Context) -> Iterable[Action]:
    context.knowledge.changes.read_ahead()
    return ()


# Called in this order for every event on an issue, bots' included. One issue is handled by one worker at a time.
HANDLERS: list[Handler] = [
    obey_commands,
    follow_thread,
    triage_thread,
    guard_thread,
]
PULL_HANDLERS: list[Handler] = [obey_commands]

# Called for each installed repository, on one machine. `context.jobs.add(name, github_id)` asks for an extra run.
SCHEDULE: list[Scheduled] = [
    Scheduled(tasks.REVISIT, timedelta(days=1), revisit_diagnoses),
    Scheduled(tasks.READ_CHANGES, timedelta(days=1), _read_changes),
    Scheduled(ANSWER_WATCH, timedelta(days=1), watch_answers),
    Scheduled(SWEEP, timedelta(days=1), sweep),
    Scheduled(DIGEST, timedelta(hours=1), post_digest),
    Scheduled(tasks.BACKLOG, timedelta(hours=1), send_backlog),
]
