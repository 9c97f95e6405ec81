"""Recovers from GitHub what must not be forgotten, since the cache may be old or gone."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from bot.action.stamp import LOGIN, Stamp
from bot.behaviours.commands import lessons
from bot.behaviours.commands.call import Call
from bot.behaviours.commands.handler import MAX_PER_COMMENT, obey_commands, recall_commands
from bot.behaviours.commands.heard import Heard
from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.digest.posting import DIGEST
from bot.behaviours.digest.store import DigestStore
from bot.behaviours.digest.week import last_week_due
from bot.behaviours.follow import plan
from bot.behaviours.follow.news import NEWS
from bot.behaviours.follow.restraint import is_muted
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis
from bot.behaviours.triage import CARD
from bot.diagnosis.command_lines import PREFIX, command_lines
from bot.github.errors import NotFound
from bot.outbox.actions import OpenIssue, PostComment
from index.store.tables import comments, threads
from index.threads.model import Comment, Thread

ANSWERED_WITHIN = timedelta(days=3)
"""A command whose event was lost is run this late at most. After that, only what it taught counts."""
_REASON = "found on GitHub"
_UNASKED = (plan.COMMENT, plan.LABEL, NEWS, CARD)


def threads_to_recall(context: Context, since_change: int) -> list[int]:
    """Those changed since then that may hold a post of ours or a command."""
    repository_id = context.repository.id
    same_thread = comments.c.repository_id == repository_id, comments.c.number == threads.c.number
    speaks_of_us = sa.exists().where(*same_thread, comments.c.body.icontains(PREFIX))
    query = sa.select(threads.c.number).where(
        threads.c.repository_id == repository_id, threads.c.change > since_change, threads.c.is_bot | speaks_of_us
    )
    with context.workspace.database.read() as connection:
        return list(connection.scalars(query))


def recall(context: Context, thread: Thread) -> None:
    """Bring the outbox, the diagnoses and the corrections in line with a thread. Recalling again changes nothing."""
    if own := Stamp.read(thread.author.login, thread.body, 0):
        stamp, body = own
        opened = OpenIssue(purpose=stamp.purpose, subject=stamp.subject, title=thread.title, body=body, reason=_REASON)
        context.outbox.adopt(opened, thread.number, thread.created_at)
    rejected: dict[int, list[str]] = {}
    for comment in reversed(thread.comments):  # Of two copies, the earlier one stays.
        if found := Stamp.read(comment.author.login, comment.body, thread.number):
            _adopt(context, thread, comment, *found)
            rejected |= found[0].rejected
    _note_deletions(context, thread, is_digest=own is not None and own[0].purpose == DIGEST)
    _hear_commands(context, thread, rejected)
    if is_muted(context.knowledge.corrections.about(thread.number)):
        for entry in context.outbox.entries(thread.number, state="pending"):
            if entry.action.purpose in _UNASKED:
                context.outbox.settle(entry, "refused", "withdrawn: the issue was muted first")


def _adopt(context: Context, thread: Thread, comment: Comment, stamp: Stamp, body: str) -> None:
    posted = PostComment(number=thread.number, purpose=stamp.purpose, subject=stamp.subject, body=body, reason=_REASON)
    written_at, database = comment.updated_at or comment.created_at, context.workspace.database
    is_news = context.outbox.adopt(posted, comment.id, written_at)
    if stamp.purpose == DIGEST:
        DigestStore(database, context.repository.id).add_week(datetime.fromisoformat(stamp.subject), [])
    if stamp.purpose not in (plan.COMMENT, plan.REQUESTED):
        return
    store, report_id = DiagnosisStore(database, context.repository.id), int(stamp.subject or 0)
    report = next((each for each in thread.comments if each.id == report_id), None)
    if report and report.created_at < context.installed_at:
        store.delete(thread.number, report_id)  # It is no longer followed, and must not count as gone.
    elif is_news and stamp.diagnosed:
        # With no hash of its sources, it is diagnosed again.
        times = {"created_at": comment.created_at, "updated_at": written_at}
        row: dict[str, Any] = dict(stamp.diagnosed) | times | {"on_request": stamp.purpose == plan.REQUESTED}
        store.save(StoredDiagnosis(thread.number, report_id, comment=body, sources_digest="", **row))


def _note_deletions(context: Context, thread: Thread, *, is_digest: bool) -> None:
    """The timeline names only the account whose comment was deleted, so each missing post of ours may be that one."""
    deletions = [e for e in thread.events if e.kind == "comment_deleted" and e.name == LOGIN and e.actor.login != LOGIN]
    if not deletions:
        return
    outbox, deleted_at, present = context.outbox, deletions[-1].created_at, {each.id for each in thread.comments}
    if is_digest:
        week = last_week_due(context.settings.digest, deleted_at)
        DigestStore(context.workspace.database, context.repository.id).add_week(week.end, [])
    reports = [str(each.id) for each in thread.comments if not each.author.is_bot and each.created_at <= deleted_at]
    keys = {(plan.COMMENT, subject) for subject in ("", *reports)} | {(CARD, "")}
    for entry in outbox.entries(thread.number):
        key = entry.action.purpose, entry.action.subject
        if entry.github_id in present or (
            entry.performed_at and entry.performed_at > deleted_at + timedelta(seconds=1)
        ):
            keys.discard(key)
        elif isinstance(entry.action, PostComment) and entry.planned_at <= deleted_at + timedelta(seconds=1):
            keys.add(key)
    for purpose, subject in keys:
        outbox.adopt(PostComment(number=thread.number, purpose=purpose, subject=subject, body="", reason=_REASON), None)


def _hear_commands(context: Context, thread: Thread, rejected: dict[int, list[str]]) -> None:
    said = {
        each.id: command_lines(each.body) for each in thread.comments if each.author.login and not each.author.is_bot
    }
    for comment_id in {each.comment_id for each in context.knowledge.corrections.about(thread.number)}:
        lessons.take_back(context, thread.number, comment_id or 0, said.get(comment_id or 0, []))
    for comment in thread.comments if context.settings.commands.enabled else ():
        call = Call(context, thread, comment, comment.author.login, comment.updated_at or comment.created_at)
        if not (lines := said.get(comment.id)) or not Heard(call).new_among(lines[:MAX_PER_COMMENT]):
            continue
        is_recent = call.given_at >= max(context.moment - ANSWERED_WITHIN, context.installed_at)
        if is_recent and comment.id not in rejected and not _is_acknowledged(call):
            for action in obey_commands(context, IssueEvent(thread, "comment.created", comment.author, comment)):
                context.outbox.record(action)
        elif thread.kind == "issue":
            recall_commands(call, rejected.get(comment.id, []))


def _is_acknowledged(call: Call) -> bool:
    """An edit after a refusal is a new command."""
    path = f"/repos/{call.context.repository.name}/issues/comments/{call.comment.id}/reactions"
    try:
        ours = [each for each in call.context.github.pages(path) if (each.get("user") or {}).get("login") == LOGIN]
    except NotFound:
        return True
    is_unedited = call.given_at == call.comment.created_at
    return any(each["content"] == "+1" or (each["content"] == "confused" and is_unedited) for each in ours)
