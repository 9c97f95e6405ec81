"""Short ways to write threads. Times are days, counted from 1 January 2024."""

from datetime import UTC, datetime, timedelta
from itertools import count

from index.threads.model import Actor, Comment, Event, Thread

REPORTER = Actor("reporter")
MAINTAINER = Actor("maintainer", association="MEMBER")
BYSTANDER = Actor("bystander")
STALE_BOT = Actor("github-actions[bot]", is_bot=True)

_comment_ids = count(1000)


def day(number):
    return datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=number)


def said(author, body, on):
    return Comment(next(_comment_ids), author, body, day(on))


def event(kind, actor, on, **details):
    return Event(kind, actor, day(on), **details)


def issue(number, title="It fails", body="", *activity, on=0, author=REPORTER, **fields):
    """`activity` holds comments and events. The last closing or reopening among them sets the state."""
    comments = tuple(item for item in activity if isinstance(item, Comment))
    events = tuple(item for item in activity if isinstance(item, Event))
    changes = [item for item in events if item.kind in ("closed", "reopened")]
    if changes and changes[-1].kind == "closed":
        fields = {"state": "closed", "closed_at": changes[-1].created_at} | fields
    fields.setdefault("updated_at", max([day(on), *(item.created_at for item in activity)]))
    return Thread(number, title, day(on), body=body, author=author, comments=comments, events=events, **fields)


def pull(number, title="Fix it", body="", *, on=0, merged=None, **fields):
    if merged is not None:
        fields = {"state": "closed", "closed_at": day(merged), "merged_at": day(merged)} | fields
    return issue(number, title, body, on=on, author=MAINTAINER, kind="pull", **fields)
