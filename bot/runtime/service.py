"""The running bot's shared parts. The server, the Action and the command line each make one."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

from bot.github.app import GitHubApp, TokenHolder
from bot.github.client import GitHubClient
from bot.github.errors import NoAccess
from bot.jobs.deliveries import DeliveryStore
from bot.jobs.job import Jobs
from bot.outbox.outbox import Outbox
from bot.runtime.installations import Installation, InstallationStore
from bot.runtime.mirrors import Mirrors
from bot.settings.repository import RepositorySettings
from bot.stored_settings import settings_for
from bot.workspace import Workspace
from index.store.repositories import Repository


class Service:
    """Shared by every thread. Until it has an account, it cannot reach GitHub."""

    def __init__(self, workspace: Workspace, jobs: Jobs, account: GitHubApp | TokenHolder | None = None) -> None:
        self.workspace = workspace
        self.jobs = jobs
        self.deliveries = DeliveryStore(workspace.database)
        self.installations = InstallationStore(workspace.database)
        self.mirrors = Mirrors(workspace)
        self.app_owner: str | None = None
        """The account that owns the App, which the server learns before it runs a job."""
        self.is_shadow = False
        """Set where a workflow asks for shadow mode, which no settings file overrides."""
        self.is_behind = False
        """Set while threads or commits may be missing, as in a workflow's run that has not caught up."""
        self.clock: Callable[[], datetime] = partial(datetime.now, UTC)
        self._account = account

    def connect(self, app: GitHubApp) -> None:
        self._account = app

    @property
    def is_connected(self) -> bool:
        return self._account is not None

    @property
    def account(self) -> GitHubApp | TokenHolder:
        if self._account is None:
            raise NoAccess("no GitHub App is set up")
        return self._account

    @property
    def app(self) -> GitHubApp:
        if not isinstance(account := self.account, GitHubApp):
            raise NoAccess("only the server works as the App itself")
        return account

    def client(self, repository: Repository) -> GitHubClient:
        return self.account.client_for(repository)

    def allows_owner(self, owner: str) -> bool:
        return self.workspace.settings.allows_owner(owner, self.app_owner)

    def active(self, repository: Repository) -> Installation | None:
        """The installation, if the bot may work on this repository now."""
        installation = self.installations.of(repository)
        is_allowed = self.allows_owner(repository.name.partition("/")[0])
        return installation if installation and installation.is_active and is_allowed else None

    def settings(self, repository: Repository) -> RepositorySettings:
        settings = settings_for(self.workspace, repository)
        return settings.model_copy(update={"mode": "shadow"}) if self.is_shadow else settings

    def outbox(self, repository: Repository) -> Outbox:
        return Outbox(self.workspace.database, repository.id, shadow=self.settings(repository).mode == "shadow")
