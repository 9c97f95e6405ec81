"""The step's summary and outputs."""

from collections.abc import Sequence
from datetime import datetime

from bot.action.workflow import add_summary, set_outputs
from bot.behaviours.context import Context
from bot.behaviours.follow.issue import Follower
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.text import write_card
from bot.diagnosis.reports import reports_in
from bot.jobs.job import Job
from bot.render.templating import render
from bot.sync.progress import progress_of

_MOST_DEEDS = 100


def report(context: Context, number: int | None, started: datetime, failed: Sequence[Job]) -> None:
    thread = context.knowledge.threads.get(number) if number else None
    diagnosis = None
    if thread and thread.kind == "issue":
        own = reports_in(context.knowledge, thread, context.workspace.settings)[0]
        diagnosis = Follower(context, thread).diagnose(own)
    set_outputs({"verdict": diagnosis.verdict if diagnosis else "", "comment": (diagnosis and diagnosis.comment) or ""})
    summary = render(
        "action/templates/summary.md.j2",
        repository=context.repository,
        thread=thread,
        diagnosis=diagnosis,
        card=diagnosis and write_card(card_of(diagnosis)),
        deeds=context.outbox.audit_log.lines(since=started, limit=_MOST_DEEDS)[::-1],
        is_shadow=context.outbox.shadow,
        progress=None if context.has_history else progress_of(context.workspace.database, context.repository),
        failed=failed,
    )
    add_summary(summary)
