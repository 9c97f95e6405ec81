"""Keeps the track record up to date, and tells the maintainers when a check goes quiet."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow.store import DiagnosisStore
from bot.behaviours.links import quiet_url
from bot.diagnosis.replay.run import replay
from bot.github.errors import NotFound
from bot.github.reads import reactions_to
from bot.jobs import tasks
from bot.outbox.actions import Action, OpenIssue
from bot.record.marks import NOTICE, quiet_checks
from bot.record.store import RecordedComment, RecordStore, replayed_comment
from bot.render.templating import render
from index.threads.model import Actor

KEEP_RECORD = "keep-record"
MOST_REPLAYED, MOST_REACTIONS_READ = 300, 30
"""In one run. The next goes on from there."""
_IN_TIME = timedelta(minutes=5)
_REACTIONS_WATCHED = timedelta(days=30)


def keep_record(context: Context) -> Iterable[Action]:
    if context.outbox.shadow and context.has_history and context.settings.diagnosis.enabled:
        _replay_unseen_issues(context)
    _read_reactions(context)
    return [*announce_quiet_checks(context), *_correct_notices(context)]


def _replay_unseen_issues(context: Context) -> None:
    """Work out what would have been posted when each issue was filed, where no diagnosis of that time is stored.

    A workflow's run for a new issue saves nothing, and a later diagnosis has seen how the thread went on.
    """
    knowledge, store = context.knowledge, RecordStore(context.knowledge)
    diagnoses, done = DiagnosisStore(knowledge.database, context.repository.id), store.shadow_progress()
    older = set(knowledge.threads.numbers(until=context.installed_at))
    numbers = sorted(each for each in knowledge.threads.numbers() if each > done and each not in older)
    for thread in knowledge.threads.each(numbers[:MOST_REPLAYED]):
        stored = diagnoses.get(thread.number)
        if stored is None or stored.created_at - thread.created_at > _IN_TIME:
            (replayed,) = replay(knowledge, [thread.number], context.settings, context.workspace.settings)
            store.replace_own(thread.number, "shadow", replayed_comment(replayed, "shadow"))
        store.save_shadow_progress(thread.number)


def _read_reactions(context: Context) -> None:
    """GitHub announces no reaction, so recent comments are asked in turn, and older ones once."""
    store, since = RecordStore(context.knowledge), context.moment - _REACTIONS_WATCHED
    standing = {each.github_id: each for each in reversed(store.said(["posted"])) if not each.deleted_at}
    due = [each for each in standing.values() if each.reactions_read_at is None or each.claim.made_at >= since]
    due.sort(key=lambda each: each.reactions_read_at.timestamp() if each.reactions_read_at else 0)
    for comment in due[:MOST_REACTIONS_READ]:
        store.note_reactions(comment, _disliked_at(context, comment), context.moment)


def _disliked_at(context: Context, comment: RecordedComment) -> datetime | None:
    try:
        reactions = reactions_to(context.github, context.repository.name, comment.github_id or 0)
    except NotFound:
        return None
    maintainers = context.knowledge.maintainers()
    counted = (each for each in reactions if each.login == comment.login or Actor(each.login) in maintainers)
    return next((each.created_at for each in counted if each.content == "-1"), None)


def announce_quiet_checks(context: Context, _: IssueEvent | None = None) -> Iterable[Action]:
    """Open an issue for each check that has gone quiet. It is also where a run with no cache learns of that."""
    may_announce = context.has_history and not context.outbox.shadow
    for quiet in quiet_checks(context.knowledge) if may_announce else ():
        subject = f"{quiet.check} {quiet.turned_on_at:%Y-%m-%dT%H:%M:%S}"
        if quiet.notice is None and context.outbox.get(0, NOTICE, subject) is None:
            links = {number: quiet_url(context.repository, number) for number in quiet.marked_wrong}
            body = render("behaviours/templates/quiet_check.md.j2", check=quiet.check, links=links)
            title, reason = f"fixtrail's {quiet.check} check has gone quiet", "maintainers kept marking it wrong"
            context.outbox.record(OpenIssue(purpose=NOTICE, subject=subject, title=title, body=body, reason=reason))
            context.jobs.add(tasks.SEND, context.repository.github_id, 0)
    return ()


def _correct_notices(context: Context) -> Iterator[Action]:
    """Edit each open notice whose check was turned on in the pages, since the bot closes no issue."""
    standing = {each.notice for each in quiet_checks(context.knowledge)}
    for entry in context.outbox.entries(0, purpose=NOTICE):
        notice = context.knowledge.threads.get(entry.github_id or 0)
        if notice and notice.state == "open" and notice.number not in standing:
            subject, reason = entry.action.subject, "a maintainer turned the check on again"
            title = f"fixtrail's {subject.split()[0]} check was turned on again"
            yield OpenIssue(purpose=NOTICE, subject=subject, title=title, body="This can be closed.", reason=reason)
