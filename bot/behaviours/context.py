"""What a behaviour is given: the repository's context, and what happened."""

from dataclasses import dataclass
from datetime import datetime

from bot.github.client import GitHubClient
from bot.jobs.store import JobStore
from bot.outbox.outbox import Outbox
from bot.settings.repository import RepositorySettings
from bot.workspace import Workspace
from index.knowledge import Knowledge
from index.store.repositories import Repository
from index.threads.model import Actor, Comment, Thread


@dataclass(frozen=True, slots=True)
class Context:
    workspace: Workspace
    knowledge: Knowledge
    settings: RepositorySettings
    github: GitHubClient
    """For reading. To write, return actions."""
    outbox: Outbox
    """What was planned before, and what came of it."""
    jobs: JobStore
    moment: datetime
    installed_at: datetime
    has_history: bool = True
    """False while an action's backfill lasts. Silence then proves nothing, so nothing is withdrawn or settled."""

    @property
    def repository(self) -> Repository:
        return self.knowledge.repository

    def url_of(self, number: int, comment_id: int | None = None) -> str:
        issue = f"{self.workspace.settings.github_url}/{self.repository.name}/issues/{number}"
        return f"{issue}#issuecomment-{comment_id}" if comment_id else issue


@dataclass(frozen=True, slots=True)
class IssueEvent:
    """Something happened on an issue. It may be heard late, out of order or twice, so judge by `thread`."""

    thread: Thread
    """As it is stored now, this event included."""
    kind: str = "changed"
    """GitHub's action (`opened`, `edited`, `closed`, `labeled`...), `comment.created`, `comment.edited` or
    `comment.deleted`. It is `changed` where catching up found the change, or the issue came by transfer, and
    `look-again` where new code may answer it."""
    sender: Actor | None = None
    comment: Comment | None = None
    """As the delivery gave it."""
    previous_body: str | None = None
    """Of the issue or comment, where an edit changed it."""
    label: str | None = None
