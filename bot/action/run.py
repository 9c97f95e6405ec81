"""One run: catch up with GitHub, recall what the cache forgot, let the behaviours work, and report."""

import logging
import shutil
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial

from sqlalchemy.exc import DatabaseError

from bot.action.installation import installed_at
from bot.action.recall import recall, threads_to_recall
from bot.action.report import report
from bot.action.service import CheckoutWorkspace, WorkflowClient, WorkflowService, prepare_checkout
from bot.action.workflow import Workflow, commands_stopped, set_outputs
from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.digest.posting import DIGEST
from bot.github.errors import RateLimited
from bot.jobs import tasks
from bot.jobs.attempts import Attempts
from bot.runtime.deletions import delete_comment, delete_thread
from bot.runtime.dispatch import run_job, tell_handlers
from bot.runtime.handlers import SCHEDULE
from bot.runtime.installations import Installation
from bot.runtime.pruning import prune
from bot.runtime.settings_file import load_settings
from bot.settings.operator import OperatorSettings
from bot.store.migrate import NewerDatabase
from bot.sync.backfill import backfill_step
from bot.sync.catch_up import catch_up, fetch_thread
from bot.sync.mirror import github_git_url
from bot.sync.progress import progress_of
from index.store.engines import DatabaseUnavailable
from index.store.repositories import Repository, last_change
from signatures import FixtrailError

PAGES_IF_SAVED, PAGES_OTHERWISE = 400, 10
"""Of the backfill, in one run. A page costs about one of the token's 1,000 points an hour."""
BACKFILL_SECONDS = 480
RETRIES_AWAITED = 8
"""A failed job is waited for as long as this many first retries would take. After that, the next run has it."""
BETWEEN_SAVES_ON_PUSH = timedelta(hours=3)
"""Each save is a new copy, and the repository's other caches share its quota."""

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
    """The exit status is 1 if a job has failed for good."""
    operator.default_to_public_index()
    try:
        with closing(_open(workflow, operator)) as workspace:
            workspace.embedder.is_on_demand = not workflow.may_save
            return Run(
                workflow, WorkflowService(workspace, WorkflowClient(operator.github_api_url, workflow.token))
            ).all()
    except RateLimited as limited:
        logger.warning("%s; a later run will catch up", limited)
        return 0


def _open(workflow: Workflow, operator: OperatorSettings) -> CheckoutWorkspace:
    """A cache that is damaged, or a later release's, is as good as none."""
    try:
        workspace = CheckoutWorkspace(operator, workflow.checkout)
        with workspace.database.read() as connection:
            if connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() == "ok":
                return workspace
        workspace.close()
    except (NewerDatabase, DatabaseUnavailable, DatabaseError) as error:
        logger.warning("starting without the cache: %s", str(error).partition("\n")[0])
    for file in operator.home.glob("fixtrail.db*"):
        file.unlink()
    shutil.rmtree(operator.home / "cache", ignore_errors=True)
    return CheckoutWorkspace(operator, workflow.checkout)


class Run:
    def __init__(self, workflow: Workflow, service: WorkflowService) -> None:
        self._workflow, self._service, self._workspace = workflow, service, service.workspace
        self._started = datetime.now(UTC)
        self._repository = self._register()
        self._client = service.client(self._repository)

    def all(self) -> int:
        service, repository, workflow = self._service, self._repository, self._workflow
        was_whole, last_saved = self._context().has_history, service.jobs.last_done(tasks.REVISIT)
        self._catch_up()
        context = self._context()
        context.knowledge.update_index()
        self._recall(context)
        self._queue(context)
        self._work()
        if workflow.is_timed and context.has_history:
            # The first digest has to wait for its issue to be opened, and its notices for it to be posted.
            for _ in range(2):
                service.jobs.add(DIGEST, repository.github_id)
                self._work()
            prune(service)
        failed = service.jobs.in_state("set-aside")
        report(context, workflow.number, self._started, failed)
        is_fresh = was_whole and last_saved and self._started - last_saved < BETWEEN_SAVES_ON_PUSH
        set_outputs({"save": str(workflow.may_save and not (workflow.event == "push" and is_fresh)).lower()})
        return int(bool(failed))

    def _register(self) -> Repository:
        workspace, service, name = self._workspace, self._service, self._workflow.repository
        found = service.client(Repository(0, name)).get(f"/repos/{name}")
        prepare_checkout(self._workflow.checkout, found["default_branch"])
        if (known := workspace.repositories.by_github_id(found["id"])) and known.name != name:
            workspace.repositories.rename(known.id, name)
        repository = workspace.repositories.add(
            name, github_id=found["id"], git=github_git_url(workspace.settings, name)
        )
        repository = load_settings(service, repository)
        since = installed_at(workspace.knowledge(repository).codebase.history, self._workflow.file)
        service.installations.add(repository, since, ready=True)
        service.installations.update(repository, installed_at=since)
        return repository

    def _catch_up(self) -> None:
        service, repository, workflow = self._service, self._repository, self._workflow
        sources = self._workspace, repository, self._client
        had_begun, deadline = progress_of(self._workspace.database, repository), time.monotonic() + BACKFILL_SECONDS
        for _ in range(PAGES_IF_SAVED if workflow.may_save else PAGES_OTHERWISE):
            step = backfill_step(*sources, pages=1)
            if not step.more or step.wait_seconds or time.monotonic() > deadline:
                break
        if had_begun or self._context().has_history:
            catch_up(*sources, remove=partial(delete_thread, service, repository))
        if workflow.number and fetch_thread(*sources, workflow.number) is None:
            delete_thread(service, repository, workflow.number)
        elif workflow.number and workflow.payload.action == "deleted" and (said := workflow.payload.said()):
            delete_comment(service, repository, workflow.number, said.id, told_by="")

    def _recall(self, context: Context) -> None:
        """Before any behaviour runs. If it fails, the run fails, and nothing is said on an issue that may be muted."""
        installation = self._installation()
        changed = self._service.installations.unheard_changes(self._repository, installation)
        numbers = {*changed, *threads_to_recall(context, installation.handled_change)}
        for thread in context.knowledge.threads.each(sorted(numbers)):
            recall(context, thread)

    def _queue(self, context: Context) -> None:
        jobs, installations, github_id = self._service.jobs, self._service.installations, self._repository.github_id
        jobs.retry([job.id for job in jobs.in_state("set-aside")])
        jobs.hurry(github_id)
        thread = context.knowledge.threads.get(self._workflow.number or 0)
        if (
            thread
            and thread.kind == "issue"
            and (self._workflow.event, self._workflow.payload.action) == ("issues", "edited")
        ):
            tell_handlers(self._service, self._repository, self._installation(), IssueEvent(thread, "edited"))
        changed = installations.unheard_changes(self._repository, self._installation())
        for number in changed:
            jobs.add(tasks.CHANGED, github_id, number)
        for number in {entry.action.number for entry in context.outbox.entries(state="pending")}:
            jobs.add(tasks.SEND, github_id, number)
        if not context.has_history:
            return
        installations.update(
            self._repository, handled_change=last_change(self._workspace.database, self._repository.id)
        )
        names = [each.name for each in SCHEDULE] if self._workflow.is_timed else [tasks.REVISIT, tasks.READ_CHANGES]
        for name in names if self._workflow.number is None else ():
            jobs.add(name, github_id)

    def _work(self) -> None:
        jobs, retry_seconds = self._service.jobs, self._workspace.settings.retry_seconds
        attempts = Attempts(jobs, partial(run_job, self._service), retry_seconds)
        while True:
            if due := jobs.due(1, "threads") or jobs.due(1):
                attempts.make(due[0].id, due[0].round)
                continue
            waits = [(job.due_at - datetime.now(UTC)).total_seconds() for job in jobs.in_state("waiting") if job.error]
            if not waits or min(waits) > RETRIES_AWAITED * retry_seconds:
                return
            time.sleep(max(min(waits), 0))

    def _installation(self) -> Installation:
        installation = self._service.installations.of(self._repository)
        assert installation is not None
        return installation

    def _context(self) -> Context:
        return self._service.context(self._repository, self._installation())
