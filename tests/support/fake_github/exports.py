"""Fills a repository with threads that already happened, sending no webhooks."""

import re
from collections.abc import Iterable

from index.threads.model import Actor, Event, Thread
from tests.support.fake_github.issue import FakeComment, FakeEvent, FakeIssue
from tests.support.fake_github.repository import FakeRepository

_THREAD_URL = re.compile(r"/([^/]+/[^/]+)/(issues|pull)/(\d+)")


def load_threads(repository: FakeRepository, threads: Iterable[Thread]) -> None:
    threads = list(threads)
    for thread in threads:
        repository.issues[thread.number] = _issue(repository, thread)
    for thread in threads:
        issue = repository.issues[thread.number]
        issue.events = [_event(issue, event) for event in thread.events]


def _issue(repository: FakeRepository, thread: Thread) -> FakeIssue:
    issue = FakeIssue(
        repository,
        id=repository.github.next_id(),
        number=thread.number,
        title=thread.title,
        body=thread.body or None,
        author=_login(thread.author),
        association=thread.author.association,
        created_at=thread.created_at,
        updated_at=thread.updated_at or thread.created_at,
        is_pull=thread.kind == "pull",
        state=thread.state,
        state_reason=thread.state_reason,
        closed_at=thread.closed_at,
        merged_at=thread.merged_at,
        merge_commit=thread.merge_commit,
        locked=thread.locked,
        milestone=thread.milestone,
        labels=[repository.create_label(name) for name in thread.labels],
        assignees=list(thread.assignees),
    )
    for it in thread.comments:
        times = it.created_at, it.updated_at or it.created_at
        comment_id = it.id if it.id > 0 else repository.github.next_id()
        issue.comments.append(FakeComment(issue, comment_id, _login(it.author), it.body, *times, it.author.association))
    return issue


def _event(issue: FakeIssue, event: Event) -> FakeEvent:
    details = event.created_at, event.name, event.commit, _other_thread(issue, event)
    return FakeEvent(issue.github.next_id(), event.kind, _login(event.actor), *details)


def _other_thread(issue: FakeIssue, event: Event) -> FakeIssue | None:
    """A thread that the export does not hold gets a stand-in, which no list shows."""
    if event.number in issue.repository.issues:
        return issue.repository.issues[event.number]
    home, number, is_pull = issue.repository, event.number, event.kind == "closed"
    if found := _THREAD_URL.search(event.url or ""):
        home, number, is_pull = FakeRepository(issue.github, found[1], None, False), int(found[3]), found[2] == "pull"
    if number is None:
        return None
    return FakeIssue(home, 0, number, "", None, None, event.created_at, event.created_at, is_pull=is_pull)


def _login(actor: Actor) -> str | None:
    if actor.is_bot and not actor.login.endswith("[bot]"):
        return f"{actor.login}[bot]"
    return actor.login or None
