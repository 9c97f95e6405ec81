"""Opens a repository for a command that reaches GitHub, as the App or with the environment's token."""

from bot.behaviours.context import Context
from bot.github.app import TokenHolder
from bot.jobs.job import Jobs
from bot.jobs.local import LocalQueue
from bot.runtime.installations import InstallationStore
from bot.runtime.recall import threads_to_recall
from bot.runtime.repository import open_repository
from bot.runtime.service import Service
from bot.runtime.settings_file import load_settings
from bot.settings.workflows import workflow_modes
from bot.sync.access import client_for
from bot.workspace import Workspace
from index.store.repositories import Repository


def open_from_here(workspace: Workspace, repository: Repository) -> tuple[Service, Context]:
    """Load today's settings, and recall our posts and people's commands in every stored thread."""
    is_served = InstallationStore(workspace.database).of(repository) is not None
    jobs: Jobs = LocalQueue()
    if is_served:
        from bot.server.queue.jobs import JobQueue  # DBOS is slow to import, and only a server's data needs it.

        jobs = JobQueue(workspace.database)
    service = Service(workspace, jobs, TokenHolder(client_for(workspace.settings, repository.name)))
    context = open_repository(service, load_settings(service, repository))
    # Where the App is installed, a workflow that was once tried out does not speak for the repository.
    if not is_served:
        service.is_shadow = "shadow" in workflow_modes(context.knowledge.codebase.history).values()
    return service, open_repository(service, context.repository, threads_to_recall(context.knowledge, 0))
