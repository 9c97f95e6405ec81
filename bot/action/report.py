"""The step's summary and outputs."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.action.workflow import add_summary, set_outputs
from bot.behaviours.context import Context
from bot.diagnosis.card.facts import card_of
from bot.diagnosis.card.setup import Setup
from bot.diagnosis.card.text import write_card
from bot.diagnosis.reports import reports_in
from bot.diagnosis.result import Diagnosis
from bot.jobs.local import LocalQueue
from bot.outbox.audit_log import FOUND_ON_GITHUB, AuditLine
from bot.record.report import LEGEND, Row, build_record
from bot.render.templating import render
from bot.stored_settings import settings_file
from bot.sync.progress import progress_of
from index.threads.model import Thread

_MOST_DEEDS = 100
_CODE = re.compile(r"(`+)(.+?)\1(?!`)", re.DOTALL)
_NAME_OR_VERSION = re.compile(r"[\w.+-]{1,60}", re.ASCII)
_REFERENCE = re.compile(r"(?<![\w/\[&])#(\d{1,9})\b")
_LEFT_OUT = "…"


def report(
    context: Context | None, number: int | None, started: datetime, jobs: LocalQueue, stops: Sequence[Exception]
) -> None:
    """`context` is None where the run ended before the repository was open."""
    thread = context.knowledge.threads.get(number) if context and number else None
    diagnosis, card, comment = None, None, None
    if context and thread and thread.kind == "issue":
        diagnosis = context.diagnose(reports_in(context.knowledge, thread, context.workspace.settings)[0].question)
        card, comment = _without_quotes(context, thread, diagnosis)
    set_outputs({"verdict": diagnosis.verdict if diagnosis else "", "comment": (diagnosis and diagnosis.comment) or ""})
    stored = context and settings_file(context.workspace, context.repository)
    summary = render(
        "action/templates/summary.md.j2",
        repository=context and context.repository,
        number=number,
        diagnosis=diagnosis,
        card=card,
        comment=comment,
        deeds=_deeds(context, started) if context else [],
        is_shadow=context and context.outbox.shadow,
        is_behind=context and not context.has_history,
        progress=context and progress_of(context.workspace.database, context.repository),
        mistake=stored and stored.mistake,
        failed=jobs.failed,
        waiting=[job for job in jobs.waiting.values() if job.error],
        stops=list(dict.fromkeys(map(str, stops))),
    )
    add_summary(summary)


def report_record(context: Context) -> None:
    """Add the track record, with the first line of each comment and nobody else's words."""
    record, link = build_record(context.knowledge, context.settings, of_replay=False), context.repository.link

    def headline(row: Row) -> str:
        first_line = (row.comment.text or row.gist).partition("\n")[0]
        threads = [row.thread, *context.knowledge.threads.each(row.comment.claim.cited)]
        return _unquoted(first_line, threads).replace("|", "\\|")

    def linked(text: str) -> str:
        return _REFERENCE.sub(lambda found: f"[{found[0]}]({link(int(found[1]))})", text)

    values = {"record": record, "legend": LEGEND, "headline": headline, "linked": linked}
    add_summary("\n" + render("record/templates/record.md.j2", **values))


def _deeds(context: Context, started: datetime) -> list[AuditLine]:
    lines = context.outbox.audit_log.lines(since=started, limit=_MOST_DEEDS)
    return [line for line in reversed(lines) if line.reason != FOUND_ON_GITHUB]


def _without_quotes(context: Context, thread: Thread, diagnosis: Diagnosis) -> tuple[str, str]:
    """Return the card and the comment with nobody's words in them, since a summary outlives edits and deletions."""
    card = card_of(diagnosis)
    leads = [replace(lead, match=replace(lead.match, title=_LEFT_OUT)) for lead in card.leads]
    card = replace(
        card, error=card.error and _LEFT_OUT, chained_error=card.chained_error and _LEFT_OUT, setup=Setup(), leads=leads
    )
    threads = [thread, *context.knowledge.threads.each(sorted(diagnosis.cited))]
    return _unquoted(write_card(card), threads), _unquoted(diagnosis.comment or "", threads)


def _unquoted(markdown: str, threads: Sequence[Thread]) -> str:
    said = " ".join(" ".join(text for each in threads for text in _texts(each)).split())

    def shown(code: re.Match[str]) -> str:
        words = " ".join(code[2].split()).rstrip(_LEFT_OUT)
        return f"`{_LEFT_OUT}`" if words in said and not _NAME_OR_VERSION.fullmatch(words) else code[0]

    return _CODE.sub(shown, markdown)


def _texts(thread: Thread) -> list[str]:
    return [thread.title, thread.body, *(comment.body for comment in thread.comments if not comment.author.is_bot)]
