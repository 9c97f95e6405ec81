"""Reads a repository's settings from GitHub."""

import logging

from bot.github.reads import read_file
from bot.jobs import tasks
from bot.runtime.service import Service
from bot.settings.file import MAX_BYTES, SETTINGS_PATH
from bot.stored_settings import settings_file, store_settings
from index.store.repositories import Repository

logger = logging.getLogger(__name__)


def load_settings(service: Service, repository: Repository) -> Repository:
    """Fetch and store the settings file. Return the updated repository, as the file may set its package or wheels."""
    workspace = service.workspace
    before = settings_file(workspace, repository)
    content = read_file(service.client(repository), repository.name, SETTINGS_PATH, limit=MAX_BYTES)
    after = store_settings(workspace, repository, content)
    if after.mistake and after != before:
        logger.warning("%s: %s: %s", repository.name, SETTINGS_PATH, after.mistake.replace("\n", "; "))
    if after.mistake or (before and before.mistake):
        service.jobs.add(tasks.CHECK_SETTINGS, repository.github_id)
    return workspace.repositories.by_id(repository.id) or repository


def with_settings(service: Service, repository: Repository) -> Repository:
    """Load the repository's settings file if that has never been done."""
    return repository if settings_file(service.workspace, repository) else load_settings(service, repository)
