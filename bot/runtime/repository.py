"""The one way to open a repository, and to act on one of its issues."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.behaviours.context import Context, IssueEvent
from bot.behaviours.follow.store import DiagnosisStore
from bot.behaviours.stale.guard import why_comment_would_close
from bot.github.errors import NotFound
from bot.github.writes import RepositoryWriter
from bot.jobs import tasks
from bot.outbox.actions import Action
from bot.outbox.sender import Sender
from bot.outbox.stamp import OwnPosts
from bot.runtime.deletions import erase
from bot.runtime.handlers import HANDLERS, PULL_HANDLERS
from bot.runtime.recall import recall, stamp_for
from bot.runtime.service import Service
from bot.runtime.settings_file import with_settings
from bot.sync.catch_up import fetch_thread
from bot.sync.members import learn_members
from index.store.repositories import Repository

LATE_AFTER = timedelta(seconds=30)
"""An event or a write that is older than this may have been overtaken by what people did since."""


def open_repository(service: Service, repository: Repository, recalling: Sequence[int] = ()) -> Context:
    """Return the repository's settings, code and outbox, with what people said and we wrote in the threads named."""
    repository = with_settings(service, repository)
    installation, client, now = service.installations.of(repository), service.client(repository), service.clock()
    service.mirrors.bring_up_to_date(repository, installation.code_change if installation else 0, client)
    service.mirrors.ensure_dependencies(repository)
    context = Context(
        workspace=service.workspace,
        knowledge=service.workspace.knowledge(repository),
        settings=service.settings(repository),
        github=client,
        login=service.account.login,
        outbox=service.outbox(repository),
        jobs=service.jobs,
        moment=now,
        installed_at=installation.installed_at if installation else now,
        recall=recall,
        has_history=not service.is_behind,
    )
    recall(context, list(context.knowledge.threads.each(recalling)))
    return context


def handle_event(service: Service, context: Context, event: IssueEvent, *, is_late: bool = False) -> None:
    """Tell the behaviours of an event, and queue the sending of what they plan."""
    number, knowledge = event.thread.number, context.knowledge
    if is_late:
        with suppress(NotFound):
            on_deleted = partial(erase, service, context.repository)
            current = fetch_thread(context.workspace, context.repository, context.github, number, erase=on_deleted)
            event = replace(event, thread=current or event.thread)
    recall(context, [event.thread], event.comment.id if event.comment else None)
    # Who spoke as a maintainer in a cited thread decides what that thread settled.
    cited = {
        each
        for stored in DiagnosisStore(knowledge.database, context.repository.id).about(number)
        for each in stored.cited
    }
    for thread in (event.thread, *knowledge.threads.each(sorted(cited))):
        if thread.kind == "issue":
            learn_members(knowledge, context.github, thread)
    knowledge.update_index(only=[number])
    handlers = HANDLERS if event.thread.kind == "issue" else PULL_HANDLERS
    try:
        run_behaviours(context, [partial(handler, context, event) for handler in handlers])
    finally:
        if event.kind != tasks.BEFORE_SENDING:
            queue_sending(context, number)


def run_behaviours(context: Context, behaviours: Iterable[Callable[[], Iterable[Action]]]) -> None:
    """Record what each one plans. One that fails does not stop the others, and its error is raised at the end."""
    failures: list[Exception] = []
    for behaviour in behaviours:
        try:
            for action in behaviour():
                context.outbox.record(action)
        except Exception as failure:
            failures.append(failure)
    if failures:
        raise failures[0]


def queue_sending(context: Context, number: int | None = None) -> None:
    for pending in sorted({entry.action.number for entry in context.outbox.entries(number, state="pending")}):
        context.jobs.add(tasks.SEND, context.repository.github_id, pending)


def send(service: Service, repository: Repository, number: int) -> None:
    """Perform an issue's pending writes. If one had to wait, the behaviours first look at the issue as it is now."""
    knowledge, operator, outbox = (
        service.workspace.knowledge(repository),
        service.workspace.settings,
        service.outbox(repository),
    )
    thread, account = knowledge.threads.get(number), service.account
    client = account.client_for(repository, for_pulls=thread is not None and thread.kind == "pull")
    sender = Sender(
        outbox,
        RepositoryWriter(client, repository.name, operator.write_gap_seconds),
        OwnPosts(account.login, knowledge.maintainers()),
        operator.writes_per_hour,
        timedelta(seconds=operator.doubt_seconds),
        partial(stamp_for, knowledge),
        partial(_why_not_comment, service, repository, number),
    )
    planned = [entry.planned_at for entry in outbox.entries(number, state="pending")]
    if thread and planned and datetime.now(UTC) - min(planned) > LATE_AFTER:
        sender.check_cap()
        handle_event(
            service, open_repository(service, repository), IssueEvent(thread, tasks.BEFORE_SENDING), is_late=True
        )
    sender.send(number)


def _why_not_comment(service: Service, repository: Repository, number: int) -> str | None:
    thread = service.workspace.knowledge(repository).threads.get(number)
    return why_comment_would_close(open_repository(service, repository), thread) if thread else None
