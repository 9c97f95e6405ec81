"""Runs a job: looks up its task, and gives it what it works on."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.behaviours.context import Context, IssueEvent
from bot.jobs import tasks
from bot.jobs.deliveries import DELIVERY_TASK, Delivery
from bot.jobs.job import SCHEDULE_TASK, Job, Later
from bot.runtime import lifecycle, recovery
from bot.runtime.handlers import SCHEDULE, Scheduled
from bot.runtime.payloads import CODE_EVENTS, Payload, read_payload
from bot.runtime.pruning import prune
from bot.runtime.repository import LATE_AFTER, handle_event, open_repository, queue_sending, run_behaviours, send
from bot.runtime.service import Service
from bot.runtime.settings_file import load_settings
from bot.runtime.threads import store_thread
from index.git.command import GitError
from index.store.repositories import Repository
from signatures.errors import FixtrailError

BACKFILL_WAIT_SECONDS = 120


def schedule_of(service: Service) -> dict[str, timedelta]:
    own = {
        tasks.RECOVER: timedelta(seconds=service.workspace.settings.catch_up_seconds),
        tasks.PRUNE: timedelta(days=1),
    }
    return own | {scheduled.name: scheduled.every for scheduled in SCHEDULE}


def run_job(service: Service, job: Job) -> None:
    repositories = service.workspace.repositories
    try:
        if job.task in _SERVICE_TASKS:
            _SERVICE_TASKS[job.task](service, job)
        elif job.task not in _REPOSITORY_TASKS:
            raise FixtrailError(f"this release has no task called {job.task}")
        # Work for a suspended repository is dropped: catching up finds it again.
        elif (repository := repositories.by_github_id(job.github_repository or 0)) and service.active(repository):
            _REPOSITORY_TASKS[job.task](service, repository, job)
    except GitError:
        if repository := repositories.by_github_id(job.github_repository or 0):
            service.mirrors.discard(repository)
        raise


def _start_scheduled(service: Service, job: Job) -> None:
    if job.argument in _SERVICE_TASKS:
        service.jobs.add(job.argument)
        return
    for repository in service.workspace.repositories.all():
        if service.active(repository):
            service.jobs.add(job.argument, repository.github_id)


def _take_delivery(service: Service, job: Job) -> None:
    if delivery := service.deliveries.unhandled(job.argument):
        _handle_delivery(service, delivery, read_payload(delivery.payload))
        service.deliveries.mark_handled(delivery.guid)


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
        elif service.active(repository):
            is_late = datetime.now(UTC) - delivery.received_at > LATE_AFTER
            handle_event(service, _once_loaded(service, repository), event, is_late=is_late)


def _note_new_code(service: Service, repository: Repository, payload: Payload) -> None:
    service.installations.note_code_change(repository)
    if payload.is_default_branch and service.active(repository):
        # A push lists only some of its commits and files, so the file is read whatever it says.
        load_settings(service, repository)
    service.jobs.add(tasks.REVISIT, repository.github_id)


def _index(service: Service, repository: Repository, number: int) -> None:
    if installation := service.active(repository):
        service.mirrors.ensure_present(repository, installation.code_change, service.client(repository))
        service.workspace.knowledge(repository).update_index(only=[number])


def _look_at_issue(service: Service, repository: Repository, job: Job) -> None:
    if thread := service.workspace.knowledge(repository).threads.get(job.number):
        handle_event(service, _once_loaded(service, repository), IssueEvent(thread, job.task))


def _run_scheduled(scheduled: Scheduled, service: Service, repository: Repository, _: Job) -> None:
    context = _once_loaded(service, repository)
    try:
        run_behaviours(context, [partial(scheduled.run, context)])
    finally:
        queue_sending(context)


def _once_loaded(service: Service, repository: Repository) -> Context:
    installation = service.installations.of(repository)
    if not (installation and installation.ready):
        raise Later(BACKFILL_WAIT_SECONDS, "the repository's history is still loading")
    return open_repository(service, repository)


_SERVICE_TASKS: dict[str, Callable[[Service, Job], None]] = {
    DELIVERY_TASK: _take_delivery,
    SCHEDULE_TASK: _start_scheduled,
    tasks.RECOVER: lambda service, _: recovery.recover(service),
    tasks.PRUNE: lambda service, _: prune(service),
}
_REPOSITORY_TASKS: dict[str, Callable[[Service, Repository, Job], None]] = {
    tasks.SEND: lambda service, repository, job: send(service, repository, job.number),
    tasks.SYNC: lambda service, repository, _: recovery.sync(service, repository),
    tasks.CHANGED: _look_at_issue,
    tasks.LOOK_AGAIN: _look_at_issue,
    **{scheduled.name: partial(_run_scheduled, scheduled) for scheduled in SCHEDULE},
}
