"""Runs the server's jobs: those that only the App has, and through the runtime all others."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from bot.jobs import tasks
from bot.jobs.deliveries import DELIVERY_TASK, Delivery
from bot.jobs.job import SCHEDULE_TASK, Job
from bot.runtime.dispatch import active_repository, once_loaded, run_job
from bot.runtime.handlers import SCHEDULE
from bot.runtime.payloads import CODE_EVENTS, Payload, read_payload
from bot.runtime.pruning import prune_records
from bot.runtime.repository import LATE_AFTER, handle_event
from bot.runtime.service import Service
from bot.runtime.settings_file import load_settings
from bot.server.events import lifecycle, recovery
from bot.server.events.threads import store_thread
from bot.server.queue.jobs import JobQueue
from bot.settings.operator import OperatorSettings
from index.git.command import GitError
from index.store.repositories import Repository


def schedule_of(settings: OperatorSettings) -> dict[str, timedelta]:
    own = {tasks.RECOVER: timedelta(seconds=settings.catch_up_seconds), tasks.PRUNE: timedelta(days=1)}
    return own | {scheduled.name: scheduled.every for scheduled in SCHEDULE}


def run_server_job(service: Service, jobs: JobQueue, job: Job) -> None:
    own: dict[str, Callable[[], None]] = {
        DELIVERY_TASK: lambda: _take_delivery(service, job),
        SCHEDULE_TASK: lambda: _start_scheduled(service, job),
        tasks.RECOVER: lambda: recovery.recover(service, jobs),
        tasks.PRUNE: lambda: _prune(service, jobs),
        tasks.SYNC: lambda: _if_active(service, job, recovery.sync),
        tasks.EMBED: lambda: _if_active(service, job, recovery.index_a_slice),
    }
    try:
        own.get(job.task, lambda: run_job(service, job))()
    except GitError:
        if repository := service.workspace.repositories.by_github_id(job.github_repository or 0):
            service.mirrors.discard(repository)
        raise


def _prune(service: Service, jobs: JobQueue) -> None:
    jobs.prune()
    prune_records(service)


def _if_active(service: Service, job: Job, work: Callable[[Service, Repository], None]) -> None:
    if repository := active_repository(service, job):
        work(service, repository)


def _start_scheduled(service: Service, job: Job) -> None:
    if job.argument in (tasks.RECOVER, tasks.PRUNE):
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
            handle_event(service, once_loaded(service, repository), event, is_late=is_late)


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
