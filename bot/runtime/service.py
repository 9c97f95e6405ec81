"""The running server's shared parts, and the context that it builds for each job."""

from datetime import UTC, datetime

from bot.behaviours.context import Context
from bot.github.app import GitHubApp
from bot.github.client import GitHubClient
from bot.github.errors import NoAccess
from bot.jobs.deliveries import DeliveryStore
from bot.jobs.metrics import Metrics
from bot.jobs.store import JobStore
from bot.outbox.outbox import Outbox
from bot.outbox.sender import Sender, sender_for
from bot.runtime.installations import Installation, InstallationStore
from bot.runtime.mirrors import Mirrors
from bot.stored_settings import settings_for
from bot.workspace import Workspace
from index.store.repositories import Repository


class Service:
    """Shared by every thread. Until `connect` is called, it cannot reach GitHub."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.jobs = JobStore(workspace.database)
        self.deliveries = DeliveryStore(workspace.database, self.jobs)
        self.installations = InstallationStore(workspace.database)
        self.mirrors = Mirrors(workspace)
        self.metrics = Metrics()
        self._app: GitHubApp | None = None

    def connect(self, app: GitHubApp) -> None:
        self._app = app

    @property
    def is_connected(self) -> bool:
        return self._app is not None

    @property
    def app(self) -> GitHubApp:
        if self._app is None:
            raise NoAccess("no GitHub App is set up")
        return self._app

    def client(self, repository: Repository, *, for_pulls: bool = False) -> GitHubClient:
        return self.app.installation(_installation_id(repository), for_pulls=for_pulls)

    def login(self) -> str:
        """The account that the bot writes as."""
        return self.app.login

    def active(self, repository: Repository) -> Installation | None:
        """The installation, if the bot may work on this repository now."""
        installation = self.installations.of(repository)
        is_allowed = self.workspace.settings.allows_owner(repository.name.partition("/")[0])
        return installation if installation and installation.is_active and is_allowed else None

    def outbox(self, repository: Repository) -> Outbox:
        is_shadow = settings_for(self.workspace, repository).mode == "shadow"
        return Outbox(self.workspace.database, repository.id, shadow=is_shadow)

    def sender(self, repository: Repository, number: int = 0) -> Sender:
        thread = self.workspace.knowledge(repository).threads.get(number)
        client = self.client(repository, for_pulls=thread is not None and thread.kind == "pull")
        return sender_for(self.outbox(repository), client, self.login, repository.name, self.workspace.settings)

    def context(self, repository: Repository, installation: Installation) -> Context:
        client = self.client(repository)
        self.mirrors.bring_up_to_date(repository, installation.code_change, client)
        return Context(
            workspace=self.workspace,
            knowledge=self.workspace.knowledge(repository),
            settings=settings_for(self.workspace, repository),
            github=client,
            outbox=self.outbox(repository),
            jobs=self.jobs,
            moment=datetime.now(UTC),
            installed_at=installation.installed_at,
        )


def _installation_id(repository: Repository) -> int:
    if repository.installation_id is None:
        raise NoAccess(f"the App is not installed on {repository.name}")
    return repository.installation_id
