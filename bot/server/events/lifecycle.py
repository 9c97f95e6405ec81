"""Handles a repository being installed, renamed, transferred, suspended, archived or removed."""

import logging
from datetime import datetime

from bot.github.reads import InstalledRepository, installed_repository
from bot.jobs import tasks
from bot.jobs.deliveries import Delivery
from bot.runtime.payloads import NamedRepository, Payload
from bot.runtime.service import Service
from bot.sync.mirror import github_git_url
from index.store.repositories import Repository, RepositoryFields

logger = logging.getLogger(__name__)


def on_installation(service: Service, delivery: Delivery, payload: Payload) -> None:
    known = [each for each in service.workspace.repositories.all() if each.installation_id == payload.installation_id]
    removed = {named.id for named in payload.repositories_removed}
    for repository in known:
        if payload.action == "deleted" or repository.github_id in removed:
            uninstall(service, repository)
        elif payload.action == "suspend":
            service.installations.update(repository, suspended=True)
    if payload.action in ("created", "added"):
        for named in payload.repositories_added or payload.repositories or ():
            look_up(service, named, delivery.received_at)
    if payload.action in ("unsuspend", "new_permissions_accepted"):
        service.jobs.add(tasks.RECOVER)


def on_repository(service: Service, delivery: Delivery, payload: Payload, named: NamedRepository) -> None:
    known = service.workspace.repositories.by_github_id(named.id)
    is_foreign = payload.action == "transferred" and not service.allows_owner(named.owner)
    if known and (payload.action == "deleted" or is_foreign):
        uninstall(service, known)
    elif known:
        look_up(service, named, delivery.received_at)


def repository_of(service: Service, delivery: Delivery, payload: Payload, named: NamedRepository) -> Repository | None:
    """Find a delivery's repository. Ask GitHub if they disagree: a delivery may precede or follow a rename."""
    known = service.workspace.repositories.by_github_id(named.id)
    if known and known.name == named.full_name and payload.installation_id in (known.installation_id, None):
        installation = service.installations.of(known)
        if installation and installation.is_active:
            return known
    return look_up(service, named, delivery.received_at) or known


def look_up(service: Service, named: NamedRepository, moment: datetime) -> Repository | None:
    """Register the repository as GitHub has it now, since deliveries come in any order."""
    found = installed_repository(service.app, named.full_name)
    return install(service, found, moment) if found and found.github_id == named.id else None


def install(service: Service, found: InstalledRepository, moment: datetime) -> Repository | None:
    """Register the repository, or bring its registration up to date. None if its owner is not allowed."""
    workspace = service.workspace
    if not service.allows_owner(found.name.partition("/")[0]):
        return None
    repository = _register(service, found)
    before = service.installations.of(repository)
    if before is None:
        logger.info("installed on %s", repository.name)
        # History that the operator loaded beforehand is enough to answer from while the rest comes.
        has_history = bool(workspace.knowledge(repository).threads.numbers(until=moment))
        service.installations.add(repository, moment, ready=has_history)
    service.installations.update(repository, suspended=False, archived=found.archived)
    if before is None or not before.is_active:
        service.jobs.add(tasks.SYNC, found.github_id)
        service.jobs.hurry(found.github_id)
    return repository


def uninstall(service: Service, repository: Repository) -> None:
    service.workspace.forget(repository)
    if repository.github_id is not None:
        service.deliveries.purge(repository.github_id)
        service.jobs.drop(repository.github_id)
    logger.info("removed %s and all its data", repository.name)


def _register(service: Service, found: InstalledRepository) -> Repository:
    repositories, settings = service.workspace.repositories, service.workspace.settings
    known, namesake = repositories.by_github_id(found.github_id), repositories.find(found.name)
    if namesake and namesake.github_id == found.github_id:
        known = namesake  # Another worker may have registered it between the two reads.
    elif namesake and (known or namesake.github_id is not None):
        # The name now belongs to another repository, which must not inherit this one's history.
        uninstall(service, namesake)
        namesake = None
    if known and known.name != found.name:
        repositories.rename(known.id, found.name)
    known = known or namesake
    fields: RepositoryFields = {"github_id": found.github_id, "installation_id": found.installation_id}
    fields["is_public"] = found.is_public
    if known and known.git == github_git_url(settings, known.name):
        fields["git"] = github_git_url(settings, found.name)
    return repositories.add(found.name, **fields)
