"""Finds the diagnoses that a merge, a release or a correction has overtaken or answered."""

import logging
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice

from bot.behaviours.context import Context
from bot.behaviours.follow.issue import Follower
from bot.behaviours.follow.news import NEWS
from bot.behaviours.follow.restraint import is_muted
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis
from bot.jobs import tasks
from bot.outbox.actions import Action
from bot.sync.mirror import MirrorError, update_dependencies

MAX_ISSUES_PER_RUN = 20
TIME_BETWEEN_RUNS = timedelta(minutes=30)
KEPT_CURRENT_FOR = timedelta(days=60)
"""Diagnoses that wait for a fix or a release are kept current for as long as they wait."""
logger = logging.getLogger(__name__)


def revisit_diagnoses(context: Context) -> Iterable[Action]:
    """A release can end the wait of hundreds. They are told a few at a time, so that new issues keep their turn."""
    if not context.settings.diagnosis.enabled:
        return ()
    store = DiagnosisStore(context.workspace.database, context.repository.id)
    _poll_dependencies(context)
    # One release sends several deliveries, so the runs of one half hour share their limit.
    news = context.outbox.entries(purpose=NEWS)
    allowed = MAX_ISSUES_PER_RUN - sum(context.moment - entry.planned_at < TIME_BETWEEN_RUNS for entry in news)
    overtaken: set[int] = set()
    for stored in store.worth_revisiting(context.moment - KEPT_CURRENT_FOR):
        if stored.number in overtaken or not _is_overtaken(context, stored):
            continue
        if len(overtaken) >= allowed:
            context.jobs.add(tasks.REVISIT, context.repository.github_id, delay=TIME_BETWEEN_RUNS.total_seconds())
            break
        overtaken.add(stored.number)
    for number in sorted(overtaken):
        context.jobs.add(tasks.CHANGED, context.repository.github_id, number)
    answered = list(islice(_newly_answered(context, store, overtaken), max(allowed - len(overtaken), 0) + 1))
    if len(overtaken) + len(answered) > allowed:
        context.jobs.add(tasks.REVISIT, context.repository.github_id, delay=TIME_BETWEEN_RUNS.total_seconds())
        answered = answered[:-1]
    for number in answered:
        context.jobs.add(tasks.LOOK_AGAIN, context.repository.github_id, number)
    return ()


def _newly_answered(context: Context, store: DiagnosisStore, due: set[int]) -> Iterator[int]:
    """Yield the issues that new code has answered. Most fixes land after their report."""
    for stored in store.unanswered(context.moment - KEPT_CURRENT_FOR):
        if stored.number not in due and stored.horizon and stored.horizon.may_have_news(context.knowledge):
            thread = context.knowledge.threads.get(stored.number)
            if thread and Follower(context, thread).news_since(stored):
                yield stored.number


def _poll_dependencies(context: Context) -> None:
    """No delivery tells of a dependency's release."""
    try:
        update_dependencies(context.workspace, context.repository)
    except MirrorError as error:
        logger.warning("%s: %s", context.repository.name, error)


def _is_overtaken(context: Context, stored: StoredDiagnosis) -> bool:
    if not stored.is_overtaken(context.knowledge):
        return False
    # Issues where the bot may not speak would otherwise use up every run.
    thread = context.knowledge.threads.get(stored.number)
    return thread is not None and not thread.locked and not is_muted(context.knowledge.corrections.about(stored.number))
