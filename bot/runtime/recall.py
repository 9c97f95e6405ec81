"""Reads from a thread what must never be forgotten: our own posts and labels, deletions, and people's commands.

What is stored may be old or gone, and another way of running fixtrail may have written since.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from bot.behaviours import triage
from bot.behaviours.commands.handler import recall_commands
from bot.behaviours.context import Context
from bot.behaviours.digest.posting import DIGEST
from bot.behaviours.digest.store import DigestStore
from bot.behaviours.digest.week import last_week_due
from bot.behaviours.follow import plan
from bot.behaviours.follow.store import DiagnosisStore, StoredDiagnosis
from bot.diagnosis.command_lines import PREFIX
from bot.outbox.actions import Action, AddLabel, OpenIssue, PostComment, RemoveLabel, deletion_of_copy, marker_of
from bot.outbox.audit_log import FOUND_ON_GITHUB
from bot.outbox.sender import bare_stamp
from bot.outbox.stamp import WORKFLOW_LOGIN, Claim, Diagnosed, OwnPosts, Post, Stamp
from bot.record.store import RecordedComment, RecordStore
from index.knowledge import Knowledge
from index.store.tables import comments, events, threads
from index.threads.model import Actor, Comment, Event, Thread

_DIAGNOSES = (plan.COMMENT, plan.REQUESTED)
_STAMPED_EVIDENCE = ("language", "keys", "horizon", "fix_package")


def stamp_for(knowledge: Knowledge, action: Action) -> Stamp:
    """Return the stamp from which `recall` can rebuild what is stored about this post."""
    stamp = bare_stamp(action)
    if action.purpose not in _DIAGNOSES:
        return stamp
    if stored := DiagnosisStore(knowledge.database, knowledge.repository.id).get(
        action.number, int(action.subject or 0)
    ):
        evidence = {name: value for name, value in stored.evidence.items() if name in _STAMPED_EVIDENCE}
        fields = {name: getattr(stored, name) for name in Diagnosed.model_fields}
        stamp.diagnosed = Diagnosed.model_validate(fields | {"evidence": evidence})
    rejected = defaultdict(list)
    for correction in knowledge.corrections.about(action.number):
        if correction.kind == "wrong" and correction.comment_id:
            rejected[correction.comment_id].append(correction.subject)
    stamp.rejected = dict(rejected)
    said = RecordStore(knowledge).on_report(action.number, int(action.subject or 0), "posted")
    stamp.claims = [each.claim for each in said]
    return stamp


def threads_to_recall(knowledge: Knowledge, since_change: int) -> list[int]:
    """List the threads changed since then that may hold a post of ours or a command, or may have lost one."""
    repository_id = knowledge.repository.id

    def has(table: sa.Table, condition: sa.ColumnElement[bool]) -> sa.Exists:
        return sa.exists().where(table.c.repository_id == repository_id, table.c.number == threads.c.number, condition)

    may_concern_us = sa.or_(
        threads.c.body.startswith(f"<!-- {PREFIX}") | threads.c.is_bot,
        has(comments, comments.c.body.icontains(PREFIX)),
        has(events, events.c.kind == "comment_deleted"),
        threads.c.number.in_({each.number for each in knowledge.corrections.all()}),
    )
    query = sa.select(threads.c.number).where(threads.c.repository_id == repository_id, threads.c.change > since_change)
    with knowledge.database.read() as connection:
        return list(connection.scalars(query.where(may_concern_us).order_by(threads.c.number)))


def recall(context: Context, found: Sequence[Thread], sparing: int | None = None) -> None:
    """Bring the outbox, the diagnoses and the corrections in line with these threads. Doing it again changes nothing.

    Posts come first, since they cost no call and count towards the hourly cap. The commands of the comment `sparing`
    are left to its own event, which knows who wrote them.
    """
    own_posts = context.own_posts
    rejected = [_recall_writes(context, thread, own_posts) for thread in found]
    for thread, keys in zip(found, rejected, strict=True):
        recall_commands(context, thread, keys, sparing)


def _recall_writes(context: Context, thread: Thread, own_posts: OwnPosts) -> dict[int, list[str]]:
    """Return the keys that the stamps list for each `/fixtrail wrong`."""
    opening = own_posts.read(thread.author, thread.body, 0)
    if stamp := opening and opening.stamp:
        key: dict[str, Any] = {"purpose": stamp.purpose, "subject": stamp.subject, "reason": FOUND_ON_GITHUB}
        opened = OpenIssue(**key, title=thread.title, body=_as_written(context, opening, 0, stamp))
        context.outbox.adopt(opened, thread.created_at, thread.number)
    rejected: dict[int, list[str]] = {}
    authors: dict[str, str] = {}
    for comment in thread.comments:
        if (post := own_posts.read(comment.author, comment.body, thread.number)) is None:
            continue
        if post.marker not in authors:
            authors[post.marker] = comment.author.login
            _adopt(context, thread, comment, post)
            rejected |= post.stamp.rejected if post.stamp else {}
        elif comment.author.login == context.login and comment.author.is_bot:
            context.outbox.record(deletion_of_copy(thread.number, comment.id))
    _adopt_labels(context, thread, authors.get(marker_of(plan.COMMENT, "")))
    _note_deletions(context, thread, own_posts, is_digest=bool(stamp and stamp.purpose == DIGEST))
    return rejected


def _adopt(context: Context, thread: Thread, comment: Comment, post: Post) -> None:
    if (stamp := post.stamp or _stamp_by_marker(context, thread, post)) is None:
        return
    text = _as_written(context, post, thread.number, stamp)
    posted = PostComment(
        number=thread.number, purpose=stamp.purpose, subject=stamp.subject, body=text, reason=FOUND_ON_GITHUB
    )
    written_at, database = comment.updated_at or comment.created_at, context.workspace.database
    is_news = context.outbox.adopt(posted, written_at, comment.id, stamp.planned_at)
    if stamp.purpose == DIGEST:
        DigestStore(database, context.repository.id).add_week(datetime.fromisoformat(stamp.subject))
    if stamp.purpose not in _DIAGNOSES:
        return
    store, report_id = DiagnosisStore(database, context.repository.id), int(stamp.subject or 0)
    report = next((each for each in thread.comments if each.id == report_id), None)
    _recall_claims(context, thread, comment, stamp, text, (report or thread).author.login)
    if report and report.created_at < context.installed_at.replace(microsecond=0):
        store.delete(thread.number, report_id)  # It is no longer followed, and must not count as gone.
    elif is_news and stamp.diagnosed:
        # With no hash of its sources, it is diagnosed again.
        times = {"created_at": comment.created_at, "updated_at": written_at}
        row: dict[str, Any] = dict(stamp.diagnosed) | times | {"on_request": stamp.purpose == plan.REQUESTED}
        store.save(StoredDiagnosis(thread.number, report_id, comment=text, sources_digest="", **row))


def _recall_claims(context: Context, thread: Thread, comment: Comment, stamp: Stamp, text: str, login: str) -> None:
    """Enter in the track record what the post has claimed. Its text is that of the claim that it makes now."""
    record, report_id, diagnosed = RecordStore(context.knowledge), int(stamp.subject or 0), stamp.diagnosed
    known = {key for each in record.on_report(thread.number, report_id, "posted") for key in each.claim.keys}
    standing = _claim_in(diagnosed, comment.created_at) if diagnosed and not diagnosed.withheld else None
    for claim in stamp.claims or filter(None, [standing]):
        if known.isdisjoint(claim.keys):
            its_text = text if standing and standing.keys == claim.keys else None
            record.note(RecordedComment(thread.number, report_id, "posted", login, claim, its_text))


def _claim_in(diagnosed: Diagnosed, made_at: datetime) -> Claim | None:
    """Return the claim as far as the stamp's diagnosis shows it. A key begins with its check, or is a thread."""
    keys = diagnosed.evidence.get("keys")
    if diagnosed.verdict == "none" or not keys or not isinstance(keys, list):
        return None
    return Claim(
        made_at=made_at,
        check="earlier-report" if str(keys[0]).startswith("#") else str(keys[0]).partition(":")[0],
        verdict=diagnosed.verdict,
        keys=list(map(str, keys)),
        cited=sorted(diagnosed.cited),
        pulls=[diagnosed.fix_pull] if diagnosed.fix_pull else [],
        release=diagnosed.first_release,
    )


def _as_written(context: Context, post: Post, number: int, stamp: Stamp) -> str:
    """Return our own text where it is still known, since the post may have been cut short or edited by a person."""
    known = context.outbox.get(number, stamp.purpose, stamp.subject)
    body = known.action.body if known and isinstance(known.action, PostComment | OpenIssue) else ""
    return body if post.says(body) else post.text


def _stamp_by_marker(context: Context, thread: Thread, post: Post) -> Stamp | None:
    """Find the key of an unstamped diagnosis or card that the outbox does not know to be posted."""
    for purpose, subject in _unasked_keys(thread.comments):
        if marker_of(purpose, subject) == post.marker:
            known = context.outbox.get(thread.number, purpose, subject)
            return None if known and known.github_id else Stamp(number=thread.number, purpose=purpose, subject=subject)
    return None


def _unasked_keys(reports: Sequence[Comment]) -> set[tuple[str, str]]:
    subjects = ["", *(str(each.id) for each in reports if not each.author.is_bot)]
    return {(triage.CARD, ""), *((plan.COMMENT, subject) for subject in subjects)}


def _adopt_labels(context: Context, thread: Thread, diagnosed_by: str | None) -> None:
    """A label is ours if the settings name it, and the account that posts for us set it."""
    settings = context.settings
    triage_labels = (*settings.triage.paths.values(), *settings.triage.findings.values())
    ours = {(diagnosed_by, label.lower()): (plan.LABEL, label) for label in settings.diagnosis.labels.values()}
    ours = {(context.login, label.lower()): (triage.LABEL, label) for label in triage_labels} | ours
    last: dict[tuple[str, str], tuple[Action, datetime]] = {}
    for event in thread.events:
        if event.kind in ("labeled", "unlabeled") and (
            key := ours.get((event.actor.login, (event.name or "").lower()))
        ):
            write, (purpose, label) = AddLabel if event.kind == "labeled" else RemoveLabel, key
            action = write(number=thread.number, purpose=purpose, subject=label, label=label, reason=FOUND_ON_GITHUB)
            last[key] = action, event.created_at
    for written in last.values():
        context.outbox.adopt(*written)


def _may_be_ours(context: Context, deletion: Event, own_posts: OwnPosts) -> bool:
    """Whether a person deleted a comment by an account that fixtrail can run as, or by a bot that has posted for it."""
    author = deletion.name
    if deletion.actor.is_bot:
        return False
    if not author or author in (own_posts.login, WORKFLOW_LOGIN) or Actor(author) in own_posts.maintainers:
        return True
    is_theirs = (comments.c.repository_id == context.repository.id) & (comments.c.login == author)
    has_posted = sa.exists().where(is_theirs, comments.c.body.contains(f"<!-- {PREFIX}"))
    with context.workspace.database.read() as connection:
        return author.endswith("[bot]") and bool(connection.scalar(sa.select(has_posted)))


def _note_deletions(context: Context, thread: Thread, own_posts: OwnPosts, *, is_digest: bool) -> None:
    """The timeline names at most whose comment was deleted, so each missing post of ours may be that one."""
    deleted = (event for event in thread.events if event.kind == "comment_deleted")
    deletions = [event.created_at for event in deleted if _may_be_ours(context, event, own_posts)]
    if not deletions:
        return
    deleted_at, present = deletions[-1] + timedelta(seconds=1), {each.id for each in thread.comments}
    if is_digest:
        week = last_week_due(context.settings.digest, deletions[-1])
        DigestStore(context.workspace.database, context.repository.id).add_week(week.end)
    keys = _unasked_keys([each for each in thread.comments if each.created_at < deleted_at])
    for entry in context.outbox.entries(thread.number):
        key = entry.action.purpose, entry.action.subject
        if entry.github_id in present or (entry.performed_at and entry.performed_at > deleted_at):
            keys.discard(key)
        elif isinstance(entry.action, PostComment) and entry.planned_at <= deleted_at:
            keys.add(key)
    for key in keys:
        context.outbox.note_deleted(thread.number, *key)
