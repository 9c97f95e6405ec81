"""Posts each week's digest once, as a comment on a standing issue."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from bot.behaviours.context import Context
from bot.behaviours.digest.build import build_digest
from bot.behaviours.digest.comment import comment_of, fitted
from bot.behaviours.digest.store import DigestStore
from bot.behaviours.digest.survey import Survey
from bot.behaviours.digest.week import WEEK, Week, last_week_due
from bot.behaviours.links import drop_deleted_lines
from bot.github.errors import NotFound
from bot.outbox.actions import Action, OpenIssue, PostComment
from bot.render.templating import render
from bot.settings.file import SETTINGS_PATH

DIGEST = "digest"
"""The task's name, and the outbox purpose of the standing issue and of each comment."""
_WAIT_FOR_SENDING = timedelta(minutes=1)


def post_digest(context: Context) -> Iterable[Action]:
    """It records its own actions, each before the note that its week has been dealt with."""
    store = DigestStore(context.workspace.database, context.repository.id)
    drop_deleted_lines(context, DIGEST)
    week = last_week_due(context.settings.digest, context.moment)
    # Without the whole history, the standing issue or this week's comment may exist unseen.
    is_due = context.settings.digest.enabled and context.has_history
    if is_due and _is_owed(week, context.installed_at, store.last_week_end()):
        _post(context, store, week)
    return ()


def _is_owed(week: Week, installed_at: datetime, last_end: datetime | None) -> bool:
    """After a change of day or time zone, a week that was mostly covered is not sent again."""
    return week.end > installed_at and (last_end is None or week.end - last_end > WEEK / 2)


def _post(context: Context, store: DigestStore, week: Week) -> None:
    digest = fitted(build_digest(Survey(context.knowledge, context.settings, week, context.moment, context.login)))
    if digest.sections:
        number = _standing_issue(context)
        if number is None:
            return
        reason = f"the week of {week} has ended"
        body = comment_of(digest)
        context.outbox.record(
            PostComment(number=number, purpose=DIGEST, subject=week.end.isoformat(), body=body, reason=reason)
        )
    store.add_week(week.end)


def _standing_issue(context: Context) -> int | None:
    """None until it has been opened. One that was deleted or transferred is followed by a new one."""
    opened = [entry for entry in context.outbox.entries(0, purpose=DIGEST) if isinstance(entry.action, OpenIssue)]
    # Entries that were read back from GitHub keep no order. The newest waits, or has the highest number.
    last = max(reversed(opened), key=lambda entry: (entry.state == "pending", entry.github_id or 0), default=None)
    number, subject = (last.github_id, last.action.subject) if last else (None, "")
    if number and _is_still_here(context, number):
        return number
    if number or (last and last.state == "refused"):
        subject = f"after {number or context.moment.date()}"
    body = render("behaviours/digest/templates/issue.md.j2", path=SETTINGS_PATH)
    reason = "the weekly digest needs an issue to be posted on"
    context.outbox.record(OpenIssue(purpose=DIGEST, subject=subject, title="Weekly digest", body=body, reason=reason))
    if context.outbox.shadow:
        return 0
    # Only once: should GitHub keep failing, the hourly run is soon enough.
    if last is None or last.action.subject != subject or last.state == "shadow":
        _run_again_soon(context)
    return None


def _is_still_here(context: Context, number: int) -> bool:
    try:
        return bool(context.github.get(f"/repos/{context.repository.name}/issues/{number}")["number"] == number)
    except NotFound:
        return False


def _run_again_soon(context: Context) -> None:
    context.jobs.add(DIGEST, context.repository.github_id, delay=_WAIT_FOR_SENDING.total_seconds())
