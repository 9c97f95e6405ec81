"""The first page: each repository, how far its history has loaded, and the jobs that fail."""

from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from bot.jobs.job import Job
from bot.runtime.installations import Installation
from bot.runtime.service import Service
from bot.server.pages.visits import CurrentServer, go_to, page, read_form, shown_among
from bot.server.queue.jobs import UNFINISHED, JobQueue
from bot.stored_settings import settings_file, settings_for
from bot.sync.progress import Progress, progress_of
from index.store.repositories import Repository
from index.store.tables import threads

JOBS_SHOWN = 50
router = APIRouter()


@dataclass(frozen=True, slots=True)
class Standing:
    repository: Repository
    state: str
    mode: str
    stored: dict[str, int]
    """How many threads of each kind."""
    progress: Progress | None
    settings_mistake: str | None
    failing: int


@router.get("/")
def overview(request: Request, running: CurrentServer) -> Response:
    service, jobs = running.service, running.jobs
    stored = service.workspace.repositories.all()
    repositories = shown_among(running, stored)
    hidden = {each.github_id for each in stored if each not in repositories}
    # A job that waits its turn has a reason too, but has not used up an attempt.
    retrying = [job for job in jobs.in_state("waiting") if job.attempts and job.error]
    failing = [job for job in (*reversed(jobs.in_state("set-aside")), *retrying) if job.github_repository not in hidden]
    counts = jobs.counts()
    return page(
        request,
        "overview",
        standings=[_standing(service, repository, failing) for repository in repositories],
        hidden=len(hidden),
        is_connected=service.is_connected,
        failing=failing[:JOBS_SHOWN],
        unlisted=len(failing[JOBS_SHOWN:]),
        set_aside=counts.get("set-aside", 0),
        to_do=sum(counts.get(state, 0) for state in UNFINISHED),
        by_github_id={each.github_id: each for each in repositories if each.github_id},
        now=datetime.now(UTC),
    )


@router.post("/jobs/retry")
async def retry(request: Request, running: CurrentServer) -> Response:
    await run_in_threadpool(_retry, running.jobs, (await read_form(request)).get("job", ""))
    return go_to("/#jobs")


def _retry(jobs: JobQueue, wanted: str) -> None:
    jobs.retry([job.id for job in jobs.in_state("set-aside") if wanted in ("all", str(job.id))])


def _standing(service: Service, repository: Repository, failing: list[Job]) -> Standing:
    workspace = service.workspace
    file = settings_file(workspace, repository)
    query = sa.select(threads.c.kind, sa.func.count()).where(threads.c.repository_id == repository.id)
    with workspace.database.read() as connection:
        stored = {row[0]: row[1] for row in connection.execute(query.group_by(threads.c.kind))}
    return Standing(
        repository,
        _state(service, repository, service.installations.of(repository)),
        settings_for(workspace, repository).mode,
        stored,
        progress_of(workspace.database, repository),
        file.mistake if file else None,
        sum(job.github_repository == repository.github_id for job in failing) if repository.github_id else 0,
    )


def _state(service: Service, repository: Repository, installation: Installation | None) -> str:
    if installation is None:
        return "not installed"
    if not installation.is_active:
        return "suspended" if installation.suspended else "archived"
    if service.active(repository) is None:
        return "owner not allowed"
    return "ready" if installation.ready else "loading"
