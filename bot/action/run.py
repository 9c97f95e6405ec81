"""One run: answer the event's issue, catch up with GitHub as far as the budget allows, and report."""

import logging
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice

from bot.action.cache import age_of, prepare_for_saving, restored
from bot.action.checkout import prepare_checkout
from bot.action.report import report, report_record
from bot.action.workflow import Workflow, commands_stopped, set_outputs
from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.digest.posting import DIGEST
from bot.github.app import TokenHolder
from bot.github.client import GitHubClient
from bot.github.errors import GitHubError, OverBudget, RateLimited, Unavailable
from bot.github.history.reader import HistoryReader
from bot.github.writes import RepositoryWriter
from bot.jobs import tasks
from bot.jobs.local import LocalQueue
from bot.record.marks import NOTICE
from bot.runtime.deletions import erase
from bot.runtime.dispatch import run_job
from bot.runtime.handlers import SCHEDULE
from bot.runtime.pruning import prune_records
from bot.runtime.recall import threads_to_recall
from bot.runtime.repository import handle_event, open_repository, queue_sending
from bot.runtime.service import Service
from bot.runtime.settings_file import load_settings
from bot.settings.operator import OperatorSettings
from bot.settings.workflows import installed_at
from bot.stored_settings import fall_back_on_history
from bot.sync.access import register
from bot.sync.backfill import backfill_step
from bot.sync.catch_up import catch_up, fetch_thread
from bot.sync.progress import progress_of
from bot.workspace import Workspace
from index.store.repositories import Repository, last_change
from index.threads.model import Thread
from signatures import FixtrailError


@dataclass(frozen=True, slots=True)
class Budget:
    """Of the token's 1,000 REST requests and 1,000 GraphQL points an hour, which all workflows share."""

    requests: int
    points: int
    history_points: int
    """The part of `points` that goes to reading threads."""
    recall_requests: int
    """The part of `requests` that goes to checking who gave commands, before anything is answered."""


FOR_AN_ISSUE = Budget(requests=30, points=15, history_points=10, recall_requests=6)
WITHOUT_SAVING = Budget(requests=100, points=60, history_points=40, recall_requests=40)
WHEN_SAVING = Budget(requests=400, points=500, history_points=450, recall_requests=300)
BACKFILL_POINTS = 400
RESERVE = 100
"""What is left of either limit for the next new issue and for other workflows."""
BACKFILL_TIME, WORKING_TIME = timedelta(minutes=8), timedelta(minutes=20)
BETWEEN_SAVES_ON_PUSH = timedelta(hours=3)
_OWN_ISSUES_READ = 100
"""One request's worth. Every workflow opens its issues under the same account."""
_ABOUT_ISSUES = (tasks.CHANGED, tasks.SEND)

logger = logging.getLogger(__name__)


def main() -> int:
    with commands_stopped():
        logging.basicConfig(level=logging.WARNING, format="fixtrail: %(message)s", stream=sys.stdout)
        logging.getLogger("bot").setLevel(logging.INFO)
        try:
            return run(Workflow.from_environment(), OperatorSettings(database_url=None))
        except FixtrailError as error:
            logger.error("%s", error)
            return 1


def run(workflow: Workflow, operator: OperatorSettings) -> int:
    """The exit status is 1 if a job has failed for good. What was learned is saved however the run ends."""
    operator.default_to_public_index()
    with restored(operator, workflow.checkout, may_save=workflow.may_save) as workspace:
        workspace.embedder.is_on_demand = not workflow.may_save
        is_fresh = workflow.event == "push" and age_of(workspace) < BETWEEN_SAVES_ON_PUSH
        saves = workflow.may_save and not (
            is_fresh and all(map(partial(_is_backfilled, workspace), workspace.repositories.all()))
        )
        try:
            return Run(workflow, workspace, saves).all()
        finally:
            if saves:
                prepare_for_saving(workspace)
            set_outputs({"save": str(saves).lower()})


def _is_backfilled(workspace: Workspace, repository: Repository) -> bool:
    progress = progress_of(workspace.database, repository)
    return progress is not None and progress.is_finished


class Run:
    def __init__(self, workflow: Workflow, workspace: Workspace, saves: bool) -> None:
        operator = workspace.settings
        self._workflow, self._workspace, self._saves = workflow, workspace, saves
        self._budget = FOR_AN_ISSUE if workflow.number else WHEN_SAVING if saves else WITHOUT_SAVING
        self._client = GitHubClient.with_token(operator.github_api_url, workflow.token)
        self._jobs = LocalQueue(operator.retry_seconds)
        self._service = Service(workspace, self._jobs, TokenHolder(self._client))
        self._service.is_shadow, self._service.is_behind = operator.default_mode == "shadow", True
        self._started = datetime.now(UTC)
        self._context: Context | None = None
        self._stops: list[GitHubError] = []

    def all(self) -> int:
        with self._until_stopped(requests=self._budget.requests, points=self._budget.points):
            if not self._is_own_event():
                self._handle(*self._register())
        report(self._context, self._workflow.number, self._started, self._jobs, self._stops)
        if self._context and self._workflow.is_timed:
            report_record(self._context)
        return int(bool(self._jobs.failed))

    def _is_own_event(self) -> bool:
        """The workflow's own token starts no run, but an App's does."""
        sender, login = self._workflow.payload.actor, self._service.account.login
        return bool(self._workflow.number) and sender.is_bot and sender.login == login

    def _register(self) -> tuple[Repository, bool]:
        """Return the repository, and whether the checkout has the default branch's newest commit."""
        workspace, service = self._workspace, self._service
        repository = register(workspace, self._client, self._workflow.repository)
        if (branch := HistoryReader(self._client, repository).default_branch()) is None:
            raise FixtrailError(f"{repository.name} has no commits")
        has_tip = prepare_checkout(self._workflow.checkout, *branch)
        repository = fall_back_on_history(workspace, load_settings(service, repository))
        since = installed_at(workspace.knowledge(repository).codebase.history, self._workflow.file)
        service.installations.add(repository, since, ready=True)
        service.installations.update(repository, installed_at=since)
        return repository, has_tip

    def _handle(self, repository: Repository, has_tip: bool) -> None:
        service, workflow, knowledge = self._service, self._workflow, self._workspace.knowledge(repository)
        self._fetch_own_thread(repository)
        is_whole = self._read_history(repository) and has_tip
        if not is_whole:
            with self._until_stopped(reserve=RESERVE):
                self._fetch_notices(repository)
        knowledge.update_index()
        installation = service.installations.of(repository)
        assert installation is not None
        with self._until_stopped(requests=self._budget.recall_requests, reserve=RESERVE):
            open_repository(service, repository, threads_to_recall(knowledge, installation.handled_change))
            service.is_behind = not is_whole
        context = self._context = open_repository(service, repository)
        if thread := knowledge.threads.get(workflow.number or 0):
            handle_event(service, context, self._own_event(thread))
            self._work(only=[tasks.SEND])
        unheard = service.installations.unheard_changes(repository, installation)
        for number in unheard:
            if number != workflow.number:
                self._jobs.add(tasks.CHANGED, repository.github_id, number)
        queue_sending(context)
        with self._until_stopped(reserve=RESERVE):
            self._work(only=_ABOUT_ISSUES)
            if context.has_history and workflow.number is None:
                self._keep_schedule(repository)
        if context.has_history:
            left = [
                job.number for job in (*self._jobs.waiting.values(), *self._jobs.failed) if job.task == tasks.CHANGED
            ]
            changes = [unheard[number] - 1 for number in left if number in unheard]
            heard = min(changes, default=last_change(self._workspace.database, repository.id))
            service.installations.update(repository, handled_change=heard)

    def _own_event(self, thread: Thread) -> IssueEvent:
        """The thread shows all but an edit: who made it, and what stood there before."""
        payload = self._workflow.payload
        if payload.action != "edited":
            return IssueEvent(thread, tasks.CHANGED)
        if said := payload.said():
            return IssueEvent(thread, "comment.edited", payload.actor, said, payload.previous_body)
        return IssueEvent(thread, "edited")

    def _fetch_own_thread(self, repository: Repository) -> None:
        on_deleted = partial(erase, self._service, repository)
        if (number := self._workflow.number) and not fetch_thread(
            self._workspace, repository, self._client, number, erase=on_deleted
        ):
            on_deleted(number, None)

    def _read_history(self, repository: Repository) -> bool:
        """Return whether every thread is now stored as GitHub has it. Only a run that saves does the backfill."""
        sources = self._workspace, repository, self._client
        with self._until_stopped(points=self._budget.history_points, reserve=RESERVE):
            with suppress(Unavailable), self._client.budget(points=BACKFILL_POINTS):
                while self._saves and datetime.now(UTC) - self._started < BACKFILL_TIME:
                    step = backfill_step(*sources, pages=1)
                    if not step.more or step.is_limited:
                        break
            progress = progress_of(self._workspace.database, repository)
            catch_up(*sources, erase=partial(erase, self._service, repository), finds_deleted_issues=self._saves)
            return progress is None or progress.is_finished
        return False

    def _fetch_notices(self, repository: Repository) -> None:
        """Store the issues that tell of quiet checks, which may be older than any thread that this run can read."""
        ours = RepositoryWriter(self._client, repository.name).issues_by(self._service.account.login)
        notices = [each for each in islice(ours, _OWN_ISSUES_READ) if f"<!-- fixtrail:{NOTICE}:" in each.body]
        self._workspace.knowledge(repository).threads.save(notices)
        # Only the timeline tells whether a person closed one, or a stale bot.
        for notice in {each.title: each for each in sorted(notices, key=lambda each: each.number)}.values():
            if notice.state == "closed":
                fetch_thread(self._workspace, repository, self._client, notice.number)

    def _keep_schedule(self, repository: Repository) -> None:
        untimed = [tasks.CHECK_SETTINGS, tasks.REVISIT, *([tasks.READ_CHANGES] if self._saves else [])]
        # The first digest has to wait for its issue to be opened, and its notices for it to be posted.
        timed = [*(each.name for each in SCHEDULE), DIGEST, DIGEST]
        for name in timed if self._workflow.is_timed else untimed:
            self._jobs.add(name, repository.github_id)
            self._work(only=[name, tasks.LOOK_AGAIN, *_ABOUT_ISSUES])
        if self._saves:
            prune_records(self._service)

    def _work(self, only: Sequence[str]) -> None:
        self._jobs.work(partial(run_job, self._service), self._started + WORKING_TIME, only)

    @contextmanager
    def _until_stopped(
        self, *, requests: float = math.inf, points: float = math.inf, reserve: int = 0
    ) -> Iterator[None]:
        """End this part of the run when its budget is spent, or GitHub limits it or fails. A later run goes on."""
        try:
            with self._client.budget(requests=requests, points=points, reserve=reserve):
                yield
        except (RateLimited, Unavailable) as stop:
            logger.log(
                logging.INFO if isinstance(stop, OverBudget) else logging.WARNING, "%s; a later run goes on", stop
            )
            self._stops.append(stop)
