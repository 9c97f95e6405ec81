"""Fetches what no webhook delivered: the history from before installation, and events missed since."""

import logging
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.github import reads
from bot.github.errors import NoAccess, NotFound
from bot.jobs import tasks
from bot.runtime.deletions import erase
from bot.runtime.installations import Installation
from bot.runtime.payloads import KNOWN_EVENTS, MalformedDelivery, wanted_delivery
from bot.runtime.recall import threads_to_recall
from bot.runtime.repository import open_repository, queue_sending
from bot.runtime.service import Service
from bot.runtime.settings_file import load_settings, with_settings
from bot.server.events.lifecycle import install, uninstall
from bot.server.queue.jobs import JobQueue
from bot.sync.backfill import backfill_step
from bot.sync.catch_up import catch_up
from bot.sync.mirror import github_git_url
from index.store.repositories import Repository, last_change

# Deliveries appear in GitHub's list some time after they fail.
DELIVERY_LIST_LAG = timedelta(hours=1)
VECTORS_PER_JOB = 512
_LAST_RECOVERY = "last recovery"
logger = logging.getLogger(__name__)


def recover(service: Service, jobs: JobQueue) -> None:
    """Fetch missed deliveries, then installations, then threads. Only deliveries show deletions and commands."""
    _recover_deliveries(service, jobs)
    _reconcile_installations(service)
    for repository in service.workspace.repositories.all():
        if service.active(repository):
            service.jobs.add(tasks.SYNC, repository.github_id)


def sync(service: Service, repository: Repository) -> None:
    """Run one step of the backfill and queue the next. Once it is complete, catch up on recent changes."""
    repository, installation = with_settings(service, repository), service.installations.of(repository)
    assert installation is not None
    workspace, client = service.workspace, service.client(repository)
    step = backfill_step(workspace, repository, client)
    if not step.more:
        catch_up(workspace, repository, client, erase=partial(erase, service, repository))
    service.mirrors.ensure_present(repository, installation.code_change, client)
    index_a_slice(service, repository)
    if step.more:
        service.jobs.add(tasks.SYNC, repository.github_id, delay=step.wait_seconds)
        return
    if repository.git is None:
        workspace.repositories.add(repository.name, git=github_git_url(workspace.settings, repository.name))
    repository = load_settings(service, repository)
    # Pushes go missing too, and wheels are published without any delivery.
    service.installations.note_code_change(repository)
    service.mirrors.bring_up_to_date(repository, installation.code_change + 1, client)
    if not installation.ready:
        logger.info("%s: history loaded", repository.name)
        service.installations.update(repository, ready=True)
        service.jobs.add(tasks.READ_CHANGES, repository.github_id)
        service.jobs.hurry(repository.github_id)
    _announce_changes(service, repository, installation)
    service.jobs.add(tasks.REVISIT, repository.github_id)


def index_a_slice(service: Service, repository: Repository) -> None:
    """Read what changed, make some vectors, and queue the rest, so that other jobs get their turn in between."""
    if service.workspace.knowledge(repository).update_index(most_vectors=VECTORS_PER_JOB):
        service.jobs.add(tasks.EMBED, repository.github_id)


def _announce_changes(service: Service, repository: Repository, installation: Installation) -> None:
    heard = last_change(service.workspace.database, repository.id)
    recalled = threads_to_recall(service.workspace.knowledge(repository), installation.handled_change)
    context = open_repository(service, repository, recalled)
    for number in service.installations.unheard_changes(repository, installation):
        service.jobs.add(tasks.CHANGED, repository.github_id, number)
    service.installations.update(repository, handled_change=heard)
    queue_sending(context)


def _recover_deliveries(service: Service, jobs: JobQueue) -> None:
    database, started = service.workspace.database, datetime.now(UTC)
    with database.read() as connection:
        last_time = jobs.counters.get(connection, _LAST_RECOVERY)
    since = datetime.fromtimestamp(last_time, UTC) - DELIVERY_LIST_LAG if last_time else None
    try:
        failed = reads.failed_deliveries(service.app, since)
    except NotFound:
        logger.warning("GitHub does not list this App's deliveries, so missed deletions cannot be recovered")
        return
    for delivery in failed:
        if delivery.event in KNOWN_EVENTS and not service.deliveries.has(delivery.guid):
            try:
                body = reads.payload_of(service.app, delivery)
                if wanted := wanted_delivery(service.allows_owner, delivery.guid, delivery.event, body):
                    jobs.add_deliveries(replace(wanted, received_at=delivery.sent_at))
                    logger.info("recovered a missed %s delivery", delivery.event, extra={"delivery": delivery.guid})
            except (NotFound, MalformedDelivery) as error:
                logger.warning("delivery %s cannot be recovered: %s", delivery.guid, error)
    with database.write() as connection:
        jobs.counters.set(connection, _LAST_RECOVERY, int(started.timestamp()))


def _reconcile_installations(service: Service) -> None:
    known = [repository for repository in service.workspace.repositories.all() if repository.installation_id]
    listed: set[int | None] = set()
    unlistable: set[int | None] = set()
    for installation_id, owner, is_suspended in reads.installations(service.app):
        found = None if is_suspended else _repositories_of(service, installation_id, owner)
        if found is None:
            unlistable.add(installation_id)
        for installed in found or ():
            listed.add(installed.github_id)
            install(service, installed, datetime.now(UTC))
        for repository in known:
            if is_suspended and repository.installation_id == installation_id:
                service.installations.update(repository, suspended=True)
    for repository in known:
        is_missing = repository.github_id not in listed and repository.installation_id not in unlistable
        # A list can shift between its pages, so nothing is removed on its word alone.
        if is_missing and reads.installed_repository(service.app, repository.name) is None:
            uninstall(service, repository)


def _repositories_of(service: Service, installation_id: int, owner: str) -> list[reads.InstalledRepository] | None:
    if not service.allows_owner(owner):
        logger.warning("%s installed the App, and is not served unless listed in FIXTRAIL_ALLOWED_OWNERS", owner)
        return None
    try:
        return reads.repositories_of(service.app, installation_id)
    except (NoAccess, NotFound) as error:
        logger.warning("the repositories of %s cannot be listed: %s", owner, error)
        return None
