"""Posts the comments that old issues are due: one at a time, and only while new issues need no turn."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from bot.behaviours.backlog.judge import Judged
from bot.behaviours.context import Context
from bot.behaviours.follow.issue import Follower
from bot.jobs import tasks
from bot.outbox.actions import Action, PostComment
from bot.outbox.outbox import Entry
from bot.outbox.sender import CAP_WINDOW

SHARE_OF_CAP = 0.5
"""Of the hourly cap on writes. The rest stays free for new issues."""


def due_comments(context: Context, issues: Iterable[Judged]) -> Iterator[PostComment]:
    """It stores and plans nothing."""
    for thread in (each.thread for each in issues if each.has_news):
        follower = Follower(context, thread)
        if (reported := follower.own_report()) and (
            due := follower.first_comment(reported, follower.diagnose(reported))
        ):
            yield due


def send_backlog(context: Context) -> Iterable[Action]:
    """Release one deferred comment if it may go now, and come back for the next."""
    deferred = context.outbox.entries(state="deferred")
    if deferred and not context.outbox.shadow:
        if not (wait := seconds_to_wait(context)):
            release(context, deferred[0])
        pause = max(wait, context.workspace.settings.retry_seconds)
        context.jobs.add(tasks.BACKLOG, context.repository.github_id, delay=pause)
    return ()


def seconds_to_wait(context: Context) -> float:
    """Zero where nothing more urgent is queued, and the backlog's share of the cap has room."""
    operator, now = context.workspace.settings, datetime.now(UTC)
    share = max(int(operator.writes_per_hour * SHARE_OF_CAP), 1)
    recent = context.outbox.audit_log.lines(outcome="done", since=now - CAP_WINDOW, limit=share)
    if len(recent) == share:
        return (recent[-1].created_at + CAP_WINDOW - now).total_seconds()
    return operator.retry_seconds if context.jobs.is_busy() else 0


def release(context: Context, entry: Entry) -> bool:
    """Make it pending, if the issue as GitHub has it now is still due the very comment that was confirmed."""
    thread = context.current(entry.action.number)
    if thread and (reported := (follower := Follower(context, thread)).own_report()):
        context.knowledge.update_index(only=[thread.number])
        diagnosis = follower.diagnose(reported)
        if thread.state == "open" and follower.first_comment(reported, diagnosis) == entry.action:
            follower.update(reported, diagnosis, "sweep")
            return True
    if entry in context.outbox.entries(entry.action.number, state="deferred"):
        context.outbox.withdraw(entry, "the issue changed before its turn came")
    return False
