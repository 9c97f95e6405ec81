"""Runs a job: looks up its task, calls the behaviours, and queues the sending of their actions."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow.revisit import note_push
from bot.github.errors import NotFound
from bot.jobs import tasks
from bot.jobs.deliveries import DELIVERY_TASK, Delivery
from bot.jobs.job import SCHEDULE_TASK, Job, Later
from bot.outbox.actions import Action
from bot.runtime import lifecycle, recovery
from bot.runtime.handlers import HANDLERS, PULL_HANDLERS, SCHEDULE
from bot.runtime.installations import Installation
from bot.runtime.payloads import CODE_EVENTS, Payload, read_payload
from bot.runtime.pruning import prune
from bot.runtime.service import Service
from bot.runtime.settings_file import load_settings, with_settings
from bot.runtime.threads import store_thread
from bot.sync.catch_up import fetch_thread
from bot.sync.members import learn_members
from index.git.command import GitError
from index.store.repositories import Repository
from signatures.errors import FixtrailError

BACKFILL_WAIT_SECONDS = 120
LATE_AFTER = timedelta(seconds=30)


def schedule_of(service: Service) -> dict[str, timedelta]:
    own = {
        tasks.RECOVER: timedelta(seconds=service.workspace.settings.catch_up_seconds),
        tasks.PRUNE: timedelta(days=1),
    }
    return own | {scheduled.name: scheduled.every for scheduled in SCHEDULE}


def run_job(service: Service, job: Job) -> None:
    try:
        _run(service, job)
    except GitError:
        if job.github_repository and (repository := service.workspace.repositories.by_github_id(job.github_repository)):
            service.mirrors.discard(repository)
        raise


def _run(service: Service, job: Job) -> None:
    if job.task == DELIVERY_TASK:
        if delivery := service.deliveries.unhandled(job.argument):
            _handle_delivery(service, delivery, read_payload(delivery.payload))
            service.deliveries.mark_handled(delivery.guid)
    elif job.task == SCHEDULE_TASK:
        _start_scheduled(service, job.argument)
    elif job.task == tasks.RECOVER:
        recovery.recover(service)
    elif job.task == tasks.PRUNE:
        prune(service)
    elif job.github_repository is not None:
        repository = service.workspace.repositories.by_github_id(job.github_repository)
        # Work for a suspended repository is dropped: catching up finds it again.
        if repository and (installation := service.active(repository)):
            _run_in_repository(service, job, repository, installation)


def _start_scheduled(service: Service, name: str) -> None:
    if name in (tasks.RECOVER, tasks.PRUNE):
        service.jobs.add(name)
        return
    for repository in service.workspace.repositories.all():
        if service.active(repository):
            service.jobs.add(name, repository.github_id)


def _run_in_repository(service: Service, job: Job, repository: Repository, installation: Installation) -> None:
    if job.task == tasks.SEND:
        service.sender(repository, job.number).send(job.number)
    elif job.task == tasks.SYNC:
        recovery.sync(service, repository, installation)
    elif job.task in (tasks.CHANGED, tasks.LOOK_AGAIN):
        if thread := service.workspace.knowledge(repository).threads.get(job.number):
            tell_handlers(service, repository, installation, IssueEvent(thread, job.task))
    elif scheduled := next((each for each in SCHEDULE if each.name == job.task), None):
        context = _context(service, repository, installation)
        _run_behaviours(context, [partial(scheduled.run, context)], number=None)
    else:
        raise FixtrailError(f"this release has no task called {job.task}")


def _handle_delivery(service: Service, delivery: Delivery, payload: Payload) -> None:
    named = payload.repository
    if named is None or delivery.github_repository is None:
        lifecycle.on_installation(service, delivery, payload)
    elif delivery.event == "repository":
        lifecycle.on_repository(service, delivery, payload, named)
    elif repository := lifecycle.repository_of(service, delivery, payload, named):
        if delivery.event in CODE_EVENTS:
            _note_new_code(service, repository, payload)
        elif (event := store_thread(service, repository, delivery, payload)) is None:
            _index(service, repository, delivery.number)
        elif installation := service.active(repository):
            is_late = datetime.now(UTC) - delivery.received_at > LATE_AFTER
            tell_handlers(service, repository, installation, event, is_late=is_late)


def _note_new_code(service: Service, repository: Repository, payload: Payload) -> None:
    service.installations.note_code_change(repository)
    if payload.is_default_branch and service.active(repository):
        # A push lists only some of its commits and files, so the file is read whatever it says.
        load_settings(service, repository)
        note_push(service.workspace, repository, payload.before)
    service.jobs.add(tasks.REVISIT, repository.github_id)


def _index(service: Service, repository: Repository, number: int) -> None:
    if installation := service.active(repository):
        service.mirrors.ensure_present(repository, installation.code_change, service.client(repository))
        service.workspace.knowledge(repository).update_index(only=[number])


def tell_handlers(
    service: Service, repository: Repository, installation: Installation, event: IssueEvent, *, is_late: bool = False
) -> None:
    context = _context(service, repository, installation)
    if is_late:
        # People may have answered since, in deliveries that are further back in the queue or were lost.
        with suppress(NotFound):
            current = fetch_thread(service.workspace, context.repository, context.github, event.thread.number)
            event = replace(event, thread=current or event.thread)
    learn_members(context.knowledge, context.github, event.thread)
    context.knowledge.update_index(only=[event.thread.number])
    handlers = HANDLERS if event.thread.kind == "issue" else PULL_HANDLERS
    _run_behaviours(context, [partial(handler, context, event) for handler in handlers], event.thread.number)


def _context(service: Service, repository: Repository, installation: Installation) -> Context:
    if not installation.ready:
        raise Later(BACKFILL_WAIT_SECONDS, "the repository's history is still loading")
    return service.context(with_settings(service, repository), installation)


def _run_behaviours(context: Context, behaviours: list[Callable[[], Iterable[Action]]], number: int | None) -> None:
    failures: list[Exception] = []
    for behaviour in behaviours:
        try:
            for action in behaviour():
                context.outbox.record(action)
        except Exception as failure:
            failures.append(failure)
    for pending in sorted({entry.action.number for entry in context.outbox.entries(number, state="pending")}):
        context.jobs.add(tasks.SEND, context.repository.github_id, pending)
    if failures:
        raise failures[0]
