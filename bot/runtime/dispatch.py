"""Runs a job on a repository: looks up its task, and gives it what it works on."""

from collections.abc import Callable
from functools import partial

from bot.behaviours.context import Context, IssueEvent
from bot.jobs import tasks
from bot.jobs.job import Job, Later
from bot.runtime.handlers import SCHEDULE, Scheduled
from bot.runtime.repository import handle_event, open_repository, queue_sending, run_behaviours, send
from bot.runtime.service import Service
from index.store.repositories import Repository
from signatures.errors import FixtrailError

BACKFILL_WAIT_SECONDS = 120


def run_job(service: Service, job: Job) -> None:
    if job.task not in _TASKS:
        raise FixtrailError(f"this release has no task called {job.task}")
    # Work for a suspended repository is dropped: catching up finds it again.
    if repository := active_repository(service, job):
        _TASKS[job.task](service, repository, job)


def active_repository(service: Service, job: Job) -> Repository | None:
    repository = service.workspace.repositories.by_github_id(job.github_repository or 0)
    return repository if repository and service.active(repository) else None


def _look_at_issue(service: Service, repository: Repository, job: Job) -> None:
    if thread := service.workspace.knowledge(repository).threads.get(job.number):
        handle_event(service, once_loaded(service, repository), IssueEvent(thread, job.task))


def _run_scheduled(scheduled: Scheduled, service: Service, repository: Repository, _: Job) -> None:
    context = once_loaded(service, repository)
    try:
        run_behaviours(context, [partial(scheduled.run, context)])
    finally:
        queue_sending(context)


def once_loaded(service: Service, repository: Repository) -> Context:
    installation = service.installations.of(repository)
    if not (installation and installation.ready):
        raise Later(BACKFILL_WAIT_SECONDS, "the repository's history is still loading")
    return open_repository(service, repository)


_TASKS: dict[str, Callable[[Service, Repository, Job], None]] = {
    tasks.SEND: lambda service, repository, job: send(service, repository, job.number),
    tasks.CHANGED: _look_at_issue,
    tasks.LOOK_AGAIN: _look_at_issue,
    **{scheduled.name: partial(_run_scheduled, scheduled) for scheduled in SCHEDULE},
}
