"""What a behaviour is given: the repository's context, and what happened."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from bot.checks.question import Question
from bot.diagnosis.diagnose import diagnose
from bot.diagnosis.reports import with_attached_logs
from bot.diagnosis.result import Diagnosis
from bot.github.client import GitHubClient
from bot.jobs.job import Jobs
from bot.outbox.outbox import Outbox
from bot.outbox.stamp import OwnPosts
from bot.record.marks import without_quiet_checks
from bot.settings.repository import RepositorySettings
from bot.sync.catch_up import fetch_thread
from bot.workspace import Workspace
from index.knowledge import Knowledge
from index.store.repositories import Repository
from index.threads.model import Actor, Comment, Correction, Thread

_DIAGNOSES_KEPT = 10


@dataclass(frozen=True, slots=True)
class Context:
    """One repository, as `open_repository` gives it for one piece of work."""

    workspace: Workspace
    knowledge: Knowledge
    settings: RepositorySettings
    github: GitHubClient
    """For reading. To write, return actions."""
    login: str
    """The account that fixtrail writes as."""
    outbox: Outbox
    """What was planned before, and what came of it."""
    jobs: Jobs
    moment: datetime
    installed_at: datetime
    recall: Callable[["Context", list[Thread]], None]
    """Brings what is stored in line with our posts and people's commands in these threads."""
    has_history: bool = True
    """False where threads or code may be missing. Silence then proves nothing, so nothing is withdrawn or settled."""
    _diagnoses: dict[tuple[Question, tuple[Correction, ...]], Diagnosis] = field(default_factory=dict)

    @property
    def repository(self) -> Repository:
        return self.knowledge.repository

    @property
    def own_posts(self) -> OwnPosts:
        return OwnPosts(self.login, self.knowledge.maintainers())

    def diagnose(self, question: Question) -> Diagnosis:
        """Diagnose a report with its attached logs. The behaviours of one event share the result."""
        key = question, tuple(self.knowledge.corrections.about(question.number or 0))
        if key not in self._diagnoses:
            if len(self._diagnoses) >= _DIAGNOSES_KEPT:
                del self._diagnoses[next(iter(self._diagnoses))]
            with_logs = with_attached_logs(question, self.workspace.settings)
            settings = without_quiet_checks(self.knowledge, self.settings, question.number)
            self._diagnoses[key] = diagnose(self.knowledge, with_logs, settings)
        return self._diagnoses[key]

    def current(self, number: int) -> Thread | None:
        """Fetch a thread as GitHub has it now, and recall what it says. None if it is gone."""
        thread = fetch_thread(self.workspace, self.repository, self.github, number)
        if thread:
            self.recall(self, [thread])
        return thread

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
    `comment.deleted`. It is `changed` where catching up found the change, or the issue came by transfer,
    `look-again` where new code may answer it, and `before-sending` where a write has waited."""
    sender: Actor | None = None
    comment: Comment | None = None
    """As the delivery gave it."""
    previous_body: str | None = None
    """Of the issue or comment, where an edit changed it."""
    label: str | None = None
