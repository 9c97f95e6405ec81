"""The runtime's parts as a workflow has them: one token, and a checkout in place of a mirror."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot.action.stamp import LOGIN
from bot.action.writer import StampingWriter
from bot.behaviours.context import Context
from bot.github.client import GitHubClient, PlainToken
from bot.outbox.sender import WRITES_PER_RETRY, Sender
from bot.runtime.installations import Installation
from bot.runtime.mirrors import Mirrors
from bot.runtime.service import Service
from bot.settings.operator import OperatorSettings
from bot.sync.progress import progress_of
from bot.workspace import Workspace
from index.git.command import Git, GitError
from index.store.repositories import Repository
from signatures import FixtrailError


class CheckoutWorkspace(Workspace):
    def __init__(self, settings: OperatorSettings, checkout: Path) -> None:
        super().__init__(settings)
        self._checkout = checkout

    def mirror_path(self, repository: Repository) -> Path:
        return self._checkout


class _Checkout(Mirrors):
    """The workflow has just fetched it, and it is not ours to delete."""

    def bring_up_to_date(self, repository: Repository, code_change: int, client: GitHubClient) -> None:
        pass

    def discard(self, repository: Repository) -> None:
        pass


class WorkflowClient(GitHubClient):
    """It asks for each person's rights once a run, since the token has only 1,000 requests an hour."""

    def __init__(self, api_url: str, token: str) -> None:
        super().__init__(api_url, PlainToken(token))
        self._rights: dict[str, Any] = {}

    def get(self, path: str, **parameters: object) -> Any:
        if not path.endswith("/permission"):
            return super().get(path, **parameters)
        if path not in self._rights:
            self._rights[path] = super().get(path)
        return self._rights[path]


class WorkflowService(Service):
    def __init__(self, workspace: Workspace, client: GitHubClient) -> None:
        super().__init__(workspace)
        self.mirrors = _Checkout(workspace)
        self._client = client

    def client(self, repository: Repository, *, for_pulls: bool = False) -> GitHubClient:
        return self._client

    def login(self) -> str:
        return LOGIN

    def sender(self, repository: Repository, number: int = 0) -> Sender:
        sender, gap = super().sender(repository, number), self.workspace.settings.retry_seconds / WRITES_PER_RETRY
        writer = StampingWriter(self._client, self.workspace.knowledge(repository), sender.outbox, number, gap)
        return replace(sender, writer=writer)

    def context(self, repository: Repository, installation: Installation) -> Context:
        progress = progress_of(self.workspace.database, repository)
        has_history = progress is not None and progress.is_finished
        return replace(super().context(repository, installation), has_history=has_history)


def prepare_checkout(folder: Path, default_branch: str) -> None:
    """actions/checkout does not note which branch is the default, and on a tag's run HEAD is the tag."""
    advice = "run actions/checkout before this action, with `fetch-depth: 0`"
    with closing(Git(folder)) as git:
        try:
            is_whole = not git.shallow_commits() and git.find_commit(f"refs/remotes/origin/{default_branch}")
        except GitError as error:
            raise FixtrailError(f"{error}; {advice}") from None
        if not is_whole:
            raise FixtrailError(f"the checkout lacks the history of the default branch; {advice}")
        git.run("symbolic-ref", "refs/remotes/origin/HEAD", f"refs/remotes/origin/{default_branch}")
