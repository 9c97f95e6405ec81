"""Reads the guard's own past from GitHub's record: its steps in a timeline, and the digest's notices of lapses.

The guard stores nothing, so a lost database changes none of its decisions.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import sqlalchemy as sa

from bot.behaviours.stale.policies.policy import Policy, common
from bot.behaviours.stale.traces import PURPOSE, SAME_RUN, STAMP, human_activity, is_ours, marker_prefix
from bot.outbox.stamp import WORKFLOW_LOGIN
from bot.settings.stale import StaleSettings
from index.knowledge import Knowledge
from index.store.tables import comments, threads
from index.threads.labels import label_means
from index.threads.model import Event, Thread

Remedy = Literal["exempt", "clear-waiting", "unmark", "comment", "reopen"]
LASTING: tuple[Remedy, ...] = ("exempt", "clear-waiting")

NOTICE_PERIOD = timedelta(days=7)
"""A hold outlives the notice of its lapse by at least this."""
NOTICE_LEAD = timedelta(days=14)
"""A lapse is announced at most this long before it is due."""
NOTICE_HEADING = "Holds about to lapse"
"""Posted digests are read by this heading, so it must not change."""
_NOTICE_SECTION = re.compile(rf"^### {NOTICE_HEADING}\r?$(.*?)(?=^###|^<details|\Z)", re.MULTILINE | re.DOTALL)
_LINKED_ISSUE = re.compile(r"\]\(https?://[^\s)]{1,300}/issues(?:/|\?q=)(\d{1,10})\)")
_FOREIGN_COMMAND = re.compile(r"^/(?!fixtrail)\w", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Hold:
    owner: Literal["fixtrail", "maintainer"]
    """A maintainer's is a `keep-open` command or label. Only fixtrail's are lifted, or lapse."""
    placed_at: datetime
    label: str | None = None
    """The exempt label that carries it, if one does."""


@dataclass(frozen=True, slots=True)
class Rescue:
    """One write by which the guard stopped or undid a closure."""

    remedy: Remedy
    created_at: datetime
    label: str | None = None


def rescues_in(
    thread: Thread, policies: Sequence[Policy], settings: StaleSettings, is_own_account: Callable[[str], bool]
) -> list[Rescue]:
    """List what the guard has done on an issue, oldest first."""
    found = [
        Rescue(remedy, event.created_at, event.name)
        for event in thread.events
        if (remedy := _remedy_in(event, policies, settings))
        and not _is_somebody_elses(event, remedy, thread, policies)
        and is_own_account(event.actor.login)
    ]
    found += [Rescue("comment", c.created_at) for c in thread.comments if is_ours(c.author, c.body, PURPOSE)]
    return sorted(found, key=lambda rescue: rescue.created_at)


def _remedy_in(event: Event, policies: Sequence[Policy], settings: StaleSettings) -> Remedy | None:
    label = event.name or ""
    if event.kind == "labeled":
        return "exempt" if event.actor.is_bot and settings.means_keep_open(label) else None
    if event.kind != "unlabeled":
        return "reopen" if event.kind == "reopened" else None
    if label_means("stale", label) or common([label], (policy.stale_label or "" for policy in policies)):
        return "unmark"
    is_trigger = any(common([label], policy.trigger_labels) for policy in policies)
    return "clear-waiting" if is_trigger and settings.means_waiting(label) else None


def _is_somebody_elses(event: Event, remedy: Remedy, thread: Thread, policies: Sequence[Policy]) -> bool:
    """Tell other workflows, which share the Action's account, from the guard: they react to people, it to silence."""
    if (event.actor.is_bot and event.actor.login != WORKFLOW_LOGIN) or remedy == "clear-waiting":
        return False
    at, since = event.created_at, event.created_at - SAME_RUN
    if remedy == "unmark":
        # The stale bot takes its own mark off at its next run, once a person has spoken.
        marks = (e.created_at for e in thread.events if e.kind == "labeled" and e.name == event.name)
        since = max((marked_at for marked_at in marks if marked_at <= at), default=since)
    if not any(since < when <= at for when in human_activity(thread) if when != at or event.actor.is_bot):
        return False
    said = [comment for comment in thread.comments if abs(comment.created_at - at) <= SAME_RUN]
    if remedy != "exempt" or any(not c.author.is_bot and _FOREIGN_COMMAND.search(c.body) for c in said):
        return True
    # The guard labels right after a person only to answer a mark, or to cover its own comment.
    removed = [e.name or "" for e in thread.events if e.kind == "unlabeled" and since <= e.created_at <= at + SAME_RUN]
    covers = any(is_ours(c.author, c.body) and policy.closes_on(c.author.login) for c in said for policy in policies)
    return not (covers or any(label_means("stale", label) for label in removed))


def posting_accounts(knowledge: Knowledge) -> set[str]:
    """Return the bots that have posted as fixtrail: a repository may move between the App and the Action."""
    queries = (
        sa.select(table.c.login).where(
            table.c.repository_id == knowledge.repository.id,
            table.c.is_bot,
            table.c.body.like(f"%\n{marker_prefix('')}% -->"),
            (table.c.login != WORKFLOW_LOGIN) | table.c.body.startswith(STAMP),
        )
        for table in (comments, threads)
    )
    with knowledge.database.read() as connection:
        return set(connection.scalars(sa.union(*queries)))


def lapse_notices(knowledge: Knowledge, moment: datetime | None) -> dict[int, list[datetime]]:
    """Return, by issue, when the digests that are on GitHub announced the lapse of its hold."""
    notices = defaultdict(list)
    for thread in knowledge.threads.each(_digest_issues(knowledge), moment):
        for comment in thread.comments:
            is_digest = is_ours(comment.author, comment.body, "digest", knowledge.maintainers(moment))
            if is_digest and (section := _NOTICE_SECTION.search(comment.body)):
                for number in _LINKED_ISSUE.findall(section[1]):
                    notices[int(number)].append(comment.created_at)
    return notices


def _digest_issues(knowledge: Knowledge) -> list[int]:
    query = sa.select(threads.c.number).where(threads.c.repository_id == knowledge.repository.id)
    with knowledge.database.read() as connection:
        return list(connection.scalars(query.where(threads.c.body.contains(marker_prefix("digest")))))
