"""Finds what a stale bot has done in a thread: its marks, its warnings and its closings."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

from bot.behaviours.stale.moves import says
from bot.outbox.stamp import WORKFLOW_LOGIN
from index.knowledge import Knowledge
from index.threads.labels import label_means
from index.threads.maintainers import Maintainers
from index.threads.model import Actor, Comment, Event, Thread

PURPOSE = "stale-guard"
COMMANDED_PURPOSE = "command-reopen"
# A bot writes its comment, adds its label and closes within one run.
SAME_RUN = timedelta(hours=1)
# Bots that check templates or duplicates close at once. One that closes after this much silence counts days.
_TELLING_SILENCE = timedelta(days=7)
_SAME_CLOSING = timedelta(minutes=1)
STAMP = "<!-- fixtrail-stamp "
_CLOSE_COMMAND = re.compile(r"^/close\b", re.MULTILINE | re.IGNORECASE)


def closed_by_stale_bot(thread: Thread, accounts: Collection[str] = ()) -> bool:
    """Whether a timer closed it, not a person, a fix or another kind of bot. `accounts` count as bots."""
    if thread.state != "closed":
        return False
    thread = with_bot_accounts(thread, accounts)
    closed_at = closing_time(thread)
    notices = [comment for comment in thread.comments if is_stale_notice(comment)]
    has_parting_notice = any(abs(notice.created_at - closed_at) <= SAME_RUN for notice in notices)
    closing = closing_event(thread)
    if closing is None:
        return has_parting_notice
    if not closing.actor.is_bot or closing.commit or closing.number or _was_told_to_close(thread, closed_at):
        return False
    if has_parting_notice or "stale" in closing.actor.login or _was_marked(thread, closed_at):
        return True
    earlier = [comment for comment in thread.comments if comment.created_at < closed_at - SAME_RUN]
    if earlier and is_stale_notice(earlier[-1]):
        return True
    # A workflow that closes on a maintainer's label or word follows it at once, however quiet the issue was before.
    by_people = (when for when in human_activity(thread) if when <= closed_at)
    last_word = max([*(comment.created_at for comment in earlier), *by_people], default=closed_at)
    explains_otherwise = any(c.author.is_bot and abs(c.created_at - closed_at) <= SAME_RUN for c in thread.comments)
    return closed_at - last_word >= _TELLING_SILENCE and not explains_otherwise


def _was_told_to_close(thread: Thread, closed_at: datetime) -> bool:
    just_before = (c for c in thread.comments if closed_at - SAME_RUN <= c.created_at <= closed_at)
    return any(not comment.author.is_bot and _CLOSE_COMMAND.search(comment.body) for comment in just_before)


def _was_marked(thread: Thread, closed_at: datetime) -> bool:
    """The label comes off before a reopening, which may then have to wait."""
    removed = (e.name or "" for e in thread.events if e.kind == "unlabeled" and e.created_at > closed_at)
    return any(label_means("stale", label) for label in (*thread.labels, *removed))


def human_activity(thread: Thread) -> list[datetime]:
    said = (comment.created_at for comment in thread.comments if not comment.author.is_bot)
    done = (event.created_at for event in thread.events if event.actor.login and not event.actor.is_bot)
    return [thread.created_at, *said, *done]


def with_bot_accounts(thread: Thread, accounts: Collection[str]) -> Thread:
    """A stale bot that runs with a personal token looks like a person, until the settings say otherwise."""
    if not accounts:
        return thread
    logins = {account.lower() for account in accounts}

    def seen(actor: Actor) -> Actor:
        return replace(actor, is_bot=True) if actor.login.lower() in logins else actor

    return replace(
        thread,
        comments=tuple(replace(comment, author=seen(comment.author)) for comment in thread.comments),
        events=tuple(replace(event, actor=seen(event.actor)) for event in thread.events),
    )


def with_closing_merge(knowledge: Knowledge, thread: Thread) -> Thread:
    """Names the pull request in a closing that followed its merge, where the timeline does not."""
    closing = closing_event(thread) if thread.state == "closed" else None
    if closing is None or closing.number or closing.commit:
        return thread
    linked = [event.number for event in thread.events if event.kind == "cross-referenced" and event.number]
    for pull in knowledge.threads.each([*knowledge.threads.pulls_closing(thread.number), *linked]):
        if pull.merged_at and -_SAME_CLOSING <= closing.created_at - pull.merged_at <= SAME_RUN:
            events = tuple(replace(each, number=pull.number) if each is closing else each for each in thread.events)
            return replace(thread, events=events)
    return thread


def closing_event(thread: Thread) -> Event | None:
    """Of the closing that stands. None if only an earlier one is known."""
    closing = last_event(thread, "closed")
    return closing if closing and closing.created_at >= closing_time(thread) - _SAME_CLOSING else None


def closing_time(thread: Thread) -> datetime:
    return thread.closed_at or thread.updated_at or thread.created_at


def marker_prefix(purpose: str) -> str:
    return f"<!-- fixtrail:{purpose}"


def is_ours(author: Actor, body: str, purpose: str = "", maintainers: Maintainers | None = None) -> bool:
    """Whether fixtrail posted this. An account that others write as too must show the stamp as well as the marker."""
    if not body.rstrip().rpartition("\n")[2].startswith(marker_prefix(purpose)):
        return False
    is_app = author.is_bot and author.login != WORKFLOW_LOGIN
    return is_app or (body.startswith(STAMP) and (author.is_bot or author in (maintainers or ())))


def is_stale_notice(comment: Comment) -> bool:
    is_foreign_bot = comment.author.is_bot and not is_ours(comment.author, comment.body)
    return is_foreign_bot and says("stale_notice", comment.body.lower())


def last_event(thread: Thread, kind: str, label: str | None = None) -> Event | None:
    """Labels are compared as GitHub compares them, whatever their case."""
    for event in reversed(thread.events):
        if event.kind == kind and (label is None or (event.name or "").lower() == label.lower()):
            return event
    return None
