"""Stores what a delivery says of an issue, a pull request or a comment."""

from contextlib import suppress
from dataclasses import replace

from bot.behaviours.context import IssueEvent
from bot.behaviours.follow.store import DiagnosisStore
from bot.diagnosis.command_lines import command_lines
from bot.github.errors import NotFound
from bot.jobs import tasks
from bot.jobs.deliveries import Delivery
from bot.outbox.stamp import OwnPosts
from bot.runtime.deletions import WHOLE_THREAD, deleted_in, erase
from bot.runtime.payloads import Payload
from bot.runtime.service import Service
from index.store.repositories import Repository
from index.threads.model import Thread
from index.threads.records import comment_from_json, thread_from_json
from index.threads.references import issues_closed_by


def store_thread(service: Service, repository: Repository, delivery: Delivery, payload: Payload) -> IssueEvent | None:
    """Save the delivery's thread. Return the event for the handlers, or None unless it is an issue or a command."""
    if delivery.event == "issues" and payload.action in ("deleted", "transferred"):
        erase(service, repository, delivery.number, None, told_by=delivery.guid)
        return None
    said = payload.said()
    if said and payload.action == "deleted":
        if post := OwnPosts(service.account.login).read(said.author, said.body, delivery.number):
            service.outbox(repository).note_deleted_comment(delivery.number, said.id, post.marker)
        erase(service, repository, delivery.number, said.id, told_by=delivery.guid)
    deleted = deleted_in(service, repository, delivery.number)
    if WHOLE_THREAD in deleted or (said and said.id in deleted and payload.action != "deleted"):
        return None
    thread = _save(service, repository, payload.thread())
    if thread is None:
        return None
    _note_consequences(service, repository, thread, delivery)
    if thread.kind != "issue" and not (said and command_lines(said.body)):
        return None
    kind = f"comment.{payload.action}" if said else "changed" if payload.old_issue else payload.action
    return IssueEvent(thread, kind, payload.actor, said, payload.previous_body, payload.label)


def _save(service: Service, repository: Repository, incoming: Thread) -> Thread | None:
    threads = service.workspace.knowledge(repository).threads
    if stored := threads.get(incoming.number):
        with suppress(NotFound):  # deleted since, as another delivery will say
            incoming = _settle_ties(service, repository, stored, incoming)
    threads.save([incoming])
    return threads.get(incoming.number)


def _settle_ties(service: Service, repository: Repository, stored: Thread, incoming: Thread) -> Thread:
    """If two different versions have the same timestamp (GitHub's are in seconds), fetch the current one."""
    issues = f"/repos/{repository.name}/issues"
    comments = {comment.id: comment for comment in stored.comments}
    for comment in incoming.comments:
        known = comments.get(comment.id)
        if known and known.updated_at == comment.updated_at and known.body != comment.body:
            current = comment_from_json(service.client(repository).get(f"{issues}/comments/{comment.id}"))
            incoming = replace(incoming, comments=(current,))
    if stored.updated_at == incoming.updated_at and _face(stored) != _face(incoming):
        latest = thread_from_json(service.client(repository).get(f"{issues}/{stored.number}"), repository.name)
        if latest.number == stored.number:
            return incoming.merged_with(latest)
    return incoming


def _face(thread: Thread) -> tuple[object, ...]:
    return thread.title, thread.body, thread.state, set(thread.labels), set(thread.assignees), thread.locked


def _note_consequences(service: Service, repository: Repository, thread: Thread, delivery: Delivery) -> None:
    """Queue a revisit of the diagnoses that may depend on this thread."""
    numbers = [thread.number]
    if thread.kind == "pull":
        numbers += issues_closed_by(f"{thread.title}\n{thread.body}", repository.name)
    has_merged = delivery.event == "pull_request" and thread.merged_at is not None
    if has_merged:
        service.installations.note_code_change(repository)
    if has_merged or DiagnosisStore(service.workspace.database, repository.id).citing(numbers):
        service.jobs.add(tasks.REVISIT, repository.github_id)
